export { type SampleModel, type SampleReply, startSampleModel } from "./server.js";
