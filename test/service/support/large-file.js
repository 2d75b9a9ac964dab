import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { SlackFiles } from "../../../dist/src/slack/files.js";
import { Spool } from "../../../dist/src/slack/subcommands/spool.js";

// Run by limits.test.ts under a memory cap. The stand-in keeps its files in memory, so this has a file host of its own.

const CHUNK = Buffer.alloc(100_000, "a");
function* bytes(count) {
  for (let left = count; left > 0; left -= CHUNK.length) yield CHUNK.subarray(0, left);
}
const host = createServer(({ url }, response) => Readable.from(bytes(Number(url.slice(1)))).pipe(response));
await once(host.listen(0, "127.0.0.1"), "listening");
const apiUrl = `http://127.0.0.1:${host.address().port}`;
const files = new SlackFiles(undefined, { botToken: "xoxb-test", apiUrl });

async function bytesReadBack(size) {
  const spool = await Spool.of(files.download({ url: `${apiUrl}/${size}` }, new AbortController().signal));
  let read = 0;
  for await (const chunk of spool.open()) read += chunk.length;
  await spool.close();
  return read;
}

const endings = [];
for (const size of [50_000_000, 500_000_000, 500_000_001])
  endings.push(await bytesReadBack(size).catch((error) => error.message));
host.close().closeAllConnections();
console.log(JSON.stringify({ endings, residentMegabytes: process.resourceUsage().maxRSS / 1024 }));
