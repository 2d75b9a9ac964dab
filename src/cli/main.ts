#!/usr/bin/env node
import { runCli } from "./cli.js";

const { argv, env, stdout, stderr } = process;

// A reader that has seen enough, such as `head`, closes the pipe. The command's work goes on without it.
for (const stream of [stdout, stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const exitCode = await runCli(argv.slice(2), {
  cwd: process.cwd(),
  env,
  stdout,
  stderr,
  get stdin() {
    return process.stdin;
  },
});

// A workflow may still hold a timer or a connection, so the process is ended, once its output has been taken.
await Promise.all([stdout, stderr].map((stream) => new Promise((resolve) => stream.write("", resolve))));
process.exit(exitCode);
