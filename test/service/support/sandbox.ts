import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { expect } from "vitest";
import { buttonsOf, textOf } from "../../../src/sandbox/slack/index.js";
import { tempDir } from "../../support/runtime.js";
import { COUNTERSIGN, launch } from "./process.js";

/** `countersign start` with no Slack, on a free port. Pass an earlier one's `cwd` to restart it. */
export async function startSandbox({ cwd = tempDir(), env = {}, command = [...COUNTERSIGN, "start"] } = {}) {
  const server = launch(command, { cwd, env: { PORT: "0", ...env } });
  const [, url] = await server.until(() => /sandbox is open at +(\S+)\n/.exec(server.stderr));
  return { cwd, url, server, as: (user) => visitor(url, user) };
}

/** Someone using the page, through the requests that the page makes. */
function visitor(url, user) {
  async function act(deed) {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ user, deed }),
    };
    expect(await (await fetch(`${url}/sandbox/actions`, request)).json()).toEqual({});
  }
  /** Resolves with the first truthy value that `read` finds on the screen. */
  async function sees(read, place = "C0GENERAL") {
    const stream = Readable.fromWeb((await fetch(`${url}/sandbox/screen?user=${user}&place=${place}`)).body);
    try {
      for await (const line of createInterface({ input: stream })) {
        const found = line.startsWith("data: ") && read(JSON.parse(line.slice(6)));
        if (found) return found;
      }
    } finally {
      stream.destroy();
    }
  }
  const message = (matches, place) => sees(({ open }) => open.messages.findLast(matches), place);
  return {
    sees,
    message: (text, place) => message((each) => textOf(each).includes(text), place),
    /** The card of this version, once it has its buttons. */
    card: (version, place) =>
      message((each) => buttonsOf(each).length > 0 && textOf(each).includes(`Version ${version}`), place),
    type: (text, thread = undefined) =>
      act({ type: "send", channel: thread?.channel ?? "C0GENERAL", thread: thread?.ts, text }),
    click({ channel, ts, blocks }, label) {
      const { block_id, action_id } = buttonsOf({ blocks }).find((button) => button.label === label);
      return act({ type: "click", on: { channel, ts }, blocks, button: { block_id, action_id } });
    },
    async submit(text) {
      const { blocks } = await sees(({ modal }) => modal);
      await act({ type: "submit", answers: { [blocks.find(({ type }) => type === "input").block_id]: [text] } });
    },
  };
}

/** Draft, thread feedback, the Revise modal, Approve. Resolves with the texts that were then published. */
export async function draftCycle({ as, server }) {
  const [ana, ben] = [as("U0ANA"), as("U0BEN")];
  await ana.type("/draft our spring launch");
  await ben.type("make it shorter", await ben.card(1));
  await ben.click(await ben.card(2), "Revise");
  await ben.submit("mention Monday");
  await ben.click(await ben.card(3), "Approve");
  await server.logged("Run completed");
  const card = await ben.message("*Approved*");
  const messages = await ben.sees(({ open }) => open.messages);
  return messages.filter(({ ts, visibleTo }) => ts !== card.ts && !visibleTo).map(textOf);
}
