import { agent, azureOpenAI, ollama, openAI } from "countersign";
import { scriptedModel } from "countersign/testing";

const models = {
  openai: openAI({ model: "gpt-5.4" }),
  foundry: azureOpenAI({ endpoint: "https://NAME.services.ai.azure.com", deployment: "writer" }),
  ollama: ollama({ model: "llama3.2", timeout: "10m" }),
  compatible: openAI({ baseUrl: "http://localhost:8000/v1", model: "qwen3" }),
};

// A scripted model answers even for agents that have their own, so none of these is contacted.
const standIn = scriptedModel((request) => `Hello from the stand-in for ${request.agent}`);
for (const [name, model] of Object.entries(models)) {
  console.log((await agent({ name, instructions: "Greet.", model }).run("Hi", { model: standIn })).text);
}

// Output:
// Hello from the stand-in for openai
// Hello from the stand-in for foundry
// Hello from the stand-in for ollama
// Hello from the stand-in for compatible
