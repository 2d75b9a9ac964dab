import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { CountersignError, messageOf } from "../workflow/errors.js";

export interface Address {
  host: string;
  /** 0 takes any free port. */
  port: number;
}

export interface HttpServer {
  /** Where it really listens. */
  url: string;
  close(): Promise<void>;
}

/** Longer than a load balancer's usual 60 s, so that it is never we who close a connection as it is being reused. */
const KEEP_ALIVE = 75_000;

export async function serve({ host, port }: Address, listener: RequestListener): Promise<HttpServer> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE }, listener).listen(port, host);
  await once(server, "listening").catch((cause: NodeJS.ErrnoException) => {
    const message =
      cause.code === "EADDRINUSE"
        ? `Port ${port} is already in use. Stop what is using it, or set PORT to another.`
        : `Countersign cannot listen on ${host}, port ${port} (${messageOf(cause)}). Check HOST and PORT.`;
    throw new CountersignError("cannot-listen", message, { cause });
  });
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    close: () => closeNow(server),
  };
}

/** Stops listening and cuts every connection, where `close` alone would wait for them. */
export async function closeNow(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}
