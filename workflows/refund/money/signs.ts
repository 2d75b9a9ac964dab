import { isCurrency } from "./currencies.js";

const DOLLARS = "USD AUD BBD BMD BND BSD BZD CAD FJD GYD HKD JMD KYD LRD NAD NZD SBD SGD SRD TTD TWD XCD";
const PESOS = "ARS CLP COP CUP DOP MXN UYU";

const SIGNS = new Map<string, string[]>(
  Object.entries({
    $: `${DOLLARS} ${PESOS} BRL`,
    "dollar dollars bucks": DOLLARS,
    "peso pesos": `${PESOS} PHP`,
    "us$ $us": "USD",
    "a$ au$": "AUD",
    "c$ ca$": "CAD",
    hk$: "HKD",
    mx$: "MXN",
    nt$: "TWD",
    nz$: "NZD",
    r$: "BRL",
    s$: "SGD",
    "€ euro euros": "EUR",
    "£ pound pounds quid": "GBP",
    "¥": "JPY CNY",
    "jp¥ 円 yen": "JPY",
    "cn¥ 元 yuan rmb": "CNY",
    "kr krona krone kronor kroner": "DKK ISK NOK SEK",
    "fr franc francs": "CHF XAF XOF XPF",
    "₹": "INR",
    "rs rupee rupees": "INR LKR MUR NPR PKR",
    "₩ 원": "KRW",
    "₪": "ILS",
    "₫": "VND",
    "₱": "PHP",
    "₺ tl": "TRY",
    "₴": "UAH",
    "₽": "RUB",
    "₦": "NGN",
    "฿": "THB",
    zł: "PLN",
    kč: "CZK",
    "ft forint": "HUF",
    lei: "RON",
    rp: "IDR",
    rm: "MYR",
    r: "ZAR",
    kd: "KWD",
    "dinar dinars": "BHD DZD JOD KWD RSD TND",
  }).flatMap(([signs, codes]) => signs.split(" ").map((sign) => [sign, codes.split(" ")] as const)),
);

/** The currencies that a symbol, word or code beside a number can stand for: none if it is not about money. */
export function currenciesSignedBy(sign: string): string[] {
  return isCurrency(sign) ? [sign.toUpperCase()] : (SIGNS.get(sign.toLowerCase()) ?? []);
}
