import { html } from "./markup.js";

export const STYLE = html`<style>
  @page { margin: 16mm; }
  body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; color: #1d1c1d; background: #fff;
    font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
  h1 { margin: 0 0 1rem; font-size: 1.6em; line-height: 1.25; }
  h2 { margin: 2rem 0 0.5rem; font-size: 1.2em; }
  h3, h4 { margin: 0 0 0.3rem; font-size: 1em; }
  p, ul { margin: 0.3rem 0; }
  dl { display: grid; grid-template-columns: fit-content(11em) minmax(0, 1fr); gap: 0.1rem 1rem; margin: 0.3rem 0; }
  dd, dd dl { margin: 0; }
  dd > dl + dl { margin: 0.2rem 0; padding-top: 0.2rem; border-top: 1px dotted #999; }
  dt { overflow-wrap: break-word; }
  dt, th, time, .quiet { color: #5b5a5c; font-weight: normal; }
  table { width: 100%; border-collapse: collapse; overflow-wrap: break-word; }
  th, td { padding: 0.3rem 0.8rem 0.3rem 0; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
  code, pre { font: 0.8em/1.5 ui-monospace, monospace; }
  pre, .text { margin: 0; white-space: pre-wrap; unicode-bidi: plaintext; }
  article { padding: 0.6rem 0; border-top: 1px solid #ddd; }
  article > h3 { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 1rem; }
  .box { margin: 0.6rem 0; padding: 0.6rem 1rem; border: 1px solid #999; border-radius: 4px; }
  .good { border: 2px solid #1a7f4b; }
  .bad { border: 2px solid #c0262d; }
  @media screen and (max-width: 40rem) { table { display: block; overflow-x: auto; } }
  @media print {
    body { max-width: none; margin: 0; font-size: 10pt; }
    h2, h3, h4 { break-after: avoid; }
    tr, article:not(:has(.box)) { break-inside: avoid; }
  }
</style>`;
