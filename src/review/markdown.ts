const LINK = String.raw`!?\[([^[\]]*)\]\((?:[^()]|\([^()]*\))*\)`;
const CITATION = new RegExp(String.raw` ?\(${LINK}\)`, "g");
const LABELLED = new RegExp(LINK, "g");
const ADDRESS = /(?:(?:https?|ftp):\/\/|mailto:|www\.(?=\S))(?:\S*[^\s.,;:!?)*_"'”])?/gi;

/** Text that shows as it is written, whatever Markdown it holds, on one line. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\s\u0085]+/g, " ").replace(/[\\`*_~[\]<>&|#!]/g, "\\$&");
}

/** Markdown in which nothing leads to a page, for a model's prose: it can invent an address. Labels are kept. */
export function withoutLinks(markdown: string): string {
  return (
    markdown
      .replace(CITATION, "")
      .replace(LABELLED, "$1")
      .replace(ADDRESS, "(link removed)")
      // A space breaks whatever other spelling of a link or a link definition is left.
      .replace(/\](?=[(:])|<(?=[a-z][\w+.-]{1,31}:)/gi, "$& ")
  );
}
