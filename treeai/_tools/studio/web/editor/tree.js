// The outline panel: the rows of the open asset, to select, fold and drag.

import { el } from "../replay/dom.js";
import { outline } from "../replay/outline.js";
import { arrange, problemLines } from "./elements.js";
import { isInList, isWithin, wordsOf } from "./rows.js";

const SIGNS = { state: "○", transition: "→" };
const EDGE = 0.3; // of a row's height: a drop this near its top or bottom goes beside it

export class TreePanel {
  element = el("div.edit-tree", { tabindex: 0, role: "tree", "aria-label": "Outline" });
  #session;
  #lines = new Map();
  #byLook = new Map();
  #dragged = null;
  #marked = null;

  constructor(session, move) {
    this.#session = session;
    session.addEventListener("rows", () => this.#draw());
    session.addEventListener("selection", () => this.#select());
    this.element.addEventListener("click", ({ target }) => {
      const row = this.#rowOf(target);
      this.focus();
      if (row && target.closest("[data-fold]")) this.fold(row, session.folded.has(row.id));
      else if (row) session.run(() => session.select(row));
    });
    this.element.addEventListener("dragstart", (event) => {
      this.#dragged = this.#rowOf(event.target);
      event.dataTransfer.effectAllowed = "move";
      event.dataTransfer.setData("application/x-treeai-row", "");
    });
    for (const name of ["dragenter", "dragover"]) {
      this.element.addEventListener(name, (event) => {
        const drop = this.#dropAt(event);
        this.#mark(drop);
        if (drop) event.preventDefault();
      });
    }
    this.element.addEventListener("dragleave", () => this.#mark(null));
    this.element.addEventListener("dragend", () => {
      this.#mark(null);
      this.#dragged = null;
    });
    this.element.addEventListener("drop", (event) => {
      event.preventDefault();
      const drop = this.#dropAt(event);
      this.focus();
      if (drop) move(this.#dragged, drop.row, drop.where);
    });
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  /** The rows that are not folded away. */
  get shown() {
    return this.#session.rows.filter(({ key }) => this.#lines.has(key));
  }

  fold(row, open) {
    const session = this.#session;
    if (open) session.folded.delete(row.id);
    else session.folded.add(row.id);
    this.#draw();
    if (!open && isWithin(session.row, row)) session.run(() => session.select(row));
    this.#select(false);
  }

  /** A line is made only for a row that is new or looks otherwise, since an edit changes few. */
  #draw() {
    const { rows, folded } = this.#session;
    const spare = this.#byLook;
    this.#byLook = new Map();
    this.#lines = new Map();
    for (const row of rows) {
      if (row.parent && (!this.#lines.has(row.parent.key) || folded.has(row.parent.id))) continue;
      const isOpen = !folded.has(row.id);
      const look = JSON.stringify([
        row.id,
        row.depth,
        row.children.length > 0,
        isOpen,
        row.tag,
        wordsOf(row),
        worstOf(row),
      ]);
      const line = spare.get(look) ?? lineOf(row, isOpen);
      if (line.dataset.id !== row.key) line.dataset.id = row.key;
      this.#lines.set(row.key, line);
      this.#byLook.set(look, line);
    }
    arrange(this.element, [...this.#lines.values()]);
  }

  #select(scroll = true) {
    for (const line of this.element.querySelectorAll("[aria-current]")) {
      line.removeAttribute("aria-current");
      line.removeAttribute("id");
    }
    const line = this.#lines.get(this.#session.row?.key);
    if (!line) return;
    line.ariaCurrent = "true";
    line.id = "edit-selected";
    this.element.setAttribute("aria-activedescendant", line.id);
    if (scroll) line.scrollIntoView({ block: "nearest" });
  }

  #rowOf(target) {
    const key = target.closest?.(".row")?.dataset.id;
    return this.#session.rows.find((row) => row.key === key);
  }

  /** Where the dragged row would go from this point, if it can go there. */
  #dropAt({ target, clientY }) {
    const dragged = this.#session.rows.find(({ id }) => id === this.#dragged?.id);
    const row = this.#rowOf(target);
    if (!row || !dragged || isWithin(row, dragged)) return null;
    const { top, height } = this.#lines.get(row.key).getBoundingClientRect();
    const share = (clientY - top) / height;
    const goesBeside = isInList(row) && row.noun === dragged.noun;
    const goesIn = row.accepts.includes(dragged.noun) || (dragged.is_beside && row.noun === dragged.noun);
    const isOpen = row.children.length > 0 && this.#lines.has(row.children[0].key);
    if (goesIn && !(goesBeside && (share < EDGE || (share > 1 - EDGE && !isOpen)))) return { row, where: "into" };
    return goesBeside ? { row, where: share < 0.5 ? "before" : "after" } : null;
  }

  #mark(drop) {
    this.#marked?.removeAttribute("data-drop");
    this.#marked = drop && this.#lines.get(drop.row.key);
    this.#marked?.setAttribute("data-drop", drop.where);
  }
}

function worstOf({ problems }) {
  const worst = problems.find(({ severity }) => severity === "error") ?? problems[0];
  return worst && { severity: worst.severity, message: worst.message };
}

/** One row, in the look of the debugger's outline. */
function lineOf(row, isOpen) {
  const worst = worstOf(row);
  const name = row.title || row.kind;
  const sign = SIGNS[row.noun] ?? (row.noun === "node" && row.children.length ? "▪" : "·");
  const look = {
    key: "",
    kind: "edit-row",
    status: worst?.severity ?? "written",
    sign: worst ? "!" : sign,
    open: isOpen,
    children: row.children.length ? () => [] : [],
    detail: () => worst && problemLines([worst]),
    label: () => [
      row.tag && !(row.noun in SIGNS && (name || row.details)) && el("i", `${row.tag} `),
      name && el("b", name),
      row.title && row.kind && ` ${row.kind}`,
      row.details && el(name ? "span.parameters" : "span", ` ${row.details}`),
      row.modifiers.map((text) => [" ", el("span.modifier", text)]),
    ],
  };
  const line = outline(look, { folds: new Map() }).firstChild;
  Object.assign(line, { draggable: row.depth > 0, role: "treeitem", ariaLevel: row.depth + 1 });
  line.style.setProperty("--depth", row.depth);
  for (const button of line.querySelectorAll("button")) button.tabIndex = -1;
  return line;
}
