export { startSampleModel } from "./server.js";
