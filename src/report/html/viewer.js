// Opens the grid's cells. Every text enters the page as a text node, never as markup.

const data = JSON.parse(document.getElementById("cells").textContent);
const pieces = document.getElementById("pieces").children;
const dialog = document.querySelector("dialog");
const picker = dialog.querySelector("select");
const body = document.getElementById("cell-body");

const ROLES = { s: "system", u: "user", a: "assistant", t: "tool result", d: "tool definitions" };
const OUTCOMES = {
  p: { kind: "pass", label: "✓ Passed" },
  f: { kind: "fail", label: "✗ Failed" },
  o: { kind: "overflow", label: "⊘ Overflowed" },
};
const DIFF_LINES = { "+": "added", "-": "removed" };

const textOf = (id) => data.texts[id].map((piece) => pieces[piece].textContent).join("");

function element(tag, className, children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of [children].flat(Number.POSITIVE_INFINITY)) if (child) node.append(child);
  return node;
}

/** A long text scrolls by itself, so it takes keyboard focus. */
function box(label, children) {
  const node = element("div", "box", children);
  node.tabIndex = 0;
  node.setAttribute("role", "group");
  node.setAttribute("aria-label", label);
  return node;
}

function textPart(heading, id, whenEmpty, format = (text) => text) {
  if (id === undefined) return [];
  const text = textOf(id);
  const shown = text.trim()
    ? box(heading, element("pre", "", format(text)))
    : element("p", "muted", whenEmpty);
  return [element("h4", "", heading), shown];
}

const diffLines = (diff) => diff.split(/(?<=\n)/).map((line) => element("span", DIFF_LINES[line[0]], line));

function messagesOf({ roles, texts, repeated, shadedMessages, shadedCharacters }, shading) {
  return texts.map((id, index) => {
    const text = textOf(id);
    const end = index < shadedMessages ? text.length : index === shadedMessages ? shadedCharacters : 0;
    const prefix = end > 0 && element("mark", shading, text.slice(0, end));
    const opens = index > 0 && index === repeated;
    const label = element(
      "p",
      opens ? "label new" : "label",
      `${ROLES[roles[index]]}${opens ? " (new from here)" : ""}`,
    );
    return [label, element("pre", "", [prefix, text.slice(end)])];
  });
}

function callPart({ title, note, shading, sent, reply, replyTitle, results = [] }) {
  const key =
    shading &&
    element(
      "span",
      `key ${shading}`,
      shading === "cached" ? "Read from the cache" : "Repeated, but not cached",
    );
  return [
    element("h4", "", [title, key]),
    element("p", "muted", note),
    sent && box(title, messagesOf(sent, shading)),
    textPart(replyTitle, reply, "The reply was empty."),
    results.map(({ name, text }) => textPart(`Result of ${name}`, text, "It gave nothing.")),
  ];
}

function showTrial({ outcomes, details }, trial) {
  const { kind, label } = OUTCOMES[outcomes[trial]];
  const detail = details[trial];
  const reason = detail?.reason !== undefined && `: ${textOf(detail.reason)}`;
  const parts = detail
    ? [
        detail.noCheck && element("p", "muted", detail.noCheck),
        textPart("Task", detail.task, "The task is empty."),
        detail.calls.map(callPart),
        textPart("Diff", detail.diff, "No file changed.", diffLines),
        textPart("Check output", detail.output, "The check printed nothing."),
        !data.content && element("p", "muted", "Prompts and code are left out of this page."),
      ]
    : element("p", "muted", "Details were left out to keep this file small. The run's journal has them.");
  body.replaceChildren(element("div", "", [element("p", "", [element("b", kind, label), reason]), parts]));
  body.scrollTop = 0;
  for (const label of body.querySelectorAll(".new")) label.parentElement.scrollTop = label.offsetTop;
}

function openCell(cell) {
  const options = data.trials.map((number, trial) => {
    const remark = cell.details[trial] ? "" : " (no details)";
    const option = element("option", "", `Trial ${number}: ${OUTCOMES[cell.outcomes[trial]].label}${remark}`);
    option.value = trial;
    return option;
  });
  const kept = Object.keys(cell.details).map(Number);
  const first = kept.find((trial) => cell.outcomes[trial] !== "p") ?? kept[0] ?? 0;
  document.getElementById("cell-title").textContent = cell.title;
  picker.replaceChildren(element("optgroup", "", options));
  picker.firstChild.label = "Trials";
  picker.value = first;
  picker.hidden = options.length === 1;
  picker.onchange = () => showTrial(cell, Number(picker.value));
  if (!dialog.open) dialog.showModal();
  showTrial(cell, first);
  body.focus();
}

for (const grid of document.querySelectorAll(".grid table")) {
  const buttons = [...grid.querySelectorAll("button")];
  const columns = grid.rows[0].cells.length - 1;
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  for (const [index, button] of buttons.entries()) {
    button.addEventListener("click", () => openCell(data.cells[button.dataset.cell]));
    button.addEventListener("keydown", (event) => {
      const next = !event.altKey && !event.metaKey && buttons[index + moves[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
  }
}

// A drag that starts in the text and ends outside is a click on the dialog too, so both ends must be on the backdrop.
let isPressedOutside = false;
dialog.addEventListener("pointerdown", (event) => {
  isPressedOutside = event.target === dialog;
});
dialog.addEventListener("click", (event) => {
  if (isPressedOutside && event.target === dialog) dialog.close();
});

// Paging scrolls the step even while its header has the focus.
dialog.querySelector("button").addEventListener("keydown", ({ key }) => {
  if (key.startsWith("Page")) body.focus();
});
