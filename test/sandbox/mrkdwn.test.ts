import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDate } from "../../src/sandbox/page/blocks/dates.js";
import { parseMrkdwn } from "../../src/sandbox/page/blocks/mrkdwn.js";
import { escapeText } from "../../src/sandbox/slack/markup.js";

const inlines = (source, verbatim = true) => parseMrkdwn(source, verbatim).flatMap((part) => part.elements);
const text = (text, style?) => ({ type: "text", text, style });

test.each([
  ["*a _b_*", [text("a ", { bold: true }), text("b", { bold: true, italic: true })]],
  ["snake_case_name, 2 * 3 * 4 at 10:30:00", [text("snake_case_name, 2 * 3 * 4 at 10:30:00")]],
  ["`*a* &lt;b&gt;`", [text("*a* <b>", { code: true })]],
  ["&amp;lt; ``` open", [text("&lt; ``` open")]],
  ["_<https://a.example/x_y|z>_", [{ type: "link", url: "https://a.example/x_y", text: "z", style: { italic: true } }]],
  ["<!date^60^{time}|then>", [{ type: "date", timestamp: 60, format: "{time}", fallback: "then" }]],
  [
    "<!subteam^S1|@legal>:tada:",
    [
      { type: "usergroup", usergroup_id: "S1" },
      { type: "emoji", name: "tada" },
    ],
  ],
])("%s", (source, expected) => {
  expect(inlines(source)).toEqual(expected);
});

test("quotes and fences are parts of their own", () => {
  expect(parseMrkdwn("a\n&gt; b\n> c\n```\n*d*\n```", true)).toEqual([
    { type: "rich_text_section", elements: [text("a")] },
    { type: "rich_text_quote", elements: [text("b\nc")] },
    { type: "rich_text_preformatted", elements: [text("*d*")] },
  ]);
});

test("a bare @here shows as live exactly when Slack would make it so", () => {
  expect(inlines("@here", false)).toEqual([{ type: "broadcast", range: "here" }]);
  expect(inlines("@here", true)).toEqual([text("@here")]);
});

test("escaped, verbatim text gives no mention or link, and loses no letter", () => {
  const pieces = [
    "<",
    ">",
    "!here",
    "@U1",
    "@here",
    "https://a.example",
    "|",
    "*",
    "_",
    "`",
    "```",
    "&amp;",
    " ",
    "\n",
  ];
  const letters = (source) => source.replace(/[^a-z]/gi, "");
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 }), (typed) => {
      const parsed = inlines(escapeText(typed));
      expect(parsed.filter(({ type }) => type !== "text")).toEqual([]);
      expect(letters(parsed.map((inline) => inline.text).join(""))).toBe(letters(typed));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("dates follow Slack's format tokens", () => {
  const [date, nextMorning] = [new Date(2030, 0, 7, 15, 4), new Date(2030, 0, 8, 9)];
  expect(formatDate(date, "{date_short_pretty}, {date_num}, {ago}", nextMorning)).toBe(
    "yesterday, 2030-01-07, 17 hours ago",
  );
  expect(formatDate(date, "{date_short_pretty} {nope}", new Date(2030, 5))).toBe("Jan 7, 2030 {nope}");
});
