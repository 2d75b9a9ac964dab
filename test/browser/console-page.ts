import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Ways to use the console that is open in a page. */
export function consoleIn(page) {
  const details = page.getByRole("region", { name: /details$/ });
  return {
    page,
    details,
    dialog: page.getByRole("dialog"),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    open: (name) => page.getByRole("link", { name }).first().click(),
    press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    pick: (name) => page.getByRole("listbox").getByRole("option", { name }).click(),
    node: (id, status) => page.locator(`[data-node="${id}"][data-status="${status}"]`).waitFor(),
    edgesTaken: () =>
      page.locator("[data-taken=true]").evaluateAll((edges) => edges.map(({ dataset }) => dataset.edge)),
    /** Checks the view with axe, light and wide and then dark and narrow, and leaves screenshots in test-results/. */
    async inspect(name) {
      const wide = page.viewportSize();
      await page.evaluate(AXE);
      for (const [colorScheme, size] of [
        ["dark", { width: 390, height: 844 }],
        ["light", wide],
      ]) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize(size);
        const { violations } = await page.evaluate("axe.run()");
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        expect(serious.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].html}`)).toEqual([]);
        expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
        await page.screenshot({ path: `test-results/console-${name}-${colorScheme}.png` });
      }
    },
  };
}
