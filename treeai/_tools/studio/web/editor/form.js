// The form panel: the selected row's fields, what can be added to it, and help for whatever is in focus.

import { button, el, fill } from "../replay/dom.js";
import { arrange, problemLines, prose, withThoseInUse } from "./elements.js";
import { fieldFor } from "./fields.js";

const MOST_OPEN = 11; // in a larger group, a field without a value is only a button until it is asked for

const LONGEST_NAME = 40; // a longer title is a description, which has its own field
const HINT =
  "Enter writes a field, and Escape gives it up. A value that starts with `=` is worked out as the game runs.";

const idOf = (data) => `${data.is_beside ? "beside" : "own"} ${data.key}`;

export class FormPanel {
  #heading = el("div.edit-heading");
  #groups = [group(), group()];
  #help = el("div.edit-help");
  #slots = el("div.edit-chips");
  #body = el("div.edit-form-body", this.#heading, this.#groups[0].element, this.#slots, this.#groups[1].element);
  element = el("div.edit-panel.edit-form", { role: "form", "aria-label": "Form" }, this.#body, this.#help);
  #lines = new Map();
  #asked = new Set();
  #visit = null;
  #gone = el("p.edit-help.edit-gone", { hidden: "" });
  #shown = null; // the last form that was drawn, which stays if its row goes
  #toOutline;

  /** `add(slot)` adds a row, and `toOutline()` gives the focus back to the outline. */
  constructor(session, add, toOutline) {
    Object.assign(this, { session, add });
    this.#toOutline = toOutline;
    this.element.append(this.#gone);
    session.addEventListener("form", () => this.#draw());
    this.element.addEventListener("click", ({ target }) => {
      const { field, slot } = target.closest("button")?.dataset ?? {};
      if (field) this.reveal(field);
      if (slot) this.#addTo(this.#shown.slots[slot]);
    });
    for (const name of ["focusin", "mouseover"]) {
      this.element.addEventListener(name, ({ target }) => {
        const { field, slot } = target.closest("[data-field], [data-slot]")?.dataset ?? {};
        const data = session.form?.slots[slot] ?? session.form?.fields.find((one) => idOf(one) === field);
        if (data) this.explain(`${data.key}: ${data.type}${data.default && `. By default ${data.default}`}`, data.help);
      });
    }
  }

  get hasDraft() {
    return this.#drafts().length > 0;
  }

  /** Go back to the outline. A field that stayed only because it was in use goes. */
  leave() {
    this.#toOutline();
    this.#draw();
  }

  #addTo({ key, is_beside }) {
    const { session } = this;
    const visit = this.#visit;
    session.run(() => {
      const slot = session.form?.slots.find((one) => one.key === key && one.is_beside === is_beside);
      if (!slot || visit !== session.visit) throw new Error(session.whyGone(this.#shown.noun));
      return this.add(slot);
    });
  }

  explain(summary, help) {
    fill(this.#help, summary && el("b", summary), help && el("p", prose(help)));
  }

  /** Show a field, and put the cursor in it. */
  reveal(id) {
    this.#asked.add(id);
    this.#draw();
    this.#lines.get(id)?.field.focus();
  }

  /** Put the cursor in the field that has the row's name. It gives whether there is one. */
  focusName() {
    const { fields, path } = this.session.form;
    const isName = ({ key, path: own }) => ["name", "id"].includes(key) && own.length === path.length + 1;
    const data = path.length === 1 ? fields[0] : fields.find(isName);
    if (data) this.reveal(idOf(data));
    return Boolean(data);
  }

  /** Put the cursor in the first field that still needs a value, or with `orAny` in the first of all. */
  focusNeeded(orAny = false, except = null) {
    const fields = [...this.#lines.values()].map(({ field }) => field).filter((field) => field !== except);
    const isNeeded = ({ data }) => !data.is_written && (data.is_required || data.is_alternative);
    const field = fields.find(isNeeded) ?? (orAny ? fields[0] : null);
    field?.focus();
    return Boolean(field);
  }

  focusFirst() {
    if (!this.focusNeeded(true)) this.element.querySelector("button.edit-chip")?.focus();
  }

  /** After Enter in a field: stay at an error, go to what is still needed, or else go back to the outline. */
  moveOn(field) {
    if (!field.hasError && !(field.data.is_written && this.focusNeeded(false, field))) this.leave();
  }

  #drafts(lines = this.#lines.values()) {
    return [...lines].flatMap(({ field }) => field.inputs).filter((input) => input.draft);
  }

  #draw() {
    const { form, visit } = this.session;
    const inputs = this.#drafts();
    const hadFocus = this.element.contains(document.activeElement);
    if (visit !== this.#visit) {
      this.#visit = visit;
      this.#lines = new Map();
      this.#asked.clear();
      this.#shown = null;
      this.#body.scrollTop = 0;
      this.explain("", HINT);
    }
    this.#shown = form ?? this.#shown;
    this.element.hidden = !this.#shown;
    this.element.classList.toggle("is-gone", !form);
    this.#gone.hidden = Boolean(form);
    this.#help.hidden = !form; // the notice takes its room, so that no field moves
    if (!form && this.#shown) {
      this.#gone.textContent = `${this.session.whyGone(this.#shown.noun)}.`;
      return;
    }
    const old = this.#lines;
    this.#lines = new Map();
    const wanted = this.#groups.map((one, index) => this.#group(one, form?.fields ?? [], index === 1, old));
    const kept = this.#drafts();
    for (const input of inputs.filter((one) => !kept.includes(one))) {
      this.session.say(`What you typed for "${input.box.ariaLabel}" was not written`, "error", input.draft);
      input.reset();
    }
    for (const [index, { list }] of this.#groups.entries()) arrange(list, wanted[index]);
    if (form) this.#drawAround(form);
    if (hadFocus && !this.element.contains(document.activeElement)) this.#toOutline();
  }

  #drawAround(form) {
    const name = form.title.length <= LONGEST_NAME ? form.title : "";
    const what = form.kind ? form.noun : name && form.tag;
    fill(
      this.#heading,
      el("h3", form.kind || name || form.tag || form.noun, what && el("i", ` ${what}`)),
      form.help && el("p.note", prose(form.help)),
      problemLines(form.problems),
    );
    this.#groups[0].title.hidden = true;
    this.#groups[1].title.textContent = form.role === "node" ? "Modifiers" : "Also";
    const chip = (slot, index) => button(".edit-chip.is-slot", { "data-slot": index }, `+ ${slot.name}`);
    fill(this.#slots, form.slots.length > 0 && el("h2", "Add to the outline"), form.slots.map(chip));
  }

  /** Draw a group's buttons, and give the lines of its open fields. */
  #group({ element, chips }, all, isBeside, old) {
    const fields = all.filter((data) => data.is_beside === isBeside);
    const isOpen = (data) =>
      fields.length <= MOST_OPEN ||
      data.is_written ||
      data.is_required ||
      data.is_alternative ||
      this.#asked.has(idOf(data)) ||
      old.has(idOf(data));
    const closed = fields.filter((data) => !isOpen(data));
    fill(
      chips,
      closed.map((data) => button(".edit-chip", { "data-field": idOf(data) }, `+ ${data.key}`)),
    );
    const lines = fields.filter(isOpen).map((data) => {
      const id = idOf(data);
      const line = old.get(id) ?? {
        id,
        label: el("label", data.key),
        element: el("div.edit-field", { "data-field": id }),
      };
      line.field = fieldFor(data, this, line.field);
      line.label.onclick = () => line.field.focus();
      line.element.classList.toggle("is-wide", Boolean(data.entries?.length));
      arrange(line.element, [line.label, line.field.element]);
      return line;
    });
    const earlier = [...old.values()].filter(({ field }) => field.data.is_beside === isBeside);
    const shown = withThoseInUse(lines, earlier, ({ field }) => field.isInUse);
    for (const line of shown) this.#lines.set(line.id, line);
    element.hidden = fields.length + shown.length === 0;
    return shown.map((line) => line.element);
  }
}

function group() {
  const parts = { title: el("h2"), list: el("div.edit-fields"), chips: el("div.edit-chips") };
  return { ...parts, element: el("div.edit-group", parts.title, parts.list, parts.chips) };
}
