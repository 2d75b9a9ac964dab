import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { executor, openRuntime, workflow } from "countersign";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { countersign, folderWith } from "./support.js";

const shop = (name = "shop") => `
import { text } from "node:stream/consumers";
import { CountersignError, executor, humanReview, records, subcommand, workflow } from "countersign";
import { z } from "zod";
const stock = records({ name: "stock", schema: z.string() });
const Settings = z.object({ currency: z.string().default("EUR"), shelf: z.object({ width: z.int() }).optional() });
const price = executor({ id: "price", input: z.number(), run: (value, ctx) => ({ value, currency: ctx.settings(Settings).currency }) });
const review = humanReview({ id: "review", subject: z.any(), show: () => ({ title: "Buy", body: "It" }), amount: (money) => money });
const more = executor({ id: "more", input: review.revised, run: ({ request, feedback }) => ({ ...request.subject, value: Number(feedback) }) });
const buy = executor({ id: "buy", input: review.approved, run: ({ request }) => request.subject });
export default workflow({ name: "${name}", start: price, settings: Settings, subcommands: {
  "stock import": subcommand({
    description: "Read a stock list", takesFile: true, input: z.object({ unitName: z.string().default("kg") }),
    async run({ file, input, progress }, office) {
      progress("Reading " + file.name);
      const names = (await text(file.open())).split(",");
      await office.records(stock).setMany(names.map((name) => [name, input.unitName]));
      return { text: names.length + " items from " + (await text(file.open())).length + " characters" };
    },
  }),
  "stock show": subcommand({
    description: "Show an item", input: z.object({ id: z.string() }),
    async run({ input }, office) {
      const unit = await office.records(stock).get(input.id);
      if (!unit) throw new CountersignError("unknown", "There is no " + input.id + ".");
      return { text: "In stock", value: { unit, rehearsal: office.rehearsal, ...office.settings(Settings) } };
    },
  }),
  report: subcommand({ description: "Get the report", run: async ({ by }) => ({ text: "One row", file: { name: "r.csv", content: by + "\\r\\n" } }) }),
} }).edge(price, review).edge(review.revised, more).edge(more, review).edge(review.approved, buy).build();
`;
const folder = (files = {}) => folderWith({ "workflows/shop.ts": shop(), "my list.csv": "tea,rice", ...files });
const configured = (lines) => folder({ "countersign.yml": `workflows:\n  shop:\n    ${lines.join("\n    ")}\n` });

