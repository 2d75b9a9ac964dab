/** The guards that the simulation must miss when they are gone: where each is, and the text that takes it out. */
export const GUARDS = {
  "version-check": { file: "src/store/runs.ts", find: "AND version = ?", put: "AND ? IS NOT NULL" },
  "digest-check": { file: "src/review/judge.ts", find: "digest !== named.digest", put: "false" },
  "stored-digest-check": {
    file: "src/store/requests.ts",
    find: "digestOf(content.subject) !== head.digest",
    put: "false",
  },
  "store-before-ack": {
    file: "src/slack/in/intake.ts",
    find: /await (desk\.engine\.db\.commit\(\[desk\.engine\.inbox.*\));/,
    put: "$1.catch(() => {});",
  },
  "stable-key": { file: "src/runtime/effects.ts", find: "perform(key)", put: "perform(key + Math.random())" },
  "look-up-before-repost": { file: "src/slack/out/poster.ts", find: /await this\.#search\(.*?\)/, put: "undefined" },
};
