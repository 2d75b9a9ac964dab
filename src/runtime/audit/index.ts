export { WORKSPACE } from "../../store/audit.js";
export { forgetOlderThan, forgetRuns } from "./forget.js";
export { sealRuns } from "./seal.js";
export { auditWorkspace } from "./workspace.js";
