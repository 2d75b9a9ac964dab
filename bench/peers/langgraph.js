import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { draftText } from "../work.js";

const State = Annotation.Root({ cycle: Annotation, text: Annotation, answer: Annotation, published: Annotation });

export function open(path, { durability }) {
  const checkpointer = SqliteSaver.fromConnString(path);
  checkpointer.db.pragma("synchronous = FULL");
  const graph = new StateGraph(State)
    .addNode("write", ({ cycle, answer }) => ({ text: draftText(cycle, answer?.feedback) }))
    // The caller reads the draft from the state, so the interrupt need not store it again.
    .addNode("review", () => ({ answer: interrupt("review") }))
    .addNode("publish", ({ text }) => ({ published: text }))
    .addEdge(START, "write")
    .addEdge("write", "review")
    .addConditionalEdges("review", ({ answer }) => (answer.decision === "approve" ? "publish" : "write"))
    .addEdge("publish", END)
    .compile({ checkpointer });

  async function invoke(id, input) {
    const state = await graph.invoke(input, { configurable: { thread_id: id }, durability });
    return state.__interrupt__ ? { id, draft: state.text } : { published: state.published };
  }
  return {
    start: (cycle) => invoke(String(cycle).padStart(9, "0"), { cycle }),
    answer: ({ id }, answer) => invoke(id, new Command({ resume: answer })),
    close: () => checkpointer.db.close(),
  };
}
