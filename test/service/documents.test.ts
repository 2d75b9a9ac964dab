import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CountersignError } from "countersign";
import { decodeXML } from "entities";
import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import { getDocumentProxy } from "unpdf";
import { describe, expect, onTestFinished, test } from "vitest";
import { markdownPages } from "../../src/slack/text/markdown.js";
import { fileStem, renderDocument } from "../../workflows/draft/documents/index.js";
import { render as layOut } from "../../workflows/draft/documents/render.js";

const title = "Q3 <plan> & budget";
const date = new Date("2026-03-03T09:00:00Z");
const render = (format, text) => renderDocument(format, { title, text, date });
/** The same without the worker thread, which loads its library anew for each document. */
const renderHere = (format, text) => layOut(format, { title, text, date });
const squeezed = (text) => text.replace(/\s/g, "");
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

async function docx(markdown, make = renderHere) {
  const files = unzipSync((await make("docx", markdown)).content);
  const part = (name) => strFromU8(files[name]);
  const xml = part("word/document.xml");
  const textOf = (piece) => decodeXML(piece.replaceAll("<w:br/>", "\n").replace(/<[^>]+>/g, ""));
  const holding = (tag, text) =>
    xml.match(new RegExp(`<w:${tag}>.*?</w:${tag}>`, "gs")).find((piece) => textOf(piece).includes(text));
  const links = [...part("word/_rels/document.xml.rels").matchAll(/Target="([^"]+)" TargetMode="External"/g)];
  return { part, holding, text: textOf(xml), links: links.map(([, target]) => decodeXML(target)) };
}

async function pdf(markdown, make = renderHere) {
  const file = await getDocumentProxy(new Uint8Array((await make("pdf", markdown)).content));
  const items = [];
  const links = [];
  const footers = [];
  for (let number = 1; number <= file.numPages; number++) {
    const page = await file.getPage(number);
    await page.getOperatorList();
    for (const { str, transform, width, height, fontName } of (await page.getTextContent()).items) {
      const [x, y] = transform.slice(4);
      const font = page.commonObjs.get(fontName).name;
      if (y < 50) footers.push(str);
      else items.push({ str, x, y, right: x + width, height, font, page: number });
    }
    links.push(...(await page.getAnnotations()).map((annotation) => annotation.unsafeUrl));
  }
  const holding = (text) => items.find(({ str }) => str.includes(text));
  return { file, items, holding, footers, links: [...new Set(links)], text: items.map(({ str }) => str).join("") };
}

const DRAFT = `# Launch

Plain **strong** *leaning* ~~struck~~ \`inline\`

- outer
  - inner

3. third
4. fourth
9. ninth

- [x] done
- [ ] open

> quoted

| Plan | Price |
|---|--:|
| Starter | $39 |

\`\`\`ts
if (ready) {
    launch();
}
\`\`\`
`;

test("the Markdown copy is the approved text, byte for byte", async () => {
  const text = "\uFEFF# Café\r\n\r\n你好 \t\n\n";
  const { name, content } = await render("md", text);
  expect(name).toBe("q3-plan-budget.md");
  expect(Buffer.from(content)).toEqual(Buffer.from(text));
});

test("the DOCX has Word's own headings, lists, tables and properties", async () => {
  const { holding, part, text } = await docx(DRAFT, render);
  const start = (item) => {
    const [, id] = /numId w:val="(\d+)"/.exec(holding("p", item));
    const override = new RegExp(`<w:num w:numId="${id}">.*?startOverride w:val="(\\d+)"`);
    return Number(override.exec(part("word/numbering.xml"))[1]);
  };
  expect(holding("p", "Launch")).toContain('"Heading1"');
  expect(holding("r", "strong")).toContain("<w:b/>");
  expect(holding("r", "leaning")).toContain("<w:i/>");
  expect(holding("r", "struck")).toContain("<w:strike/>");
  expect(holding("r", "inline")).toContain('"InlineCode"');
  expect(holding("p", "inner")).toContain('<w:ilvl w:val="1"/>');
  expect(["third", "fourth", "ninth"].map(start)).toEqual([3, 3, 9]);
  expect(squeezed(text)).toContain("☑done☐open");
  expect(holding("p", "quoted")).toContain('"Quote"');
  expect(holding("tr", "Price")).toContain("<w:tblHeader/>");
  expect(holding("tc", "$39")).toContain('<w:jc w:val="right"/>');
  expect(holding("p", "launch()")).toContain('"Code"');
  expect(text).toContain("if (ready) {\n    launch();\n}");
  expect(part("docProps/core.xml")).toMatch(/Q3 &lt;plan&gt; &amp; budget.*2026-03-03T09:00/s);
});

