"use strict";
// Text from the script or the data reaches the page only through textContent and attributes.
const { steps, tables } = JSON.parse(document.getElementById("shown").textContent);
const all = (selector) => [...document.querySelectorAll(selector)];
const items = all(".step");
const TITLES = { before: "Before", other: "Other input", after: "After" };
const MARKS = { before: ["removed", "−"], after: ["added", "+"], other: ["", ""] };
let chosen = -1;

function element(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "rect", "title"].includes(tag);
  const made = isDrawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== "") made.setAttribute(name, value);
  }
  made.append(...children.filter((child) => child !== null));
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The step that made a table, or with a column's name the last one on the way to touch that column.
function makerOf(table, column, before) {
  const number = steps.findLastIndex((step, at) => at < before && step.outputs.includes(table));
  if (number < 0 || column === undefined) return number;
  const after = steps[number].samples.find((sample) => sample.table === table && sample.role === "after");
  const shown = after?.columns.find(({ name }) => name === column);
  if (shown?.marked || shown?.changed.length || !steps[number].inputs.length) return number;
  const earlier = makerOf(steps[number].inputs[0], column, number);
  return earlier < 0 ? number : earlier;
}

function link(number, hint, ...children) {
  const attributes = { "data-step": number, title: hint };
  return number < 0 || number === chosen ? element("span", {}, ...children) : element("button", attributes, ...children);
}

function sampleTable(sample) {
  const [mark, sign] = MARKS[sample.role];
  const upTo = sample.role === "after" ? chosen + 1 : chosen;
  const classes = (column, ...more) =>
    [["integer", "number"].includes(column.type) && "numeric", ...more].filter(Boolean).join(" ");
  const heads = sample.columns.map((column) =>
    element("th", { scope: "col", class: classes(column, column.marked && mark) },
      link(makerOf(sample.table, column.name, upTo), "Go to the step that made this column",
        `${column.marked ? `${sign} ` : ""}${column.name}`),
      element("small", {}, column.meaning ? `${column.type}: ${column.meaning}?` : column.type)));
  const hasCells = sample.columns.some((column) => column.cells);
  const rows = (hasCells ? sample.rows : []).map((row, at) => {
    const isMarked = sample.marked.includes(at);
    const origin = sample.origins?.[at];
    const label = `${isMarked ? `${sign} ` : ""}${row}${origin && origin !== row ? ` ← ${origin}` : ""}`;
    const cells = sample.columns.map((column) => {
      const value = column.cells[at];
      const state = column.changed.includes(at) ? "changed" : (isMarked || column.marked) && mark;
      return element("td", { class: classes(column, state, value === null && "missing") }, value ?? "NA");
    });
    return element("tr", {}, element("th", { scope: "row", class: isMarked ? mark : "" }, label), ...cells);
  });
  const head = element("thead", {}, element("tr", {}, element("th", { scope: "col" }, element("small", {}, "row")), ...heads));
  return element("table", { class: "rows" }, head, element("tbody", {}, ...rows));
}

function heatMap({ heat, role, table }) {
  const what = role === "before" ? "removed" : "new or changed";
  const cells = heat.levels.flatMap((levels, x) =>
    [...levels].flatMap((level, y) => {
      const last = (heat.starts[y + 1] ?? tables[table].rows + 1) - 1;
      const hint = `${heat.names[x]}, rows ${heat.starts[y]}–${last}: up to ${Math.round(level / 0.09)}% ${what}`;
      const box = { x: x + 0.04, y: y + 0.06, width: 0.92, height: 0.88, opacity: 0.06 + level / 13 };
      return level === "0" ? [] : [element("rect", box, element("title", {}, hint))];
    }));
  const picture = element("svg", {
    viewBox: `0 0 ${heat.levels.length} ${heat.starts.length}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `Where cells of the whole table are ${what}`,
  }, ...cells);
  return element("figure", { class: `heat ${role}` }, picture, element("figcaption", {}, `Whole table: ${what} cells`));
}

function view(sample) {
  const { name, rows, columns } = tables[sample.table];
  const maker = sample.role === "after" ? -1 : makerOf(sample.table, undefined, chosen);
  const part = sample.columns.length < columns ? `, ${sample.columns.length} shown` : "";
  const title = element("h3", {}, `${TITLES[sample.role]} `,
    link(maker, "Go to the step that made this table", name ?? (maker < 0 ? "" : `line ${steps[maker].line}’s result`)),
    element("span", { class: "soft" }, ` ${counted(rows, "row")} × ${counted(columns, "column")}${part}`));
  const table = element("div", { class: "scrolls", tabindex: 0 }, sampleTable(sample));
  return element("div", { class: "view" }, title,
    element("div", { class: "body" }, table, sample.heat ? heatMap(sample) : null));
}

// Scrolls only the pane, where scrollIntoView would move the whole page too.
function reveal(target, pane) {
  const inner = target.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  const away = (start, end, low, high) => (start < low || end > high ? start - low - (high - low) / 3 : 0);
  pane.scrollBy(away(inner.left, inner.right, outer.left, outer.right), away(inner.top, inner.bottom, outer.top, outer.bottom));
}

function choose(number) {
  if (!steps[number]) return;
  chosen = number;
  all(".chosen").forEach((part) => part.classList.remove("chosen"));
  const lines = steps[number].lines.map((id) => document.getElementById(id)).filter(Boolean);
  const node = document.querySelector(`.node[data-step="${number}"]`);
  for (const part of [items[number], node, ...lines, ...all(`.edge[data-ends~="${number}"]`)]) part.classList.add("chosen");
  items.forEach((item, at) => {
    item.tabIndex = at === number ? 0 : -1;
    item.setAttribute("aria-pressed", at === number);
  });
  const views = steps[number].samples.map(view);
  document.getElementById("views").replaceChildren(...(views.length ? views : ["No rows were kept for this step."]));
  for (const table of all("#views .scrolls")) {
    const touched = table.querySelector("thead .added, thead .removed, .changed");
    if (touched) reveal(touched, table);
  }
  reveal(items[number], document.getElementById("steps"));
  reveal(node, document.querySelector(".graph"));
  if (lines.length) reveal(lines[0], document.getElementById("code"));
}

// A line that holds several steps goes through them, one for each click.
const stepsAt = (id) => steps.flatMap((step, number) => (step.lines.includes(id) ? [number] : []));
steps.forEach((step, number) => step.lines.forEach((id) => document.getElementById(id)?.setAttribute("data-step", number)));

document.addEventListener("click", ({ target }) => {
  const section = target.closest("button[data-line]");
  const part = target.closest("[data-step]");
  if (section) {
    const lines = all(".line");
    const start = document.getElementById(section.dataset.line);
    const first = lines.slice(lines.indexOf(start)).find((line) => line.dataset.step);
    if (first) choose(stepsAt(first.id)[0]);
    reveal(start, document.getElementById("code"));
  } else if (part?.matches(".line")) {
    const here = stepsAt(part.id);
    choose(here[(here.indexOf(chosen) + 1) % here.length]);
  } else if (part) {
    choose(Number(part.dataset.step));
    if (!part.isConnected) items[chosen].focus({ preventScroll: true });
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#code, #tables, .scrolls")) return;
  const next = { ArrowDown: chosen + 1, j: chosen + 1, ArrowUp: chosen - 1, k: chosen - 1, Home: 0, End: steps.length - 1 };
  if (!(event.key in next) || !steps.length) return;
  event.preventDefault();
  choose(next[event.key]);
  items[chosen].focus({ preventScroll: true });
});

choose(Number(document.querySelector(".findings button")?.dataset.step ?? 0));
