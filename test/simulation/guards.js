/** The guards that the simulation must miss when they are gone: where each is, what takes it out, and what then breaks. */
export const GUARDS = {
  "version-check": {
    file: "src/store/runs.ts",
    breaks: /audit chain|acknowledged|every run ends|after it had ended/,
    find: "AND version = ?",
    put: "AND ? IS NOT NULL",
  },
  "digest-check": {
    file: "src/review/judge.ts",
    breaks: /without valid approvals/,
    find: "digest !== named.digest",
    put: "false",
  },
  "stored-digest-check": {
    file: "src/store/requests.ts",
    breaks: /without valid approvals/,
    find: "digestOf(content.subject) !== head.digest",
    put: "false",
  },
  "store-before-ack": {
    file: "src/slack/in/intake.ts",
    breaks: /acknowledged/,
    find: /await (desk\.engine\.db\.commit\(\[desk\.engine\.inbox.*\));/,
    put: "$1.catch(() => {});",
  },
  "stable-key": {
    file: "src/runtime/effects.ts",
    breaks: /twice/,
    find: "perform(key)",
    put: "perform(key + Math.random())",
  },
  "look-up-before-repost": {
    file: "src/slack/out/poster.ts",
    breaks: /twice/,
    find: /await this\.#search\(.*?\)/,
    put: "[]",
  },
};
