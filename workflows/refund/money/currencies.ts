import { CountersignError } from "countersign";

export interface Currency {
  code: string;
  /** Decimal places of Stripe's minor unit. */
  digits: number;
  /** Stripe moves only multiples of this many minor units. */
  step: number;
}

// Stripe's units, which are neither ISO 4217's nor Intl's: where Intl gives HUF or IDR no decimals, Stripe counts cents.
const UNITS: [digits: number, step: number, codes: string][] = [
  [0, 1, "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF"],
  [3, 10, "BHD JOD KWD OMR TND"],
  [2, 100, "ISK UGX"],
  [
    2,
    1,
    `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CNY COP
     CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR
     IQD IRR JMD KES KGS KHR KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD
     NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STD
     STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD UYU UZS VES WST XCD XCG YER ZAR ZMW ZWG`,
  ],
];

const CURRENCIES = new Map<string, Currency>(
  UNITS.flatMap(([digits, step, codes]) => codes.split(/\s+/).map((code) => [code, { code, digits, step }] as const)),
);

/** Whether this is a currency's three-letter code, in any letter case. */
export function isCurrency(code: string): boolean {
  return CURRENCIES.has(code.toUpperCase());
}

export function currencyOf(code: string): Currency {
  const currency = CURRENCIES.get(code.toUpperCase());
  if (!currency) throw new CountersignError("unknown_currency", `"${code}" is not a currency code such as USD or EUR.`);
  return currency;
}

/** Whether Stripe can move this amount: positive, whole, and on the currency's step. */
export function isPayable(minor: number, currency: string): boolean {
  return Number.isSafeInteger(minor) && minor > 0 && minor % currencyOf(currency).step === 0;
}

/** "1234.50 EUR": the same on every machine, and `parseAmount` reads it back. */
export function formatAmount(minor: number, currency: string): string {
  return `${decimalText(minor, currency)} ${currencyOf(currency).code}`;
}

/** For showing and comparing. Sums are done in minor units. */
export function majorUnits(minor: number, currency: string): number {
  return Number(decimalText(minor, currency));
}

function decimalText(minor: number, currency: string): string {
  if (!Number.isSafeInteger(minor)) {
    throw new CountersignError("invalid_amount", `${minor} is not a whole number of minor units.`);
  }
  const { digits, step } = currencyOf(currency);
  const figures = String(Math.abs(minor)).padStart(digits + 1, "0");
  const whole = `${minor < 0 ? "-" : ""}${figures.slice(0, figures.length - digits)}`;
  return step === 10 ** digits && minor % step === 0 ? whole : `${whole}.${figures.slice(-digits)}`;
}
