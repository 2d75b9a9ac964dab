import { agent, executor, workflow } from "countersign";
import { scriptedModel } from "countersign/testing";
import { z } from "zod";

const Verdict = z.object({ score: z.number() });
const report = executor({ id: "report", input: Verdict, run: ({ score }) => `Scored ${score} of 10` });

const writer = agent({ name: "writer", instructions: "Write a tagline." });
const judge = agent({ name: "judge", instructions: "Score the tagline.", output: Verdict });
const flow = workflow({ name: "tagline", start: writer }).edge(writer, judge).edge(judge, report).build();

const model = scriptedModel(({ agent }) => (agent === "writer" ? "Sign here." : { value: { score: 8 } }));
console.log((await flow.run("An approvals app", { model })).outputs[0]);

// Output:
// Scored 8 of 10