test("the PDF shows structure through type and position", async () => {
  const { holding, text, file, footers } = await pdf(DRAFT, render);
  expect(squeezed(text)).toBe(
    "LaunchPlainstrongleaningstruckinline•outer–inner3.third4.fourth9.ninth☑done☐openquoted" +
      "PlanPriceStarter$39tsif(ready){launch();}",
  );
  expect(holding("Launch").height).toBeGreaterThan(1.5 * holding("Plain").height);
  expect(holding("strong").font).toContain("Medium");
  expect(holding("leaning").font).toContain("Italic");
  expect(holding("launch()").font).toContain("Mono");
  expect(holding("launch()").x).toBeGreaterThan(holding("if").x + 15);
  expect(holding("inner").x).toBeGreaterThan(holding("outer").x);
  expect(holding("$39").right).toBeCloseTo(holding("Price").right, 0);
  expect(squeezed(footers.join(""))).toBe("1/1");
  expect((await file.getMetadata()).info).toMatchObject({ Title: title, CreationDate: "D:20260303090000Z" });
});

describe.each([
  ["DOCX", docx],
  ["PDF", pdf],
])("the %s", (_, open) => {
  test("says exactly what the review card says", async () => {
    const markdown = [
      '<div style="display:none">hidden</div>',
      "<!-- comment -->",
      'Costs $5 or $10 <b>now</b> &amp; about~5 to~10 \\*, [guide](https://example.com/a?b=1&c=2 "Tip") [ref][used]',
      "[https://good.example](https://good.example@evil.example) <https://example.com/b> www.example.com",
      "![Chart](https://example.com/c.png) [run](javascript:alert(1)) note[^1] {bullets-0} pay\u202E001\u200B\u0007",
      "[used]: https://example.com/used\n[unused]: https://example.com/unused",
    ].join("\n\n");
    const shown = (node) => node.url ?? node.text ?? (node.elements ?? node).map(shown).join("");
    const { text, links } = await open(markdown);
    expect(squeezed(text)).toBe(squeezed(shown(markdownPages(markdown))));
    expect(links.toSorted()).toEqual(["a?b=1&c=2", "b", "used"].map((path) => `https://example.com/${path}`));
  });

  test("loses nothing from wide, ragged or tall tables, long lines or deep nesting", async () => {
    let count = 0;
    const words = (length, gap) => times(length, () => `w${count++}.`).join(gap);
    const { text, items = [] } = await open(
      [
        `|${words(30, "|")}|\n${"|-".repeat(30)}|\n|${words(33, "|")}|\n|${words(1, "")}|`,
        `|a|b|\n|-|-|\n|${words(1500, " ")}|c|`,
        `# ${words(500, " ")}`,
        `\`\`\`\n${words(200, "")}\n\`\`\``,
        `${"> ".repeat(3000)}${words(5, " ")}`,
        times(25, (depth) => `${"  ".repeat(depth)}- ${words(2, " ")}`).join("\n"),
        ">\n\n-\n\n#\n\n|only|\n|-|\n\n```\n```",
      ].join("\n\n"),
    );
    expect(new Set(squeezed(text).match(/w\d+\./g)).size).toBe(count);
    expect(items.filter(({ str, right }) => str.trim() && right > 540)).toEqual([]);
  });

  test("fetches no address and reads no file that the Markdown names", async () => {
    let connections = 0;
    const server = createServer((_, response) => response.end()).on("connection", () => connections++);
    await once(server.listen(0, "127.0.0.1"), "listening");
    const folder = mkdtempSync(join(tmpdir(), "documents-"));
    onTestFinished(() => {
      server.close();
      rmSync(folder, { recursive: true });
    });
    const path = join(folder, "private.svg");
    writeFileSync(path, '<svg xmlns="http://www.w3.org/2000/svg"><text>confidential</text></svg>');
    const url = `http://127.0.0.1:${server.address().port}/a.png`;
    const file = pathToFileURL(path);

    const { text } = await open(`![a](${url}) <img src="${url}"> ![b](${file})`);

    expect(squeezed(text)).toBe(squeezed(`Image: a (${url}) <img src="${url}"> Image: b (${file})`));
    expect(connections).toBe(0);
  });

  test("can be empty", async () => {
    expect((await open("")).text.trim()).toBe("");
  });
});

