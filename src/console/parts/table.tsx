import type { ComponentChildren, VNode } from "preact";

export type Columns<Row> = Record<string, (row: Row) => ComponentChildren>;

/** On a narrow screen each row becomes a block, in which each cell carries its column's name. */
export function Table<Row>(props: {
  label: string;
  columns: Columns<Row>;
  rows: Row[];
  keyOf(row: Row): unknown;
}): VNode {
  const columns = Object.entries(props.columns);
  return (
    <table aria-label={props.label}>
      <thead>
        <tr>
          {columns.map(([name]) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.rows.map((row) => (
          <tr key={props.keyOf(row)}>
            {columns.map(([name, cell]) => (
              <td data-column={name}>{cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
