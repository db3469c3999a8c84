import { expect, test } from "vitest";
import { DETAIL, group, paste, table, text } from "../../src/report/document/document.ts";
import { printPage } from "../../src/report/document/page.ts";
import { printAll, printScreen } from "../../src/report/document/terminal.ts";

const LONG_COMMAND = `run ${"--flag ".repeat(20)}now`;
const tips = Array.from({ length: 30 }, (_, at) =>
  group(
    { title: `Tip ${at}`, rank: at, countsAs: "tip" },
    text("Do <b>this</b>."),
    paste("Run", LONG_COMMAND),
  ),
);
const figures = table("Figures", [1, 2, 3], [{ header: "Row", cell: (row) => `row ${row}` }], {
  firstRows: 2,
});
const document = {
  title: "Title",
  subtitle: "",
  sections: [
    group({ id: "answer" }, text("The answer."), false, text("For the page.", { only: "page" })),
    group({ id: "tips", title: "Tips" }, tips),
    group({ id: "figures", rank: DETAIL }, figures),
    group({ id: "empty", title: "Empty" }, table("Nothing", [], [])),
  ],
};

test("a screen keeps the lowest ranks that fit, and counts the rest", () => {
  const screen = printScreen(document, 80, (leftOut) => `${leftOut.get("tip")} more`);
  expect(screen.split("\n")).toHaveLength(38);
  expect(screen).toMatch(/^The answer\.\n\nTips\nTip 0\n.*Tip 10\n[^T]*\n19 more$/s);
  expect(screen).toContain(LONG_COMMAND);
});

test("both printers say the same, and leave out what is empty", async () => {
  const [all, page] = [printAll(document, 80), await printPage(document)];
  for (const printed of [all, page]) {
    for (const said of ["The answer.", "Tip 29", LONG_COMMAND, "row 2"]) expect(printed).toContain(said);
    expect(printed).not.toMatch(/Empty|Nothing/);
  }
  expect(all).toContain("Figures (2 of 3)");
  expect([all.includes("For the page."), page.includes("For the page.")]).toEqual([false, true]);
  expect(page).toContain("Do &lt;b&gt;this");
});
