import fc from "fast-check";
import { expect, test } from "vitest";
import { plainText } from "../../../src/slack/text/incoming.js";
import { seeded } from "./reading.js";

test.each([
  ["<@U1> and <@U2|ana>", "@U1 and @ana"],
  ["<#C1|news> <#C2> <#C3|>", "#news #C2 #C3"],
  ["<!here> <!channel|@channel>", "@here @channel"],
  ["<!subteam^S1|@legal> <!subteam^S2>", "@legal @S2"],
  ["<!date^1^{date}|1 January>", "1 January"],
  ["<https://a.example/?x=1&amp;y=2>", "https://a.example/?x=1&y=2"],
  ["<http://a.example|a.example>", "a.example"],
  ["<https://evil.example|https://good.example>", "https://good.example (https://evil.example)"],
  ["<mailto:a@b.example|a@b.example> <mailto:a@b.example|Ana>", "a@b.example Ana (mailto:a@b.example)"],
  ["&lt;@U1&gt; &amp;lt; &quot;", "<@U1> &lt; &quot;"],
  ["a <b> c", "a <b> c"],
])("%s means %s", (slackText, expected) => {
  expect(plainText(slackText)).toBe(expected);
});

test("whatever was typed comes back from Slack's escaping", () => {
  const unit = fc.constantFrom("<", ">", "&", "amp;", "lt;", "@U1", "!here", "|", "https://a.example", " ");
  fc.assert(
    fc.property(fc.string({ unit }), (typed) => {
      expect(plainText(typed.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"))).toBe(typed);
    }),
    seeded,
  );
});
