/** The names under which a run's messages are stored. */
export const postName = {
  card: (card: number): string => `card ${card}`,
  moved: (card: string, ts: string): string => `${card.replace("card", "moved")} ${ts}`,
  invitation: (card: number, person: string): string => `invitation ${card} ${person}`,
  announcement: (request: number): string => `version ${request}`,
  part: (request: number, index: number): string => `version ${request} ${index}`,
  turn: (request: number, turn: number): string => `turn ${request} ${turn}`,
  publication: (key: string, index: number): string => `publication ${index} ${key}`,
  attachment: (key: string, name: string): string => `attachment ${key} ${name}`,
  /** A reviewer's words, passed to a requester who cannot see the card, and the answer that comes back. */
  relayedQuestion: (card: number, from: string, ts: string): string => `question ${card} ${from} ${ts}`,
  relayedAnswer: (ts: string): string => `answer ${ts}`,
  reminder: (notice: string, index: number): string => `deadline ${notice} ${index}`,
  stall: (since: number): string => `stall ${since}`,
  told: (notice: string, index: number): string => `told ${index} ${notice}`,
  /** What a workflow told, with the run's outcome. */
  closingWord: (notice: string): string => `closing ${notice}`,
  outcome: (index: number): string => `outcome ${index}`,
};

/** What a message is, if replies to it mean something. */
export function threadKind(
  name: string,
): { kind: "card" | "moved"; card: number } | { kind: "question"; card: number; from: string } | undefined {
  const [kind, card, from = ""] = name.split(" ");
  if (kind === "card" || kind === "moved") return { kind, card: Number(card) };
  return kind === "question" ? { kind, card: Number(card), from } : undefined;
}

export function isAttachment(name: string): boolean {
  return name.startsWith("attachment ");
}

export function isClosingWord(name: string): boolean {
  return name.startsWith("closing ");
}

export function isReminder(name: string): boolean {
  return name.startsWith("deadline ");
}

/** Any page or file of a publication. */
export function isPublished(name: string): boolean {
  return name.startsWith("publication ") || isAttachment(name);
}

/** Its first page. */
export function isPublication(name: string): boolean {
  return name.startsWith("publication 0 ");
}

/** Everything that people do on one message is handled in order. */
export function threadLane({ channel, ts }: { channel: string; ts: string }): string {
  return `${channel} ${ts}`;
}

export function permalink(workspaceUrl: string, channel: string, ts: string): string {
  return `${workspaceUrl}archives/${channel}/p${ts.replace(".", "")}`;
}
