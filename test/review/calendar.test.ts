import { expect, test } from "vitest";
import { endOfDay, nextWorkingTime } from "../../src/review/calendar.js";

const iso = (time) => new Date(time).toISOString().slice(0, 16);

test.each([
  ["2030-01-11T23:30", {}, "2030-01-11T23:30"],
  ["2030-01-11T23:30", { timeZone: "Europe/Berlin" }, "2030-01-14T08:00"],
  ["2030-03-30T12:00", { timeZone: "Europe/Berlin" }, "2030-04-01T07:00"],
  ["2030-01-12T12:07", { timeZone: "Asia/Kathmandu" }, "2030-01-14T03:15"],
  ["2030-01-11T12:00", { timeZone: "Asia/Jerusalem", workingDays: ["sun", "mon"] }, "2030-01-13T07:00"],
])("from %s UTC with %j, the next working time is %s", (from, calendar, expected) => {
  expect(iso(nextWorkingTime(Date.parse(`${from}Z`), calendar))).toBe(expected);
});

test("a day ends at local midnight", () => {
  const ends = ["UTC", "Pacific/Kiritimati", "America/Los_Angeles"].map((timeZone) =>
    iso(endOfDay("2030-01-31", { timeZone })),
  );
  expect(ends).toEqual(["2030-02-01T00:00", "2030-01-31T10:00", "2030-02-01T08:00"]);
});
