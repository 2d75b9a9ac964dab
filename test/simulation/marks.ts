/** Every text has a word that no other has. It has no digit, which a refund would take for an amount. */
export function markMaker() {
  let made = 0;
  return (kind) => `${kind}mark${String(++made).replace(/\d/g, (digit) => "abcdefghij"[digit])}x`;
}

/** What identifies the content that a card or a publication shows: a text's mark, or a refund's amount and order. */
export function gistOf(text) {
  const [, amount, order] = /Refund \D*([\d.]+)\D* on (ORD-\d)/.exec(text) ?? [];
  return amount ? refundGist(Math.round(amount * 100), order) : /textmark[a-j]+x/.exec(text)?.[0];
}

export const refundGist = (cents, order) => `${cents} cents on ${order}`;

/** The tag on a message of the app's: its run, and its name within the run. */
export function tagOf({ metadata }) {
  const [, run, name] = /^(\w+)\/(.*)$/.exec(metadata?.event_payload.key) ?? [];
  return { run, name: name ?? "" };
}

export const versionOn = (text) => Number(/Version (\d+)/.exec(text)?.[1] ?? 1);
