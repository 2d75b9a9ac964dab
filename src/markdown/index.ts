// Markdown as review cards read it, for workflows that render an approved text in another format.
export { spansOf } from "./inline.js";
export { reveal } from "./invisible.js";
export { lex } from "./lexer.js";
export type { Span } from "./span.js";
