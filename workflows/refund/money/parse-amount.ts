import { CountersignError } from "countersign";
import { type Currency, currencyOf } from "./currencies.js";
import { currenciesSignedBy } from "./signs.js";

export type DecimalMark = "." | ",";

/** An amount taken apart, before anything is known about its currency. */
export interface WrittenAmount {
  /** Digits and separators. */
  figure: string;
  negative: boolean;
  /** For each symbol or code beside the figure, the currencies it can stand for. */
  signs: string[][];
}

const MAX_LENGTH = 64;
const PARTS = /^(\D*?)((?:(?<!\p{L})[.,])?\d(?:[\d.,' ]*\d)?)(?:[.,][-–]{1,2})?(\D*)$/u;
const SPELLINGS: Record<DecimalMark, RegExp> = { ".": spelling(",", "\\."), ",": spelling("\\.", ",") };

// Where "1.500" is how people write fifteen hundred. The euro is written both ways, so it settles nothing.
const DOT_GROUPED = new Set("ARS BRL CLP COP DKK HUF IDR ISK PYG RON TRY UYU VND".split(" "));
const OTHER_DECIMAL_COMMA = new Set("BGN CZK EUR NOK PLN RSD RUB SEK UAH".split(" "));

/** Thousands in threes or the Indian way, with one kind of separator, then the decimals. */
function spelling(group: string, mark: string): RegExp {
  const grouped = `[1-9]\\d{0,2}([${group}' ])(?:(?:\\d{3}\\2)*|(?:\\d{2}\\2)+)\\d{3}`;
  return new RegExp(`^(\\d*|${grouped})(?:${mark}(\\d+))?$`);
}

/** One amount as a person types it, in minor units. Throws, naming the cause, rather than round or guess. */
export function parseAmount(text: string, currency: string): number {
  return minorUnits(splitAmount(text), currency);
}

/** Undefined if the text is not one figure with at most a minus and currency signs around it. */
export function splitAmount(text: string): WrittenAmount | undefined {
  const trimmed = text.trim();
  if (trimmed.length > MAX_LENGTH) return undefined;
  if (/^\d+(?:[.,]\d+)?$/.test(trimmed)) return { figure: trimmed, negative: false, signs: [] };
  // NFKC would turn "5²" into 52.
  if (/\p{No}/u.test(trimmed)) return undefined;
  const plain = trimmed
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replaceAll("’", "'");
  const [, before = "", figure, after = ""] = PARTS.exec(plain) ?? [];
  if (figure === undefined) return undefined;
  const around = `${before} ${after}`.replace(/(?<=\p{L})\./gu, " ");
  const signs = (around.match(/[^\s\p{Pd}−+()]+/gu) ?? []).flatMap(readSign);
  if (signs.some((codes) => codes.length === 0)) return undefined;
  return { figure, negative: /[\p{Pd}−()]/u.test(around), signs };
}

/** A code can be glued to its symbol, as in "USD$". */
function readSign(sign: string): string[][] {
  return (/^([a-z]{3})(\p{Sc})$/iu.exec(sign)?.slice(1) ?? [sign]).map(currenciesSignedBy);
}

/** The decimal marks with which a figure makes sense: one for "1.234,50", both for "1,234" or "60". */
export function decimalMarksOf(figure: string): DecimalMark[] {
  return ([".", ","] as const).filter((mark) => SPELLINGS[mark].test(figure));
}

/** `usualMark` is what the amounts around this one use. It decides only a figure that can be read both ways. */
export function minorUnits(written: WrittenAmount | undefined, code: string, usualMark?: DecimalMark): number {
  const currency = currencyOf(code);
  const [mark, otherMark] = written ? decimalMarksOf(written.figure) : [];
  if (!written || !mark) {
    throw new CountersignError("invalid_amount", "That is not an amount. Write one number, such as 1234.50.");
  }
  const foreign = written.signs.find((codes) => !codes.includes(currency.code));
  if (foreign) {
    const named = foreign.length === 1 ? foreign[0] : "another currency";
    throw new CountersignError("wrong_currency", `The amount is in ${named}, but it must be in ${currency.code}.`);
  }
  if (written.negative) throw new CountersignError("negative_amount", "The amount cannot be negative.");
  const { figure } = written;
  const isOpen = otherMark !== undefined && /[.,]/.test(figure);
  return scale(figure, isOpen ? (usualMark ?? customaryMark(figure, currency)) : mark, currency);
}

/** Decides a figure with one separator and three digits after it, where the currency leaves no doubt. */
function customaryMark(figure: string, { code, digits, step }: Currency): DecimalMark {
  const hasDot = figure.includes(".");
  if (digits === 3) {
    if (hasDot) return ".";
  } else {
    const groupsThisWay = hasDot ? DOT_GROUPED.has(code) : !DOT_GROUPED.has(code) && !OTHER_DECIMAL_COMMA.has(code);
    const cannotBeFraction = step === 10 ** digits && !figure.endsWith("000");
    if (groupsThisWay || cannotBeFraction) return hasDot ? "," : ".";
  }
  const advice = digits === 3 ? `or ${figure.replace(",", ".")}` : "if you mean that, or use fewer decimals";
  throw new CountersignError(
    "ambiguous_amount",
    `${figure} ${code} is ambiguous: the separator could mark thousands or decimals. Write ${figure.replace(/\D/, "")} ${advice}.`,
  );
}

function scale(figure: string, mark: DecimalMark, { code, digits, step }: Currency): number {
  const [, whole = "", , fraction = ""] = SPELLINGS[mark].exec(figure) ?? [];
  const minor = Number(whole.replace(/\D/g, "") + fraction.slice(0, digits).padEnd(digits, "0"));
  if (!Number.isSafeInteger(minor)) throw new CountersignError("amount_too_large", "The amount is too large.");
  if (/[1-9]/.test(fraction.slice(digits)) || minor % step !== 0) {
    const rule =
      step === 10 ** digits ? "comes in whole units" : step > 1 ? "must end in 0 in the third place" : "has two";
    throw new CountersignError("too_many_decimals", `${figure} has too many decimals: ${code} ${rule}.`);
  }
  return minor;
}
