import { type DecimalMark, decimalMarksOf, splitAmount } from "../../money/parse-amount.js";
import { type DateOrder, dateOrderShownBy } from "./dates.js";
import type { Line } from "./order-lines.js";

/** What a single cell may leave open. Each is absent if the file does not show it, or shows it both ways. */
export interface Conventions {
  decimalMark?: DecimalMark;
  dateOrder?: DateOrder;
  currency?: string;
}

export async function surveyConventions(batches: AsyncIterable<Line[]>): Promise<Conventions> {
  const marks = new Set<DecimalMark | undefined>();
  const orders = new Set<DateOrder | undefined>();
  for await (const lines of batches) {
    for (const line of lines) {
      marks.add(markShownBy(line.text("total"))).add(markShownBy(line.text("refunded")));
      orders.add(dateOrderShownBy(line.text("date"))).add(dateOrderShownBy(line.text("paidAt")));
    }
  }
  return { decimalMark: theOnly(marks), dateOrder: theOnly(orders) };
}

function markShownBy(amount: string): DecimalMark | undefined {
  const written = amount ? splitAmount(amount) : undefined;
  const marks = written ? decimalMarksOf(written.figure) : [];
  return marks.length === 1 ? marks[0] : undefined;
}

function theOnly<T>(seen: Set<T | undefined>): T | undefined {
  seen.delete(undefined);
  return seen.size === 1 ? [...seen][0] : undefined;
}
