import { launch } from "./launch.js";

const args = process.argv.slice(2);
const [, without] = args.includes("--without") ? args.splice(args.indexOf("--without"), 2) : [];
process.exitCode = (await launch(args, { without })).status;
