import { DatabaseError } from "pg";
import { messageOf } from "../../workflow/errors.js";

const KEY_TOO_LONG = "54000";

const OUT_OF_REACH = "Check the server and the network. Work goes on by itself once it answers.";
const REFUSED = "Check DATABASE_URL, and that its user and database still exist.";

/** By SQLSTATE, or by its class. Any other error is the fault of one statement. */
const ADVICE: Record<string, string> = {
  "08": OUT_OF_REACH,
  "25006": "It is read-only, as a standby is. Point DATABASE_URL at the primary.",
  "28": REFUSED,
  "3D": REFUSED,
  "53": "It has run out of disk, memory or connections. Work goes on by itself once it has some.",
  "55000": "It is closed to connections. Work goes on by itself once it takes them again.",
  "57P": OUT_OF_REACH,
  "58": "Check the server's disk.",
};

/** The address is never repeated, since it may hold a password. */
export function describe(error: unknown): string {
  if (error instanceof DatabaseError && error.code === KEY_TOO_LONG)
    return `a name or key is too long for PostgreSQL, which takes about 2,000 bytes (${error.message})`;
  if (Object(error).code === "ERR_INVALID_URL")
    return "its address is not a URL, in which a password's special characters must be percent-encoded";
  if (messageOf(error).includes("client password must be"))
    return "the server asks for a password, which goes in the address or in PGPASSWORD";
  // A host with several addresses fails with one error for each.
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}

/** What is wrong and what to do, if the fault is the server's or the connection's. */
export function troubleOf(error: unknown): string | undefined {
  const advice =
    error instanceof DatabaseError
      ? Object.entries(ADVICE).find(([code]) => error.code?.startsWith(code))?.[1]
      : OUT_OF_REACH;
  return advice && `The PostgreSQL database cannot be used: ${describe(error)}. ${advice}`;
}
