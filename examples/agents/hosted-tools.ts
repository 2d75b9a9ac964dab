import { agent, codeInterpreter, fileSearch, hostedMcp, webSearch } from "countersign";
import { scriptedModel } from "countersign/testing";

const researcher = agent({
  name: "researcher",
  instructions: "Research the question and cite your sources.",
  tools: [
    webSearch({ domains: ["example.com"] }),
    codeInterpreter(),
    fileSearch({ vectorStoreIds: ["vs_reports"] }),
    hostedMcp({ name: "wiki", url: "https://wiki.example.com/mcp", safe: ["search"] }),
  ],
});

const model = scriptedModel([
  { toolCalls: [{ server: "wiki", name: "save_page", arguments: { title: "Prices" } }] },
  { text: "Prices rose.", sources: [{ title: "Price index", url: "https://example.com/prices" }] },
]);
const { text, sources } = await researcher.run("What did prices do?", {
  model,
  approve({ view }) {
    console.log(view.title);
    return { reject: "Leave the wiki as it is." };
  },
});
console.log(`${text} (${sources.map(({ url }) => url)})`);

// Output:
// researcher wants to call save_page on wiki
// Prices rose. (https://example.com/prices)
