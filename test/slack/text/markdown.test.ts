import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markdownPages } from "../../../src/slack/text/markdown.js";
import { longDraft } from "./long-draft.js";
import { expectSafePages, firstMissing, leaves, seeded, shown } from "./reading.js";

const read = (markdown) => shown(markdownPages(markdown));
const containers = (markdown, budget?) =>
  markdownPages(markdown, budget).flatMap((page) => page.flatMap((block) => block.elements));
const links = (markdown) => leaves(markdownPages(markdown)).flatMap((leaf) => leaf.url ?? []);

describe("formatting", () => {
  test.each(["", " \n\n\t"])("%j has no pages", (markdown) => {
    expect(markdownPages(markdown)).toEqual([]);
  });

  test("headings and emphasis become styles", () => {
    expect(leaves(markdownPages("# Title\n\n***both*** ~~old~~ `a*b`"))).toEqual([
      { type: "text", text: "Title", style: { bold: true } },
      { type: "text", text: "\n\n" },
      { type: "text", text: "both", style: { bold: true, italic: true } },
      { type: "text", text: " " },
      { type: "text", text: "old", style: { strike: true } },
      { type: "text", text: " " },
      { type: "text", text: "a*b", style: { code: true } },
    ]);
  });

  test("numbering goes on after a nested list and after code", () => {
    const parts = containers("1. one\n   - inner\n2. two\n   ```\n   code\n   ```\n3. three");
    expect(parts.map((part) => [shown(part), part.style, part.indent, part.offset])).toEqual([
      ["one", "ordered", undefined, undefined],
      ["inner", "bullet", 1, undefined],
      ["two", "ordered", undefined, 1],
      ["code", undefined, undefined, undefined],
      ["three", "ordered", undefined, 2],
    ]);
  });

  test.each([
    ["1. a\n1. b\n1. c", [1, 2, 3]],
    ["3. a\n2. b\n1. c", [3, 2, 1]],
    ["1999. a\n2024. b", [1999, 2024]],
  ])("%j is numbered %j", (markdown, numbers) => {
    expect(containers(markdown).flatMap((list) => list.elements.map((_, i) => (list.offset ?? 0) + i + 1))).toEqual(
      numbers,
    );
  });

  test("blocks inside a quote keep its bar", () => {
    expect(containers("> a\n> > b\n>\n> - c\n>\n> ```\n> d\n> ```").map(({ type, border }) => [type, border])).toEqual([
      ["rich_text_quote", undefined],
      ["rich_text_quote", 1],
      ["rich_text_list", 1],
      ["rich_text_preformatted", 1],
    ]);
  });

  test("a table is aligned by the width of its characters", () => {
    expect(read("| Plan | Price |\n|--|--:|\n| 企業 | $9 |\n| a\\|b | ~~5~~ |")).toBe(
      ["Plan | Price", "-----+------", "企業 |    $9", "a|b  | ~~5~~"].join("\n"),
    );
  });

  test("a wide table becomes a list of labelled rows", () => {
    const long = "word ".repeat(30).trim();
    expect(read(`| Name | Notes |\n|-|-|\n| Ana | ${long} | extra |`)).toBe(
      `Name | Notes\nName: Ana\nNotes: ${long}\nextra`,
    );
  });
});

describe("nothing is hidden", () => {
  test.each([
    ["<!-- secret -->", "<!-- secret -->"],
    ["a <span hidden>b</span>", "a <span hidden>b</span>"],
    ['![a cat](https://x.example/c.png "Tom")', 'Image: a cat (https://x.example/c.png "Tom")'],
    ["[//]: # (secret)", "[//]: # (secret)"],
    ["[a][x]\n\n[x]: https://a.example\n[x]: https://b.example", "a (https://a.example)\n\n[x]: https://b.example"],
    ["```js secret\ncode\n```", "js secret\ncode"],
    ["| a |\n|-|\n| b | secret |", "a\n--+-------\nb | secret"],
    ["&copy; &#65; &amp;lt; &#38;lt; &nope; `&amp;`", "© A &lt; &lt; &nope; &amp;"],
    ["a&#x202E;b&zwnj;c", "a[U+202E]b[U+200C]c"],
    ["- [x] done\n- [ ] open", "☑ done\n☐ open"],
    ["- [x] done\n\n- [ ] open", "☑ done\n☐ open"],
    ["0. zero", "0. zero"],
    ["about~5 to~10", "about~5 to~10"],
    ["a\n\n---\n\nb", `a\n\n${"─".repeat(20)}\n\nb`],
  ])("%j", (markdown, expected) => {
    expect(read(markdown)).toBe(expected);
  });
});

describe("links and mentions", () => {
  test("only the address of a link can be clicked", () => {
    const markdown = "[https://good.example](https://evil.example)";
    expect(read(markdown)).toBe("https://good.example (https://evil.example)");
    expect(links(markdown)).toEqual(["https://evil.example"]);
  });

  test("plain addresses are links", () => {
    expect(links("https://a.example/x?y=1&z=2, <http://b.example:8080> [mail](mailto:c@d.example)")).toEqual([
      "https://a.example/x?y=1&z=2",
      "http://b.example:8080",
      "mailto:c@d.example",
    ]);
  });

  test.each([
    ["[x](https://good.example@evil.example)", "x (https://good.example@evil.example [leads to evil.example])"],
    ["https://good.example@evil.example", "https://good.example@evil.example [leads to evil.example]"],
    ["[x](https://аpple.example)", "x (https://аpple.example [leads to xn--pple-43d.example])"],
    ["[x](javascript:alert(1))", "x (javascript:alert(1))"],
    ["[x](https://a.example/\u202Efdp)", "x (https://a.example/[U+202E]fdp)"],
  ])("%j is not a link", (markdown, expected) => {
    expect(read(markdown)).toBe(expected);
    expect(links(markdown)).toEqual([]);
  });

  test.each([
    "<!channel>",
    "hi <!subteam^S1>",
    "@here",
    "<@U1>",
    "<https://evil|https://good>",
    "<https://evil.example/|https://good.example>",
    "a@b.example",
  ])("%s stays text", (text) => {
    expect(leaves(markdownPages(text))).toEqual([{ type: "text", text }]);
  });
});

