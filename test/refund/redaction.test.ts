import { expect, test } from "vitest";
import { redact } from "../../workflows/refund/redaction/index.js";

test("finds an IBAN", () => {
  expect(redact("de89 3704 0044 0532 0130 00 a@b.example ::1 4242424242424242")).toBe("[iban] [email] [ip] [card]");
});
