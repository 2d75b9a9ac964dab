import { branches, executor, StepError } from "countersign";
import { z } from "zod";
import { gatherMarket, Market } from "./market/index.js";
import { fetchChart, UNKNOWN_TICKER } from "./market/yahoo.js";
import { gatherNews, News } from "./news/index.js";
import { Query, Request } from "./query.js";
import { SAMPLE } from "./sample.js";

const Failure = z.object({ error: z.string() });
type Failure = z.output<typeof Failure>;

export const Dossier = Query.extend({ market: z.union([Market, Failure]), news: z.union([News, Failure]) });
export type Dossier = z.output<typeof Dossier>;

/** Finds the company's name, and ends the run before any model is paid if there is no such company. */
export const identify = executor({
  id: "identify",
  input: Request,
  async run({ ticker: typed, days }, ctx): Promise<Query | undefined> {
    const ticker = typed.replace("$", "").toUpperCase();
    const query = { ticker, name: ticker, days, at: ctx.now().getTime(), ...(ctx.rehearsal && SAMPLE) };
    try {
      const { meta } = ctx.rehearsal ? {} : await fetchChart(query, 7, ctx);
      query.name = meta?.longName ?? meta?.shortName ?? query.name;
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      // Any other failure is left to the market branch, so that the news can still be had.
      if (error.code === UNKNOWN_TICKER) {
        const hint = "Write it as Yahoo does, with the exchange outside the US: `BRK-B`, `VOD.L`, `SAP.DE`.";
        return void ctx.output(`Yahoo Finance knows no ticker \`${ticker}\`, so no note was written. ${hint}`);
      }
    }
    ctx.state.set("query", query);
    return query;
  },
});

export const market = executor({ id: "market", input: Query, timeout: "2m", run: gatherMarket });
export const news = executor({ id: "news", input: Query, timeout: "10m", run: gatherNews });

export const join = executor({
  id: "join",
  input: branches(z.union([Market, News])),
  async run(arrived, ctx): Promise<Dossier> {
    const query = Query.parse(ctx.state.get("query"));
    let parts = arrived.map((branch) => (branch.status === "done" ? branch.value : { error: branch.error }));
    if (parts.every(hasFailed)) {
      // Retry on a stalled run repeats only this step, so this is where both are asked for again.
      parts = await Promise.all([gatherMarket(query, ctx).catch(failure), gatherNews(query, ctx).catch(failure)]);
    }
    if (parts.every(hasFailed)) {
      const reasons = parts.map(({ error }) => error).join(" ");
      throw new StepError("no-research", `Neither market data nor news could be fetched. ${reasons}`);
    }
    return Dossier.parse({ ...query, market: parts[0], news: parts[1] });
  },
});

export function hasFailed(part: Market | News | Failure): part is Failure {
  return "error" in part;
}

function failure(error: Error): Failure {
  return { error: error.message };
}
