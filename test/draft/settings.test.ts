import { expect, test } from "vitest";
import { parseConfig } from "../../src/cli/config.js";
import draft from "../../workflows/draft/index.js";

function refusalOf(settings) {
  try {
    parseConfig("countersign.yml", JSON.stringify({ workflows: { draft: settings } })).checkOwnSettings(draft.graph);
  } catch ({ message }) {
    return message;
  }
}

const url = "https://cms.example/in";

test.each([
  [{ webhook: { url, secret: "whsec_t0ken" } }, /webhook\.secret .*\{ env: NAME \}/],
  [{ webhook: { url, secret: { env: "whsec_t0ken" } } }, /secret\.env .*not its value/],
  [{ webhook: `${url}/t0ken` }, /draft\.webhook is not valid/],
  [{ webhook: { url: "cms.example/t0ken", secret: { env: "HOOK" } } }, /webhook\.url is not valid/],
  [{ mcp: { wiki: { command: "wiki", env: { TOKEN: "t0ken" } } } }, /env\.TOKEN .*\{ env: NAME \}/],
  [{ mcp: { wiki: { command: "wiki", env: ["TOKEN=t0ken"] } } }, /wiki\.env is not valid/],
  [{ mcp: { wiki: { url: `${url}/t0ken`, command: "wiki" } } }, /either a command/],
])("%j is refused, and its secret is not repeated", (settings, problem) => {
  expect(refusalOf(settings)).toMatch(problem);
  expect(refusalOf(settings)).not.toContain("t0ken");
});

test.each([
  [{ passMark: 180 }, "cannot be 180"],
  [{ attach: ["odt"] }, 'cannot be "odt"'],
])("%j is quoted, since no secret belongs there", (settings, problem) => {
  expect(refusalOf(settings)).toContain(problem);
});
