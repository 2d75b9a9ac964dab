// Required, not imported: Node, Vitest and TypeScript disagree on what the default export of validator's files is,
// and libphonenumber-js loads faster this way.
import { createRequire } from "node:module";
import type * as libphonenumber from "libphonenumber-js/min";
import type * as validator from "validator";

const require = createRequire(import.meta.url);

export const isCreditCard: typeof validator.isCreditCard = require("validator/lib/isCreditCard.js").default;
export const isFQDN: typeof validator.isFQDN = require("validator/lib/isFQDN.js").default;
export const isIBAN: typeof validator.isIBAN = require("validator/lib/isIBAN.js").default;
export const isIP: typeof validator.isIP = require("validator/lib/isIP.js").default;
export const isLuhnNumber: typeof validator.isLuhnNumber = require("validator/lib/isLuhnNumber.js").default;

export const { isPossiblePhoneNumber }: typeof libphonenumber = require("libphonenumber-js/min");
