import { escapeUTF8 } from "entities";
import { reveal } from "../../markdown/invisible.js";

export interface Markup {
  readonly markup: string;
}

export type Fragment = Markup | string | number | false | undefined | Fragment[];

/** Whatever is put into the template is text, unless it came from this template itself. */
export function html(parts: TemplateStringsArray, ...values: Fragment[]): Markup {
  return { markup: String.raw({ raw: parts }, ...values.map(render)) };
}

function render(fragment: Fragment): string {
  if (fragment === undefined || fragment === false) return "";
  if (Array.isArray(fragment)) return fragment.map(render).join("");
  return typeof fragment === "object" ? fragment.markup : escapeUTF8(reveal(String(fragment)));
}