describe("pages", () => {
  test("a long draft is shown whole", () => {
    const pages = markdownPages(longDraft());
    expectSafePages(pages);
    const words = longDraft()
      .replace(/^\d\. |\[x\]/gm, "")
      .match(/[\p{L}\p{N}]+|\p{RGI_Emoji}/gv);
    expect(firstMissing(words, shown(pages))).toBeUndefined();
  });

  test("numbering continues across pages", () => {
    const lists = containers(Array.from({ length: 60 }, (_, i) => `1. item ${i + 1}`).join("\n"), 600);
    expect(lists.length).toBeGreaterThan(5);
    for (const list of lists) expect(shown(list.elements[0])).toBe(`item ${(list.offset ?? 0) + 1}`);
  });

  test("a paragraph that fits a page is not split, and takes its heading along", () => {
    const text = "word ".repeat(60).trim();
    expect(markdownPages(`${text}\n\n# Next\n\n${text}`, 700).map(shown)).toEqual([text, `Next\n\n${text}`]);
  });

  test.each([
    ["lines", "one two three\n"],
    ["words", "seventeen "],
    ["graphemes", "👨‍👩‍👧‍👦"],
    ["flags", "🇯🇵"],
  ])("a long block is split between %s", (_, unit) => {
    const pages = markdownPages(`\`\`\`\n${unit.repeat(300)}.\n\`\`\``, 501);
    expectSafePages(pages, 501);
    expect(pages.map(shown).join("")).toBe(`${unit.repeat(300)}.`);
    expect(pages.map((page) => shown(page).replaceAll(unit, "")).join("")).toBe(".");
  });

  test("a long block starts on the page of its heading", () => {
    const pages = markdownPages(`${"word ".repeat(100)}\n\n# Next\n\n${"more ".repeat(400)}`, 1_000);
    expect(shown(pages[1])).toMatch(/^Next\n\nmore/);
  });

  test("an address longer than a page is shown whole, as text", () => {
    const address = `https://a.example/${"x".repeat(900)}`;
    const pages = markdownPages(address, 400);
    expect(
      leaves(pages)
        .map((leaf) => leaf.text)
        .join(""),
    ).toBe(address);
  });

  test("many small blocks are spread over pages", () => {
    expectSafePages(markdownPages("a\n\n> b\n\n".repeat(100), 100_000), 100_000);
  });

  test("a budget too small for any text is refused", () => {
    expect(() => markdownPages("a", 50)).toThrow("at least 400");
  });
});

describe("hostile input", () => {
  test.each([
    ["nested quotes", "> ".repeat(10_000)],
    ["nested lists", "1. ".repeat(10_000)],
    ["nested emphasis", `${"*a ".repeat(5_000)}${"b* ".repeat(5_000)}`],
    ["an endless list item", `1. ${"a\n".repeat(10_000)}`],
    ["one endless grapheme", `e${"\u0301".repeat(20_000)} `],
    ["a wide header over short rows", `${"|h".repeat(2_000)}\n${"|-".repeat(2_000)}\n${"x\n".repeat(2_000)}`],
    ["a long address used often", `[a]: https://a.example/${"x".repeat(10_000)}\n\n${"[a] ".repeat(5_000)}`],
  ])("%s: shown to the end, at a size in proportion", (_, start) => {
    const pages = markdownPages(`${start}end`);
    expectSafePages(pages);
    expect(shown(pages)).toMatch(/end$/);
    expect(shown(pages).length).toBeLessThan(10 * start.length);
  });
});

describe("any document", () => {
  const markup = fc.constantFrom(
    ...[
      "W",
      "W",
      " W ",
      " ",
      "\n",
      "\n\n",
      "\n  ",
      "\n    ",
      "\t",
      "*",
      "**",
      "_",
      "~~",
      "`",
      "\\",
      "|",
      "[",
      "]",
      "(",
      ")",
    ],
    ...[
      "\n# ",
      "\n> ",
      "> ",
      "\n- ",
      "- ",
      "\n1. ",
      "\n- [ ] ",
      "\n```",
      "\n---\n",
      "\n===\n",
      "\n|W|W|\n|-|-|\n",
      "<",
      ">",
    ],
    ...[
      "<!-- W -->",
      "<div>",
      "<!channel>",
      "<@U1>",
      "@here",
      "[W](https://a.example/W 'W')",
      "![W](W)",
      "](W)",
      '"',
      "&amp;",
    ],
    ...["\n[W]: W\n", "https://good.example@evil.example ", "<https://a.example|W>", "\u202E", "👩🏽‍💻", "\uD83D"],
  );

  test("shows every word in order, on safe pages within the budget", () => {
    fc.assert(
      fc.property(
        fc.array(markup, { maxLength: 80, size: "max" }),
        fc.integer({ min: 400, max: 2_000 }),
        (parts, budget) => {
          const words: string[] = [];
          const source = parts.join("").replaceAll("W", () => `w${words.push(`w${words.length + 1}z`)}z`);
          const pages = markdownPages(source, budget);
          expectSafePages(pages, budget);
          expect(firstMissing(words, pages.map(shown).join(""))).toBeUndefined();
        },
      ),
      { ...seeded, numRuns: 500 },
    );
  });
});
