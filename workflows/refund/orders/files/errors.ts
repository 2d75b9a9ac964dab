import { CountersignError } from "countersign";

/** Messages quote a cell only once it is known to be a number or a date: any other may hold a customer's details. */
export function unreadable(code: string, cause: string, row?: number, column?: string): CountersignError {
  const place = column === undefined ? `Row ${row}` : `Row ${row}, column "${column}"`;
  return new CountersignError(code, row === undefined ? cause : `${place}: ${cause}`);
}
