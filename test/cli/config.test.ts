import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadConfig, parseConfig } from "../../src/cli/config.js";
import { CountersignError } from "../../src/workflow/errors.js";
import { countersign, folderWith } from "./support.js";

const FULL = `admins: [U0ADMIN]
stalledAfter: 4h
prices:
  gpt-5.4-mini: { input: 0.25, output: 2 }
workflows:
  draft:
    enabled: true
    command: /write
    review:
      channel: "#review" # where the cards go
      approvers: [U0ANA, "@legal"]
      selfApproval: false
    publish: { channel: C0NEWS }
`;
const SETTINGS = {
  admins: ["U0ADMIN"],
  stalledAfter: 14_400_000,
  workflows: {
    draft: {
      enabled: true,
      command: "/write",
      review: { channel: "#review", approvers: ["U0ANA", "@legal"], selfApproval: false },
      publish: { channel: "C0NEWS" },
    },
  },
};
const DEFAULTS = { admins: [], stalledAfter: 86_400_000, workflows: {} };
const saved = (contents) => loadConfig({ cwd: folderWith({ "countersign.yml": contents }), env: {} });

describe("files as people save and type them", () => {
  test.each([
    ["as documented", FULL],
    ["with a byte order mark", `\ufeff${FULL}`],
    ["with CRLF", FULL.replaceAll("\n", "\r\n")],
    ["with a leading ---", `---\n${FULL}`],
    ["with yes and no", FULL.replace("true", "Yes").replace("false", "no")],
    ["with quoted switches", FULL.replace("false", '"false"')],
    ["with one admin and no list", FULL.replace("[U0ADMIN]", "U0ADMIN")],
    ["with a list that lacks its brackets", FULL.replace('[U0ANA, "@legal"]', "U0ANA, @legal")],
    ["with lower-case ids", FULL.replace("U0ANA", "u0ana").replace("C0NEWS", "c0news")],
    ["with capitals in names", FULL.replace("#review", "#Review").replace("@legal", "@Legal")],
    ["with a command that lacks its slash", FULL.replace("/write", "Write")],
    ["with a spelt-out duration", FULL.replace("4h", "4 hours")],
    ["with a merged anchor", FULL.replace("selfApproval: false", "<<: &strict { selfApproval: false }")],
  ])("%s", (_name, contents) => {
    const { settings, prices } = saved(contents);
    expect(settings).toEqual(SETTINGS);
    expect(prices).toEqual({ "gpt-5.4-mini": { input: 0.25, output: 2 } });
  });

  test.each([
    "",
    "\n",
    "# nothing yet\n",
    "workflows:\n  # draft:\n",
    "workflows:\n#draft:\n",
    "workflows: # none yet\n",
  ])("%j sets nothing", (contents) => expect(saved(contents).settings).toEqual(DEFAULTS));

  test.each([
    ['"#review" # where the cards go', "#review", ':10: Write "#review" in quotes'],
    ['"#review"', "#review", ':10: Write "#review" in quotes'],
    ["C0NEWS", "#news", ':13: Write "#news" in quotes'],
    ['"@legal"', "@legal", ':11: Write "@legal" in quotes'],
    ['[U0ANA, "@legal"]', "@legal", ':11: Write "@legal" in quotes'],
    ["      selfApproval", "\tselfApproval", ":12: This line is indented with a tab"],
    ["      selfApproval", "\u00a0\u00a0selfApproval", ":12: This line has a no-break"],
    ["stalledAfter: 4h", "stalledAfter:\u00a04h", ":2: This line has a no-break"],
    ["stalledAfter: 4h", "stalledAfter: 4h\nstalledAfter: 5h", ":3: This key is set twice"],
    ["prices:", "---\nprices:", ":3: A second document"],
    ["approvers", "aprovers", ':11: workflows.draft.review.aprovers is not a setting. Did you mean "approvers"?'],
    ["selfApproval", "self_approval", 'Did you mean "selfApproval"?'],
    ["admins", "colour", ":1: colour is not a setting. Choose from: admins, stalledAfter"],
    ["input:", "inptu:", 'Did you mean "input"?'],
    ["4h", "24", ":2: stalledAfter must be a duration with its unit, such as 30min, 4h or 7d, not 24."],
    ["false", "maybe", ':12: workflows.draft.review.selfApproval must be true or false, not "maybe".'],
    ["C0NEWS", "news", ":13: workflows.draft.publish.channel must be a channel's id"],
    ["C0NEWS", "general", 'such as "#news", not "general".'],
    ["U0ANA", "sales", ":11: workflows.draft.review.approvers[0] must be a member's or a group's id"],
    ['"@legal"', "“@legal”", "approvers[1] must be a member's or a group's id"],
    [
      '[U0ANA, "@legal"]',
      "",
      ":11: workflows.draft.review.approvers must be a list of people and groups, but it has no",
    ],
    ['[U0ANA, "@legal"]', "[]", ":11: workflows.draft.review.approvers must be at least one person or group"],
    ["/write", "/write it", ":8: workflows.draft.command must be a slash command"],
    ["0.25", "$0.25", 'prices["gpt-5.4-mini"].input must be a plain number'],
    [
      "{ channel: C0NEWS }",
      "C0NEWS",
      ':13: workflows.draft.publish must be a group of "key: value" settings (channel)',
    ],
    ["C0NEWS", "*nowhere", "nowhere"],
  ])("%j typed as %j is refused: %s", (right, typed, message) => {
    expect(() => saved(FULL.replace(right, () => typed))).toThrow(message);
  });

  test.each(["utf16le", "latin1"])("the encoding %s is named as the cause", (encoding) => {
    expect(() => saved(Buffer.from(`${FULL}\n# grün`, encoding))).toThrow("countersign.yml is not UTF-8");
  });

  test("what may be meant as months is not taken for minutes", () => {
    const read = (text) => parseConfig("countersign.yml", text).settings;
    expect(() => read("stalledAfter: 1M")).toThrow("stalledAfter must be a duration");
    expect(() => read("retainFor: 6m")).toThrow("retainFor must be written like 180d or 30min");
    expect(read("stalledAfter: 6m\nretainFor: 6 MIN")).toMatchObject({ stalledAfter: 360_000, retainFor: 360_000 });
  });

  test("whatever is typed into it, the file is read or refused in words", () => {
    const typed = fc.string({ unit: fc.constantFrom(..."#@:-[]{}&*!|>'\", \t\n?a1"), maxLength: 5 });
    const property = fc.property(fc.nat(FULL.length), fc.nat(12), typed, (at, cut, text) => {
      try {
        parseConfig("countersign.yml", FULL.slice(0, at) + text + FULL.slice(at + cut));
      } catch (error) {
        expect(error).toBeInstanceOf(CountersignError);
        expect(error.message).toMatch(/^countersign\.yml:/);
      }
    });
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });
});

describe("finding the file", () => {
  test("it is optional, unless COUNTERSIGN_CONFIG names it", () => {
    const cwd = folderWith({ "other.yml": FULL });
    expect(loadConfig({ cwd, env: { COUNTERSIGN_CONFIG: "" } }).settings).toEqual(DEFAULTS);
    expect(loadConfig({ cwd, env: { COUNTERSIGN_CONFIG: "other.yml" } }).settings).toEqual(SETTINGS);
    expect(() => loadConfig({ cwd, env: { COUNTERSIGN_CONFIG: "gone.yml" } })).toThrow(
      "gone.yml, which does not exist",
    );
  });

  test("countersign.yaml is not passed over in silence", () => {
    expect(() => loadConfig({ cwd: folderWith({ "countersign.yaml": FULL }), env: {} })).toThrow("Rename");
  });

  test("a workflow that does not exist is refused with its line", async () => {
    const cwd = folderWith({ "countersign.yml": FULL.replace("draft:", "drafts:") });
    expect(await countersign("manifest", { cwd })).toEqual({
      code: 1,
      stdout: "",
      stderr: 'countersign: countersign.yml:6: workflows.drafts is not a workflow here. Did you mean "draft"?\n',
    });
  });
});
