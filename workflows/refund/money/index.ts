export { formatAmount, isCurrency, isPayable, majorUnits } from "./currencies.js";
export { findAmounts } from "./find-amounts.js";
export { parseAmount } from "./parse-amount.js";
