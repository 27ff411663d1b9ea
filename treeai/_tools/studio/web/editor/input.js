// A text box that suggests names. What is typed in it stays until it has been written or given up.

import { el, fill } from "../replay/dom.js";

const isFunction = ({ kind }) => kind === "function";
let count = 0;

export class Input {
  element = el("div.edit-input");
  /** The text that the file has. */
  stored = "";
  #suggestions = el("ol.edit-suggestions", { role: "listbox", id: `edit-suggestions-${++count}`, hidden: "" });
  #found = { stem: "", options: [] };
  #chosen = -1;
  #asked = 0;
  #coming = null; // the suggestions that have been asked for
  #sent = null;
  #isHeld = false;
  #owner;

  /**
   * The owner has `suggest(before)`, `write(text, input, isAside)`, which resolves to whether it was written,
   * `explain(option)`, `run(task)`, which later keys wait for, `done()` for after Enter, and `leave()` for Escape.
   */
  constructor(owner, isProse = false) {
    this.#owner = owner;
    const attributes = { spellcheck: String(isProse), autocomplete: "off", "aria-controls": this.#suggestions.id };
    this.box = el("textarea", { ...attributes, rows: 1, role: "combobox", "aria-expanded": "false" });
    this.element.append(this.box, this.#suggestions);
    this.box.addEventListener("input", () => {
      this.#isHeld = false;
      this.#suggest("typed");
    });
    this.box.addEventListener("focus", () => this.box.value || this.#suggest("entered"));
    this.box.addEventListener("click", () => this.#suggest("entered"));
    this.box.addEventListener("keydown", (event) => this.#onKey(event, isProse));
    this.box.addEventListener("blur", () => {
      this.#close();
      // Going to another window is no reason to write half a word.
      if (!this.#isHeld && document.activeElement !== this.box && this.box.isConnected) this.#write(true);
    });
    this.#suggestions.addEventListener("mousedown", (event) => {
      event.preventDefault();
      const index = [...this.#suggestions.children].indexOf(event.target.closest("li"));
      if (index >= 0 && this.#accept(index)) this.finish();
    });
  }

  /** What is typed and neither written nor on its way, or null. */
  get draft() {
    return [this.stored, this.#sent].includes(this.box.value) ? null : this.box.value;
  }

  /** Whether taking the box away would take the cursor or some typing with it. */
  get isInUse() {
    return this.draft !== null || document.activeElement === this.box;
  }

  /** Take the file's text. It gives true if that has changed under a draft, which then needs Enter to be written. */
  show(text) {
    const hasDraft = this.draft !== null && this.draft !== text;
    const isOvertaken = hasDraft && text !== this.stored && this.#sent === null;
    if (!hasDraft && this.#sent === null && this.box.value !== text) this.box.value = text;
    this.#isHeld ||= isOvertaken;
    this.stored = text;
    return isOvertaken;
  }

  /** Give up the draft. */
  reset() {
    this.box.value = this.stored;
    this.#isHeld = false;
  }

  async #write(isAside = false) {
    const text = this.draft;
    if (text === null) return true;
    this.#sent = text;
    const isWritten = await this.#owner.write(text, this, isAside);
    if (this.#sent === text) this.#sent = null;
    if (isWritten && this.box.value === text) this.reset();
    this.#isHeld = !isWritten;
    return isWritten;
  }

  async finish() {
    this.#close();
    if ((await this.#write()) && document.activeElement === this.box) this.#owner.done();
  }

  #onKey(event, isProse) {
    if (event.isComposing) return;
    if (this.#coming && ["ArrowDown", "ArrowUp", "Escape"].includes(event.key)) {
      event.preventDefault(); // what these do depends on the suggestions
      this.#owner.run(async () => {
        await this.#coming;
        this.#onKey(event, isProse);
        await this.#coming;
      });
      return;
    }
    const { length } = this.#found.options;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && length)
      this.#choose(this.#chosen < 0 && step < 0 ? length - 1 : (this.#chosen + step + length) % length);
    else if ((step === 1 && !isProse) || (event.key === " " && event.ctrlKey)) this.#suggest("asked");
    else if (event.key === "Enter" && !(event.shiftKey && isProse)) {
      if (this.#chosen < 0 || this.#accept(this.#chosen)) this.finish();
    } else if (event.key === "Tab" && this.#chosen >= 0) this.#accept(this.#chosen);
    else if (event.key === "Escape" && length && this.box.value) this.#close();
    else if (event.key === "Escape") {
      this.reset();
      this.#owner.leave();
    } else return;
    event.preventDefault();
  }

  #suggest(why) {
    const coming = this.#find(why).then(() => {
      if (this.#coming === coming) this.#coming = null;
    });
    this.#coming = coming;
  }

  /** `why` is "typed", "entered" or "asked". Unless it was just typed, a whole name does not hide the others. */
  async #find(why) {
    const asked = ++this.#asked;
    const { value, selectionStart } = this.box;
    const nothing = { stem: "", options: [] };
    const ask = (before) => this.#owner.suggest(before).catch(() => nothing);
    let found = await ask(value.slice(0, selectionStart));
    if (why !== "typed" && value) {
      const all = await ask("");
      found = all.options.some(({ name }) => name === value) ? { ...all, isWhole: true } : found;
      if (why === "entered" && (!found.isWhole || found.options.some(isFunction))) found = nothing;
    }
    if (asked !== this.#asked || document.activeElement !== this.box) return;
    const isCode = found.options.some(isFunction);
    const isDone = found.options.length === 1 && found.options[0].name === found.stem;
    this.#found = isDone || (isCode && !found.stem && value !== "=" && why !== "asked") ? nothing : found;
    this.#choose(-1);
  }

  #choose(index) {
    const { options } = this.#found;
    this.#chosen = index;
    const line = ({ name, kind }, at) =>
      el(
        "li",
        { role: "option", "aria-selected": String(at === index) },
        el("span", name),
        el("i", kind.replace("_", " ")),
      );
    fill(this.#suggestions, options.map(line));
    this.#suggestions.hidden = options.length === 0;
    this.box.ariaExpanded = String(options.length > 0);
    (this.#suggestions.children[index] ?? (options.length ? this.#suggestions : null))?.scrollIntoView({
      block: "nearest",
    });
    if (options[index]) this.#owner.explain(options[index]);
  }

  /** Put an option in the text. It gives whether that makes the whole value. */
  #accept(index) {
    const { stem, options, isWhole } = this.#found;
    const { name, kind } = options[index];
    const { value, selectionStart } = this.box;
    const start = isWhole ? 0 : selectionStart - stem.length;
    const end = isWhole
      ? value.length
      : selectionStart + value.slice(selectionStart).match(/^[\p{L}\p{N}_]*/u)[0].length;
    this.box.setRangeText(kind === "function" && value[end] !== "(" ? `${name}(` : name, start, end, "end");
    this.#close();
    return this.box.value === name && !options.some(isFunction);
  }

  #close() {
    this.#asked++;
    this.#found = { stem: "", options: [] };
    this.#choose(-1);
  }
}