describe("subcommands", () => {
  test("work before the first start, by either name, and are audited without content", async () => {
    const cwd = configured(["currency: USD"]);
    const imported = await countersign(["stock", "import", "--unit-name", "metric ton", "my list.csv"], { cwd });
    expect(imported).toMatchObject({ code: 0, stdout: "2 items from 8 characters\n" });
    expect(imported.stderr).toContain("Reading my list.csv\n");
    expect(statSync(join(cwd, "data/sandbox.db")).mode & 0o077).toBe(0);
    const shown = await countersign("shop stock show tea", { cwd, env: { USER: "ana" } });
    expect(JSON.parse(shown.stdout)).toEqual({ unit: "metric ton", rehearsal: true, currency: "USD" });
    expect(await countersign("stock show --id salt --sandbox", { cwd })).toEqual({
      code: 1,
      stdout: "",
      stderr: "countersign: There is no salt.\n",
    });

    const { stdout: record } = await countersign("audit export", { cwd });
    expect(record.match(/subcommand\.(?:called|failed)/g).map((kind) => kind.slice(11))).toEqual([
      "called",
      "called",
      "called",
      "failed",
    ]);
    expect(record).toContain("cli:ana");
    expect(record).not.toMatch(/tea|salt|metric|my list/);
    expect((await countersign("audit verify", { cwd })).code).toBe(0);
  });

  test("work beside a running server, where they are no rehearsal", async () => {
    const [cwd, env] = [folder(), { DATABASE_URL: "live.db" }];
    const server = await openRuntime({ database: join(cwd, "live.db"), workflows: [] });
    onTestFinished(() => server.close());
    await countersign(["stock", "import", "my list.csv"], { cwd, env });
    const { stdout } = await countersign("stock show rice", { cwd, env });
    expect(JSON.parse(stdout)).toEqual({ unit: "kg", rehearsal: false, currency: "EUR" });
    expect((await countersign("stock show rice --sandbox", { cwd, env })).code).toBe(1);
  });

  test("a result's file goes to stdout, or to a file that is not written over", async () => {
    const options = { cwd: folder(), env: { USER: "ana" } };
    expect(await countersign("shop report --sandbox", options)).toEqual({
      code: 0,
      stdout: "cli:ana\r\n",
      stderr: "One row\n",
    });
    expect((await countersign("shop report --output r.csv", options)).stdout).toBe("One row\n");
    expect((await countersign("shop report --output r.csv", { cwd: options.cwd })).code).toBe(1);
    expect(readFileSync(join(options.cwd, "r.csv"), "utf8")).toBe("cli:ana\r\n");
  });

  test.each([
    ["stok show tea", 2, 'There is no command "stok". Did you mean "stock"?'],
    ["strat", 2, 'Did you mean "start"?'],
    ["stock improt", 2, 'There is no command "stock improt". Did you mean "import"?'],
    ["shop", 2, '"shop" needs one of: stock, report.'],
    ["report", 2, 'There is no command "report".'],
    ["stock import", 2, "FILE is missing. Write: countersign stock import FILE [--unit-name …]"],
    ["stock show", 2, "Id is missing. Write: countersign stock show ID"],
    ["stock show tea --id rice", 2, "Id is given twice."],
    ["stock show tea --colour red", 2, "There is no option --colour. Choose from: --id,"],
    ["shop report now", 2, '"now" is one argument too many.'],
    ["stock import gone.csv", 1, "gone.csv cannot be read"],
    ["stock import workflows", 1, "not a regular file"],
  ])("`%s` is refused before any database is made", async (line, code, message) => {
    const cwd = folder();
    expect(await countersign(line, { cwd })).toEqual({ code, stdout: "", stderr: expect.stringContaining(message) });
    expect(existsSync(join(cwd, "data"))).toBe(false);
  });

  test("a name that two workflows have needs the workflow's", async () => {
    const cwd = folder({ "workflows/depot.ts": shop("depot") });
    expect((await countersign("stock show tea", { cwd })).stderr).toContain('Both depot and shop have "stock show"');
    expect((await countersign(["depot", "stock", "import", "my list.csv"], { cwd })).code).toBe(0);
  });

  test("are listed with their usage, and --help runs no workflow's code", async () => {
    expect((await countersign("subcommands", { cwd: folder() })).stdout).toMatch(/stock show ID +Show an item/);
    const cwd = folder({ "workflows/broken.ts": "throw new Error('loaded')" });
    expect(await countersign("--help", { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("WORKFLOW SUBCOMMAND"),
    });
  });
});

describe("a workflow's own settings", () => {
  test.each([
    [["curency: USD"], ':3: workflows.shop.curency is not a setting. Did you mean "currency"?'],
    [["currency: USD", "reveiw: {}"], ':4: workflows.shop.reveiw is not a setting. Did you mean "review"?'],
    [["shelf:", "  widht: 3"], ':4: workflows.shop.shelf.widht is not a setting. Did you mean "width"?'],
    [["shelf:", "  width: wide"], ':4: workflows.shop.shelf.width cannot be "wide" (Invalid input: expected number'],
    [["shelf: {}"], ":3: workflows.shop.shelf.width is missing."],
  ])("%j is refused with its line", async (lines, message) => {
    const { code, stderr } = await countersign("manifest", { cwd: configured(lines) });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`countersign.yml${message}`)]);
  });

  test("a workflow that declares none takes none", async () => {
    const cwd = folderWith({ "countersign.yml": "workflows:\n  draft:\n    selfApproval: true" });
    expect((await countersign("manifest", { cwd })).stderr).toContain(":3: workflows.draft.selfApproval is not a");
  });

  test("a built-in key, or a subcommand that could not be typed, is refused by build()", () => {
    const start = executor({ id: "only", input: z.string(), run: (text) => text });
    const build = (extras) => () => workflow({ name: "shop", start, ...extras }).build();
    expect(build({ settings: z.object({ tiers: z.string() }) })).toThrow(`"tiers" is one of Countersign's own`);
    expect(build({ subcommands: { "Stock  list": { run() {} } } })).toThrow("not a valid name for a subcommand");
  });
});

test.each([
  [[]],
  [["review: { approvers: [U0ANA, U0BEN], quorum: 2 }", "tiers: [{ above: 1 USD, approvers: [U0CFO] }]"]],
  [["review: { stages: [{ approvers: [U0ANA] }, { approvers: [U0BEN] }] }"]],
])("`run` approves money, also after raising it, with own settings and %j", async (lines) => {
  const cwd = configured(["currency: USD", ...lines]);
  const { code, stdout } = await countersign("run shop 5", { cwd, input: "700\napprove\n" });
  expect([code, JSON.parse(stdout)]).toEqual([0, { value: 700, currency: "USD" }]);
});
