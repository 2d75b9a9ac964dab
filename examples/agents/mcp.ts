import { agent, mcpTools } from "countersign";
import { scriptedModel } from "countersign/testing";

// MCP's reference server, which this repository installs for its tests.
const demo = mcpTools({
  name: "demo",
  command: "node_modules/.bin/mcp-server-everything",
  args: ["stdio"],
  only: ["echo", "get-sum"],
  safe: ["get-sum"],
});
const tutor = agent({ name: "tutor", instructions: "Do sums.", tools: [demo] });

const model = scriptedModel([{ toolCalls: [{ name: "demo_get-sum", arguments: { a: 2, b: 3 } }] }, "Five."]);
const { session } = await tutor.run("2 + 3?", { model });
console.log(session.find(({ role }) => role === "tool")?.content);

// Output:
// The sum of 2 and 3 is 5.
