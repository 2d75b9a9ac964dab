export { WORKSPACE } from "../../store/audit.js";
export { exportAudit } from "./export.js";
export { forgetOlderThan, forgetRuns } from "./forget.js";
export { sealRuns } from "./seal.js";
export type { Verification } from "./verification.js";
export { verifyDatabase, verifyExport } from "./verify.js";
export { auditWorkspace } from "./workspace.js";
