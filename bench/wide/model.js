import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";

export const TOKEN = "word ";

function* chunks(count) {
  const chunk = (choice) => `data: ${JSON.stringify({ id: "1", model: "talker", choices: [choice] })}\n\n`;
  for (let sent = 0; sent < count; sent += 100) yield chunk({ delta: { content: TOKEN } }).repeat(100);
  yield `${chunk({ delta: {}, finish_reason: "stop" })}data: [DONE]\n\n`;
}

/** A model that streams the N tokens of "Say N words", by the hundred, as fast as they are read. */
export async function startTalker() {
  const server = createServer(async (request, response) => {
    const [, count = 100] = /Say (\d+) words/.exec(await text(request)) ?? [];
    Readable.from(chunks(Number(count))).pipe(response.writeHead(200, { "content-type": "text/event-stream" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    apiKey: "talker",
    close: () => server.close().closeAllConnections(),
  };
}
