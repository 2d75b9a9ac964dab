import { nextVersionDue } from "../../review/deadlines.js";
import { heldRejection } from "../../review/judge.js";
import { isSuperseded, type RequestHead } from "../../review/request.js";
import { latestRequest, updateRequest } from "../../store/requests.js";
import type { Change } from "../change.js";

/** The version that people sent back, if the run now waits for nothing but its caller. */
export async function sentBack(change: Change): Promise<RequestHead | undefined> {
  const { run, requests, store } = change;
  if (run.status !== "waiting" || (await change.openRequests()).length > 0) return undefined;
  const latest = requests.get(run.requestCount) ?? (await latestRequest(store));
  return latest && isSuperseded(latest) ? latest : undefined;
}

/** A caller may never send the next version, so neither a rejection nor expiry waits for it. */
export async function watchCaller(change: Change): Promise<void> {
  const request = await sentBack(change);
  if (!request) return;
  const rejection = heldRejection(request.held);
  const due = nextVersionDue(request);
  if (rejection) change.setStatus("rejected", rejection.by);
  else if (due !== undefined) change.write([updateRequest(request, due)]);
}
