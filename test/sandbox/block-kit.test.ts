import { describe, expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack/index.js";
import { actions, button, errorOf, input, modal, option, plain, richText, section, standIn } from "./harness.js";

const x = (length: number) => "x".repeat(length);
const times = (count: number, make: (index: number) => object) => Array.from({ length: count }, (_, i) => make(i));

describe("limits", () => {
  test.each([
    ["blocks", 50, (n) => times(n, () => ({ type: "divider" }))],
    ["section text", 3000, (n) => [section(x(n))]],
    ["header text", 150, (n) => [{ type: "header", text: plain(x(n)) }]],
    ["fields", 10, (n) => [{ type: "section", fields: times(n, () => plain("x")) }]],
    ["context elements", 10, (n) => [{ type: "context", elements: times(n, () => plain("x")) }]],
    ["buttons", 25, (n) => [actions(...times(n, (i) => button(`b${i}`)))]],
    ["button label", 75, (n) => [actions(button(x(n)))]],
    ["button value", 2000, (n) => [actions(button("Go", { value: x(n) }))]],
    ["markdown", 12_000, (n) => [{ type: "markdown", text: x(n) }]],
  ])("%s: %i and no more", async (_name, limit, blocks) => {
    const { post } = await standIn();
    expect(await errorOf(post({ blocks: blocks(limit) }))).toBe("no error");
    expect(await errorOf(post({ blocks: blocks(limit + 1) }))).toBe("invalid_blocks");
  });

  test.each([
    ["/blocks/0/text/text", [section("")]],
    ["/blocks/0/elements/0/elements/0/text", [richText({ type: "text", text: "" })]],
    ["/blocks/0/elements/0/type", [{ type: "rich_text", elements: [{ type: "text", text: "Bare" }] }]],
    ["/blocks/0/elements", [actions(button("Go"), button("Go"))]],
    ["/blocks/0", [{ type: "divider", colour: "red" }]],
    ["/blocks", times(2, () => ({ type: "divider", block_id: "same" }))],
  ])("a fault at %s is pointed to", async (pointer, blocks) => {
    const { post } = await standIn();
    const { data } = await post({ blocks }).catch((error) => error);
    expect(data.response_metadata.messages).toEqual([expect.stringContaining(`[json-pointer:${pointer}]`)]);
  });

  test("blocks may take 13,000 characters of JSON", async () => {
    const { post } = await standIn();
    const blocks = (length) => [richText({ type: "text", text: x(length) })];
    const room = 13_000 - JSON.stringify(blocks(0)).length;
    expect(textOf(await post({ blocks: blocks(room) }))).toBe(x(room));
    expect(await errorOf(post({ blocks: blocks(room + 1) }))).toBe("msg_blocks_too_long");
  });

  test.each([
    ["a long title", { ...modal(), title: plain(x(25)) }],
    ["an input without submit", { ...modal(input("A", { type: "datepicker" })), submit: undefined }],
    ["a long max_length", modal(input("A", { type: "plain_text_input", max_length: 3001 }))],
    [
      "a stray option",
      modal(input("A", { type: "static_select", options: [option("a")], initial_option: option("b") })),
    ],
  ])("a modal with %s is refused", async (_name, view) => {
    const { client } = await standIn();
    expect(await errorOf(client.views.open({ trigger_id: "unchecked", view }))).toBe("invalid_arguments");
  });
});

describe("exposure", () => {
  const verbatim = (text) => section(text, { verbatim: true });

  test.each([
    [{ text: "<!channel> <!subteam^S0LEGAL> <@U0BEN|ben>" }, ["@channel", "S0LEGAL", "U0BEN"]],
    [{ text: "&lt;!channel&gt; @here" }, []],
    [{ text: "@here", link_names: true }, ["@here"]],
    [{ blocks: [section("@here, @legal and me@channel.example")] }, ["@here", "S0LEGAL"]],
    [{ blocks: [verbatim("@here")] }, []],
    [{ blocks: [verbatim("<!here>")] }, ["@here"]],
    [{ blocks: [{ type: "context", elements: [section("<@U0ANA>").text, plain("<!here>")] }] }, ["U0ANA"]],
    [{ blocks: [richText({ type: "text", text: "<!channel> @here" })] }, []],
    [
      { blocks: [richText({ type: "broadcast", range: "here" }, { type: "user", user_id: "U0DEV" })] },
      ["@here", "U0DEV"],
    ],
    [{ blocks: [{ type: "markdown", text: "<!channel>" }] }, ["@channel"]],
  ])("%j pings %j", async (args, pings) => {
    const { post } = await standIn();
    expect((await post(args)).pings).toEqual(pings);
  });

  test("an update links names unless it says parse: none", async () => {
    const { post, client, slack } = await standIn();
    const { channel, ts } = await post();
    await client.chat.update({ channel, ts, text: "@here" });
    expect(slack.messages(channel)[0].pings).toEqual(["@here"]);
    await client.chat.update({ channel, ts, text: "@here", parse: "none" });
    expect(slack.messages(channel)[0].pings).toEqual([]);
  });

  test("labelled links and previews are noted", async () => {
    const { post } = await standIn();
    const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => `https://${name}.example/`);
    const blocks = [richText({ type: "link", url: b, text: "bank" }, { type: "link", url: c, text: c })];
    const args = { text: `<${a}|bank> or ${d}.`, blocks };
    expect(await post(args)).toMatchObject({
      unfurls: [a, d, b, c],
      disguisedLinks: [a, b].map((url) => ({ url, label: "bank" })),
    });
    expect((await post({ ...args, unfurl_links: false, unfurl_media: false })).unfurls).toEqual([]);
  });
});
