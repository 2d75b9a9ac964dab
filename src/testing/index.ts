export { type FakeClock, fakeClock } from "./fake-clock.js";
export { type ScriptedModel, type ScriptedReply, scriptedModel } from "./scripted-model.js";
export { testWorkflow, type WorkflowTest } from "./test-workflow.js";
