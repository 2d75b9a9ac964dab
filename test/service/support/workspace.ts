import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { startSampleModel } from "../../../src/sandbox/model/index.js";
import { buttonsOf, startSlackStandIn, textOf } from "../../../src/sandbox/slack/index.js";
import { folderWith } from "../../cli/support.js";
import { asWriter, isWriting } from "../../draft/support.js";
import { COUNTERSIGN, execute, launch, ROOT } from "./process.js";

export const GENERAL = "C0GENERAL";
export const NEWS = "C0NEWS";
export const MODES = ["socket", "http"];

/** A Slack made from manifest.yml and a model that numbers its drafts. Both outlive the app's processes. */
export async function workspace(mode = "socket") {
  const slack = await startSlackStandIn({ manifest: parse(readFileSync(`${ROOT}manifest.yml`, "utf8")) });
  const model = await startSampleModel();
  onTestFinished(() => Promise.all([slack.close(), model.close()]));
  const writings = () => model.requests.filter(isWriting);
  const numbered = asWriter(() => `Draft number ${writings().length} of the text.`);
  model.respondWith(numbered);
  const cwd = folderWith({ "countersign.yml": 'workflows: { draft: { publish: { channel: "#news" } } }' });
  const env = {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    ...(mode === "http" ? { SLACK_SIGNING_SECRET: slack.signingSecret } : { SLACK_APP_TOKEN: slack.appToken }),
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: model.apiKey,
    HOST: "127.0.0.1",
    PORT: "0",
  };
  const posts = (channel) => slack.messages(channel).filter(({ user }) => user === slack.botUserId);

  const w = {
    slack,
    model,
    writings,
    cwd,
    env,
    ana: slack.as("U0ANA"),
    ben: slack.as("U0BEN"),
    server: undefined,
    url: undefined,
    /** Resolves as soon as the port is open. */
    async launch(changed = {}) {
      w.server = launch([...COUNTERSIGN, "start"], { cwd, env: { ...env, ...changed } });
      w.url = (await w.server.logged("Listening")).url;
      if (mode === "http") slack.deliverTo(`${w.url}/slack/events`);
    },
    async start(changed) {
      await w.launch(changed);
      await w.server.logged("Ready");
    },
    async kill() {
      await w.server.stop("SIGKILL");
      await slack.until(() => slack.openSockets() === 0);
    },
    cli: (line, changed = {}) => execute([...COUNTERSIGN, ...line.split(" ")], { cwd, env: { ...env, ...changed } }),
    status: async (path, request) => (await fetch(w.url + path, request)).status,
    cards: () => posts(GENERAL),
    cardSaying: (text) => slack.until(() => posts(GENERAL).find((card) => textOf(card).includes(text))),
    /** The card of this version, once it has its buttons. */
    card: (version) =>
      slack.until(() =>
        posts(GENERAL).find((card) => buttonsOf(card).length > 1 && textOf(card).includes(`Version ${version}`)),
      ),
    async draft(topic = "our launch") {
      await w.ana.command(GENERAL, `/draft ${topic}`);
      return w.card(1);
    },
    /** All that is in #news, once the run is over. */
    async published() {
      await w.server.logged("Run completed");
      await w.cardSaying("Approved");
      return posts(NEWS).map(textOf);
    },
    /** The model's next call waits. Resolves, once it has been made, with the way to answer it. */
    holdModel: () =>
      new Promise((called) => {
        model.respondWith(() => {
          model.respondWith(numbered);
          return new Promise(called);
        });
      }),
  };
  return w;
}
