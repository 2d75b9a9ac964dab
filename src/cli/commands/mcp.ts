import { finished } from "node:stream/promises";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { apiClient } from "../../http/client.js";
import { mcpServer } from "../../http/mcp/tools.js";
import { systemClock } from "../../runtime/clock.js";
import { readArguments } from "../arguments.js";
import { PACKAGE } from "../package.js";
import { serverAddress } from "../server-address.js";
import type { Command } from "../shell.js";

/** Long enough for a restart, and short enough that the client is still waiting. */
const PATIENCE = 10_000;

export const mcp: Command = async (args, { env, stdin, stdout }) => {
  readArguments(args, {});
  const server = mcpServer(
    apiClient({ ...serverAddress(env), clock: systemClock, patience: PATIENCE }),
    PACKAGE.version,
  );
  await server.connect(new StdioServerTransport(stdin, stdout));
  await finished(stdin);
  await server.close();
  return 0;
};
