import type { VNode } from "preact";
import { Facts, Time } from "../parts/format.js";
import { type Columns, Table } from "../parts/table.js";
import { Some } from "../parts/value.js";
import type { Entry } from "./follow.js";

const ROWS_AT_ONCE = 100;
const SHOWN_ELSEWHERE = ["seq", "at", "type", "by", "run"];

const COLUMNS: Columns<Entry> = {
  Entry: ({ seq }) => seq,
  Time: ({ at }) => <Time at={at} />,
  Event: ({ type }) => <code>{type}</code>,
  By: ({ by }) => by,
  Details(entry) {
    const facts = Object.entries(entry).filter(([name]) => !SHOWN_ELSEWHERE.includes(name));
    const texts = facts.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
    return <Facts of={Object.fromEntries(texts)} />;
  },
};

export function Audit({ entries }: { entries: Entry[] }): VNode {
  return (
    <Some of={entries.toReversed()} atOnce={ROWS_AT_ONCE}>
      {(rows) => <Table label="Audit trail" columns={COLUMNS} rows={rows} keyOf={({ seq }) => seq} />}
    </Some>
  );
}
