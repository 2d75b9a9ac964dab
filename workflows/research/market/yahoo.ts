import { type Context, StepError } from "countersign";
import type YahooFinance from "yahoo-finance2";
import { z } from "zod";
import { DAY, type Query, Settings } from "../query.js";
import { Accounts, Chart, Headlines } from "./data.js";

export const UNKNOWN_TICKER = "unknown-ticker";

const PATIENCE = 30_000;
/** The client would refuse a whole answer for one odd field. What is used is checked by the schemas in data.ts. */
const UNCHECKED = { validateResult: false } as const;
/** The client's own messages would break the JSON log. One is that it prefers Node 22. */
const SILENT = { debug() {}, dir() {}, info() {}, warn() {}, error() {} };

export function fetchChart({ ticker, at }: Pick<Query, "ticker" | "at">, days: number, ctx: Context): Promise<Chart> {
  const span = { period1: new Date(at - days * DAY), period2: new Date(at), includePrePost: false };
  return call(ctx, Chart, (yahoo) => yahoo.chart(ticker, span, UNCHECKED));
}

export function fetchAccounts({ ticker }: Query, ctx: Context): Promise<Accounts> {
  return call(ctx, Accounts, (yahoo) => yahoo.quoteSummary(ticker, { modules: Accounts.keyof().options }, UNCHECKED));
}

export function fetchHeadlines({ ticker }: Query, ctx: Context): Promise<Headlines> {
  return call(ctx, Headlines, (yahoo) => yahoo.search(ticker, { newsCount: 20, quotesCount: 0 }, UNCHECKED));
}

async function call<T>(
  ctx: Context,
  schema: z.ZodType<T>,
  ask: (yahoo: InstanceType<typeof YahooFinance>) => Promise<unknown>,
): Promise<T> {
  const { default: Client } = await import("yahoo-finance2");
  // Held here until the answer is read: on Node 20, `AbortSignal.any` alone lets it be collected before it fires.
  const patience = AbortSignal.timeout(PATIENCE);
  const options = {
    fetch: fetchFor(ctx, AbortSignal.any([ctx.signal, patience])),
    logger: SILENT,
    versionCheck: false,
  };
  try {
    return schema.parse(await ask(new Client(options)));
  } catch (cause) {
    ctx.signal.throwIfAborted();
    if (patience.aborted)
      throw new StepError("yahoo-slow", "Yahoo Finance did not answer in time.", { transient: true });
    if (cause instanceof StepError) throw cause;
    // The client passes on nothing but Yahoo's wording.
    if (!(cause instanceof z.ZodError) && /^(?:No data found|Quote not found)/.test((cause as Error).message)) {
      throw new StepError(UNKNOWN_TICKER, "Yahoo Finance does not know this ticker.", { cause });
    }
    throw new StepError("yahoo-answer", "Yahoo Finance gave an answer that could not be used.", { cause });
  }
}

function fetchFor(ctx: Context, signal: AbortSignal): typeof fetch {
  const { yahooUrl } = ctx.settings(Settings);
  return async (address, init) => {
    const { href, pathname, search } = new URL(String(address));
    const url = yahooUrl ? yahooUrl.replace(/\/$/, "") + pathname + search : href;
    const response = await fetch(url, { ...init, signal }).catch((cause) => {
      throw new StepError("yahoo-unreachable", "Yahoo Finance could not be reached.", { cause, transient: true });
    });
    if (response.status !== 429 && response.status < 500) return response;
    await response.body?.cancel();
    throw new StepError("yahoo-unavailable", `Yahoo Finance failed (HTTP ${response.status}).`, { transient: true });
  };
}
