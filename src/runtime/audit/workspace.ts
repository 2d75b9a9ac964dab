import { type AuditEvent, rowAfter } from "../../store/audit.js";
import { Conflict, type Database, type Statement } from "../../store/database.js";
import { insertWorkspaceRow, workspaceHead } from "../../store/seals.js";

/** Records an event that belongs to no run, in one commit with `alongside`. */
export async function auditWorkspace(
  db: Database,
  now: number,
  event: AuditEvent,
  alongside: Statement[] = [],
): Promise<void> {
  for (;;) {
    const head = await workspaceHead(db);
    try {
      return await db.commit([insertWorkspaceRow(rowAfter(head, now, event)), ...alongside]);
    } catch (error) {
      // If the chain has not moved, the conflict is the caller's own, and trying again would not mend it.
      if (!(error instanceof Conflict) || (await workspaceHead(db)).seq === head.seq) throw error;
    }
  }
}