test("a DOCX with hundreds of lists still numbers the last", async () => {
  const { text } = await docx(times(250, (n) => `7. item${n}\n\nbetween`).join("\n\n"));
  expect(text).toContain("7.item249");
});

test("a PDF table repeats its header on every page", async () => {
  const { items, file } = await pdf(`|Account|\n|-|\n${times(90, (row) => `|row${row}|`).join("\n")}`);
  expect(file.numPages).toBeGreaterThan(2);
  expect(items.filter(({ str }) => str === "Account")).toHaveLength(file.numPages);
  expect(items.filter(({ str }) => str.startsWith("row"))).toHaveLength(90);
});

test("no PDF page ends with a heading", async () => {
  const { holding } = await pdf(times(80, (n) => `## Head${n}.\n\nBody${n}.${"\nmore".repeat(n % 5)}`).join("\n\n"));
  expect(times(80, (n) => holding(`Head${n}.`).page)).toEqual(times(80, (n) => holding(`Body${n}.`).page));
});

test("the PDF draws European scripts, symbols and emoji, in prose and in code", async () => {
  const line = "Łódź Αθήνα Київ Việt ✓ → ≥ └ ✅ 🚀";
  const { text } = await pdf(`${line}\n\n\`${line}\`\n\n***${line}***\n\n⚠️ 👩‍💻 👍🏽 🇩🇪 1️⃣`);
  expect(squeezed(text)).toContain(squeezed(line).repeat(3));
});

test.each([
  ["Hello 你好", "Han script (你, 好)"],
  ["```\n한\n```", "Hangul script (한)"],
  ["|a|\n|-|\n|مرحبا|", "Arabic script"],
  ["- שלום", "Hebrew script"],
  ["# 𓀀", "𓀀 U+13000"],
])("the PDF refuses %j by name, and the DOCX has it", async (markdown, named) => {
  expect(await renderHere("pdf", markdown)).toEqual({ ok: false, missing: expect.stringContaining(named) });
  expect((await docx(markdown)).text).toContain(markdown.match(/\P{ASCII}+/u)[0]);
});

test("a refused PDF is an error that names the script and points to the DOCX", async () => {
  const error = await render("pdf", "你好").catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CountersignError);
  expect(error).toMatchObject({ code: "unsupported-script", message: expect.stringMatching(/Han script.*DOCX/) });
});

test.each([
  ["What’s new in v2.1?", "whats-new-in-v2-1"],
  ["../../notes/.plan", "notes-plan"],
  ["Größe 計画", "größe-計画"],
  ["🚀", "draft"],
  ["CON", "con-draft"],
  ["announcement ".repeat(9), "announcement-announcement-announcement"],
])("the title %j gives the file name %j", (given, stem) => {
  expect(fileStem(given)).toBe(stem);
});

test("any title gives a short file name of words and hyphens", () => {
  const titles = fc.string({ unit: "binary", maxLength: 400, size: "max" });
  fc.assert(
    fc.property(titles, (given) => {
      expect(fileStem(given)).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}-]*$/u);
      expect(Buffer.byteLength(fileStem(given))).toBeLessThanOrEqual(200);
    }),
    { seed: 6 },
  );
});
