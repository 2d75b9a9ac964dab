import type { Attachment } from "../workflow/context.js";
import { CountersignError, StepError } from "../workflow/errors.js";
import type { SlackApi } from "./api.js";

export const MOST_MEGABYTES = 500;
const MOST_REDIRECTS = 3;
const UPLOAD_TIMEOUT = 5 * 60_000;
const FILE_HOST = "https://files.slack.com";
const SIGN_IN =
  "Slack asked for a sign-in instead of giving the file. Update the Slack app from the manifest and reinstall it, so that it has the scope files:read.";

export interface SharedFile {
  name: string;
  url: string;
  isHtml: boolean;
}

interface UploadOptions {
  thread?: string;
  patience?: AbortSignal;
  beforeSharing?: (id: string) => Promise<void>;
}

/** Files from and to Slack. The token, and a file's content, go to Slack's own hosts and nowhere else. */
export class SlackFiles {
  readonly #api: SlackApi;
  readonly #token: string;
  readonly #origins: string[];

  constructor(api: SlackApi, { botToken, apiUrl = "https://slack.com" }: { botToken: string; apiUrl?: string }) {
    const { origin, host } = new URL(apiUrl);
    this.#api = api;
    this.#token = botToken;
    // GovSlack has a file host of its own.
    this.#origins = [origin, host === "slack-gov.com" ? `https://files.${host}` : FILE_HOST];
  }

  /** An event may carry no more than a file's id. */
  async describe(id: string): Promise<SharedFile> {
    const { file = {} } = await this.#api.call("files.info", { file: id });
    const { name = id, size = 0, mimetype, url_private_download: url = "" } = file;
    if (size > MOST_MEGABYTES * 1e6) throw tooLarge();
    if (!this.#isSlacks(url))
      throw new CountersignError("foreign-file", "That file is not kept in Slack. Upload the file itself, not a link.");
    return { name, url, isHtml: mimetype === "text/html" };
  }

  async *download({ url, isHtml }: SharedFile, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const response = await this.#follow(url, signal);
    // A token that may not read files gets a web page, with the status 200.
    const isSignIn = !isHtml && response.headers.get("content-type")?.startsWith("text/html");
    if (!response.ok || isSignIn) {
      await response.body?.cancel();
      throw response.ok ? refusal(SIGN_IN) : failureOf(response);
    }
    let size = 0;
    try {
      for await (const chunk of response.body ?? []) {
        size += chunk.length;
        if (size > MOST_MEGABYTES * 1e6) break;
        yield chunk;
      }
    } catch (cause) {
      throw unreachable(cause);
    }
    if (size > MOST_MEGABYTES * 1e6) throw tooLarge();
  }

  /** `beforeSharing` gets the file's id. Until it has run, nobody can see the file. */
  async upload(
    channel_id: string,
    { name, content }: Attachment,
    { thread, patience, beforeSharing }: UploadOptions = {},
  ): Promise<void> {
    const body = Buffer.from(content);
    const ticket = await this.#api.call(
      "files.getUploadURLExternal",
      { filename: name, length: body.length },
      { patience },
    );
    const { upload_url: url = "", file_id: id = "" } = ticket;
    if (!this.#isSlacks(url)) throw refusal("The address for the upload is not Slack's.");
    const response = await send(url, { method: "POST", body, signal: AbortSignal.timeout(UPLOAD_TIMEOUT) });
    await response.body?.cancel();
    if (!response.ok) throw failureOf(response);
    const place = thread ? { channel_id, thread_ts: thread } : { channel_id };
    await this.#api.call(
      "files.completeUploadExternal",
      { files: [{ id, title: name }], ...place },
      { patience, beforeSending: beforeSharing && (() => beforeSharing(id)) },
    );
  }

  async #follow(first: string, signal: AbortSignal): Promise<Response> {
    for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS && this.#isSlacks(url); redirects++) {
      const response = await send(url, { headers: { authorization: `Bearer ${this.#token}` }, signal });
      const location = response.headers.get("location");
      if (!location) return response;
      await response.body?.cancel();
      url = new URL(location, url).href;
    }
    // Where Slack sends those whom it does not let in is the workspace's sign-in page.
    throw refusal(SIGN_IN);
  }

  #isSlacks(url: string): boolean {
    return URL.canParse(url) && this.#origins.includes(new URL(url).origin);
  }
}

function send(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, { ...init, redirect: "manual" }).catch((cause) => Promise.reject(unreachable(cause)));
}

function failureOf({ status }: Response): StepError {
  const untouched = status < 500 && status !== 429;
  return new StepError("file-host", `Slack's file host answered ${status}.`, { transient: true, untouched });
}

function unreachable(cause: unknown): StepError {
  return new StepError("file-host", "The connection to Slack's file host failed.", { transient: true, cause });
}

function refusal(message: string): StepError {
  return new StepError("file-host", message, { untouched: true });
}

function tooLarge(): CountersignError {
  const message = `Files sent in Slack can have up to ${MOST_MEGABYTES} MB. The command line takes larger ones.`;
  return new CountersignError("file-too-large", message);
}
