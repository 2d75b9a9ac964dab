import { expect, test } from "vitest";
import { bolt, standIn } from "./harness.js";

test("envelopes are spread over an app's open sockets", async () => {
  const { slack, ana } = await standIn();
  const takers = [];
  for (const name of ["first", "second"]) {
    const app = await bolt(slack);
    app.command("/draft", ({ ack }) => ack().then(() => takers.push(name)));
  }
  await Promise.all([1, 2, 3, 4].map(() => ana.command("C0GENERAL", "/draft our launch")));
  expect(takers.toSorted()).toEqual(["first", "first", "second", "second"]);
});
