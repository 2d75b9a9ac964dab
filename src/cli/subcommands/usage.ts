import type { Offer } from "../../runtime/subcommands.js";
import { meaningOf, optionOf } from "../../workflow/form.js";
import { COMMON, helpRow, page } from "../help.js";

/** The ways to name a subcommand, the shortest first. A name of two words can do without its workflow's. */
export function spellingsOf({ workflow, name }: Offer): string[][] {
  const words = name.split(" ");
  return [...(words.length > 1 ? [words] : []), [workflow, ...words]];
}

export function usageLine(offer: Offer): string {
  const { fields } = offer.form;
  const main = fields.find(({ required }) => required);
  const options = fields
    .filter((field) => field !== main)
    .map((field) => {
      const option = `--${optionOf(field)}${field.kind === "boolean" ? "" : " …"}`;
      return field.required ? option : `[${option}]`;
    });
  const operands = [offer.subcommand.takesFile ? "FILE" : [], main?.name.toUpperCase() ?? []];
  return [spellingsOf(offer)[0], ...operands, options].flat().join(" ");
}

/** In the columns of `--help`. */
export function listing(offers: Offer[]): string {
  return offers.map((offer) => `${helpRow(usageLine(offer), offer.subcommand.description)}\n`).join("");
}

export function helpPage(offer: Offer): string {
  const own = offer.form.fields.map((field) => [
    `--${optionOf(field)}${field.kind === "boolean" ? "" : " …"}`,
    meaningOf(field),
  ]);
  const options = { ...Object.fromEntries(own), "--output FILE": "Save the result's file, if it has one", ...COMMON };
  return page({ name: usageLine(offer), does: offer.subcommand.description.replace(/\.$/, ""), options });
}
