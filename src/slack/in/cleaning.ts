import { parseRequestId } from "../../review/request.js";
import { cleanResponse } from "../../runtime/reviews/respond.js";
import type { Database } from "../../store/database.js";
import type { Mail } from "../../store/mail.js";
import { postAt } from "../../store/posts.js";
import { findRun, type Run } from "../../store/runs.js";
import { cleanStrings } from "../../workflow/json.js";
import type { Desk } from "../desk.js";
import type { Incoming, IncomingOf } from "./incoming.js";

/** The mail with what was typed cleaned as its workflow asks. This comes before the inbox, which is its first storing. */
export async function cleaned(desk: Desk, mail: Mail<Incoming>): Promise<Mail<Incoming>> {
  const { payload } = mail;
  const clean = await cleanerFor(desk, payload);
  if (!clean) return mail;
  switch (payload.kind) {
    case "start":
      return {
        ...mail,
        payload: { ...payload, input: cleanStrings(payload.input, clean), title: clean(payload.title) },
      };
    case "reply":
      return { ...mail, payload: { ...payload, text: clean(payload.text) } };
    case "response":
      return { ...mail, payload: { ...payload, response: cleanResponse(payload.response, clean) } };
    case "order":
      return { ...mail, payload: { ...payload, filled: cleanStrings(payload.filled ?? null, clean) } };
    default:
      return mail;
  }
}

async function cleanerFor(
  { engine: { db, graphs } }: Desk,
  incoming: Incoming,
): Promise<((text: string) => string) | undefined> {
  const all = [...graphs.values()].flatMap(({ clean }) => clean ?? []);
  if (all.length === 0) return undefined;
  if (incoming.kind === "start") return graphs.get(incoming.workflow)?.clean;
  if (!isTypedToRun(incoming)) return undefined;
  const graph = graphs.get((await runTypedTo(db, incoming))?.workflow ?? "");
  // A reply can overtake Slack's answer to its card. Whose it is is not known then, so every workflow has its say.
  return graph ? graph.clean : (text) => all.reduce((result, clean) => clean(result), text);
}

export async function runTypedTo(db: Database, incoming: Incoming): Promise<Run | undefined> {
  if (!isTypedToRun(incoming)) return undefined;
  const runId =
    incoming.kind === "reply"
      ? (await postAt(db, incoming.thread.channel, incoming.thread.ts))?.runId
      : parseRequestId(incoming.kind === "response" ? incoming.request : incoming.target)?.runId;
  return findRun(db, runId ?? "");
}

function isTypedToRun(incoming: Incoming): incoming is IncomingOf<"reply" | "response" | "order"> {
  return incoming.kind === "reply" || incoming.kind === "response" || (incoming.kind === "order" && !!incoming.filled);
}
