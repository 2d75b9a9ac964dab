import { once } from "node:events";
import { get } from "node:http";
import express from "express";
import { expect, test } from "vitest";
import { sandboxPage } from "../../src/sandbox/sandbox-page.js";
import { listening } from "../support/listening.js";
import { actions, button, standIn } from "./harness.js";

async function served() {
  const world = await standIn();
  const url = `${await listening(express().use(sandboxPage({ slack: world.slack })))}/sandbox`;
  const send = (body) =>
    fetch(`${url}/actions`, { method: "POST", headers: { "content-type": "application/json" }, body });
  const act = async (user, deed) => (await send(JSON.stringify({ user, deed }))).json();

  async function* screens(query) {
    const { body } = await fetch(`${url}/screen?${new URLSearchParams(query)}`);
    let buffer = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) {
      const events = (buffer + text).split("\n\n");
      buffer = events.pop();
      for (const event of events) yield JSON.parse(event.slice(event.indexOf("{")));
    }
  }
  return { ...world, url, send, act, screens };
}

const head = async (url, headers) => (await once(get(url, { headers }), "response"))[0].destroy();

test("the page and the stand-in both refuse a foreign Host or Origin", async () => {
  const { url, slack } = await served();
  for (const address of [`${url}/screen`, slack.apiUrl]) {
    const foreign = [{ host: "localhost.example" }, { origin: "https://other.example" }, { origin: "null" }];
    for (const headers of foreign) expect((await head(address, headers)).statusCode).toBe(403);
    expect((await head(address, { origin: new URL(address).origin })).statusCode).not.toBe(403);
  }
  expect((await head(`${url}/screen`)).headers["content-security-policy"]).toContain("default-src 'none'");
});

test("a screen follows the chat, and holds its newest messages", async () => {
  const { screens, act } = await served();
  const stream = screens({ user: "U0BEN", place: "C0NEWS", limit: 1 });
  expect((await stream.next()).value.open).toMatchObject({ messages: [], hasEarlier: false });
  for (const [text, hasEarlier] of Object.entries({ one: false, two: true })) {
    await act("U0ANA", { type: "send", channel: "C0NEWS", text });
    expect((await stream.next()).value.open).toMatchObject({ messages: [{ text }], hasEarlier });
  }
});

test("a person can neither see nor click in a private channel that they are not in", async () => {
  const { screens, act, post } = await served();
  const { channel, ts, blocks } = await post({ channel: "C0REVIEW", blocks: [actions(button("Approve"))] });
  const { value: screen } = await screens({ user: "U0ANA", place: channel }).next();
  expect(JSON.stringify(screen)).not.toContain(channel);
  const click = { type: "click", on: { channel, ts }, blocks, button: { ...blocks[0], action_id: "approve" } };
  expect((await act("U0ANA", click)).problem).toContain("no longer there");
  expect((await act("U0BEN", click)).problem).toContain("The app did not answer");
});

test.each([
  [{ text: "/nope" }, "/nope is not a valid command"],
  [{ text: "/draft tea", thread: "1.000000" }, "not supported in threads"],
  [{ text: "/invite @nobody" }, "as in /invite @Countersign"],
  [{ text: "/invite @ben" }, "already in #general"],
  [{ text: "Hi", channel: "C0NOWHERE" }, "There is no channel C0NOWHERE"],
])("%j is explained", async (typed, problem) => {
  const { act } = await served();
  expect((await act("U0ANA", { type: "send", channel: "C0GENERAL", ...typed })).problem).toContain(problem);
});

test.each(["{", '{"user":"U0ANA"}'])("the malformed action %s is a 400 with a reason", async (body) => {
  const response = await (await served()).send(body);
  expect([response.status, await response.json()]).toEqual([400, { problem: expect.stringMatching(/JSON|deed/) }]);
});
