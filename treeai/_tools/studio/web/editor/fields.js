// The fields of a form. Each lasts as long as its row is selected, so that the cursor and a draft outlive a refresh.

import { button, el, fill } from "../replay/dom.js";
import { arrange, problemLines, withThoseInUse } from "./elements.js";
import { Input } from "./input.js";

/** A field for the server's data: the old one if that is of the right sort, or else a new one. */
export function fieldFor(data, panel, old) {
  const Sort = data.entries ? MappingField : data.slot ? RowsField : TextField;
  if (old?.isInUse && !(old instanceof Sort)) return old;
  const field = old instanceof Sort ? old : new Sort(panel, data);
  field.form = panel.session.form;
  field.show(data);
  return field;
}

const overtaken = (text) => `Someone has changed this to "${text}"`;

class Field {
  element = el("div.edit-value");
  problems = el("div");
  refusal = null;
  /** The server's form that last had it. Once there is a newer one, it is gone from the file. */
  form = null;

  constructor(panel) {
    this.panel = panel;
    this.session = panel.session;
  }

  get isInUse() {
    return this.inputs.some((input) => input.isInUse);
  }

  /** Throw unless the field is still in the file. Only then does its path lead to it. */
  check() {
    const { form } = this.session;
    if (this.form !== form) throw new Error(this.session.whyGone(form ? "field" : this.form.noun));
  }

  /** A text box whose text makes the request that `request(text)` gives. */
  inputFor(request, { isKey = false, isProse = false, done = () => this.panel.moveOn(this) }) {
    const { session, panel } = this;
    const owner = {
      suggest: (before) =>
        session.call("complete", { file: session.file, path: this.data.path, before, is_key: isKey }),
      write: (text, input, isAside) => this.#write(() => request(text), text, input, isAside),
      run: (task) => session.run(task),
      explain: ({ summary, help }) => panel.explain(summary, help),
      done,
      leave: () => {
        this.refusal = null;
        this.showProblems();
        panel.leave();
      },
    };
    return new Input(owner, isProse);
  }

  async #write(request, text, input, isAside) {
    const { session } = this;
    if (this.data.is_name && this.data.is_required && !text.trim()) {
      this.refusal = "Type the new name, and its uses will follow. Escape keeps the old one.";
      this.showProblems();
      return false;
    }
    const { stored } = input;
    const seen = session.foreignChanges;
    const attempt = async () => {
      this.check();
      if (session.foreignChanges !== seen && input.stored !== stored) throw new Error(overtaken(input.stored));
      await session.edit(...request());
    };
    let isWritten = false;
    await session[isAside ? "runAside" : "run"](async () => {
      this.refusal = null;
      const { foreignChanges } = session;
      try {
        // A save that the page had not seen yet is no reason to refuse, if it has left this field alone.
        await attempt().catch((error) =>
          session.foreignChanges === foreignChanges ? Promise.reject(error) : attempt(),
        );
        isWritten = true;
      } catch ({ message }) {
        const advice = this.form === session.form ? "Enter tries again, and Escape gives it up" : "Escape gives it up";
        this.refusal = `Not written: ${message}. ${advice}.`;
        if (input.box.isConnected) this.showProblems();
        else session.say(`Not written: ${message}`, "error", text);
        if (!isAside) this.problems.scrollIntoView({ block: "nearest" });
        session.surprise(`Not written: ${message}`);
      }
    });
    return isWritten;
  }

  showProblems() {
    const refusals = this.refusal ? [{ severity: "error", message: this.refusal }] : [];
    const problems = [...refusals, ...this.data.problems];
    fill(this.problems, problemLines(problems));
    this.hasError = problems.some(({ severity }) => severity === "error");
    this.element.classList.toggle("has-error", this.hasError);
  }
}

class TextField extends Field {
  constructor(panel, { key, text }) {
    super(panel);
    const isProse = key === "description" || text.includes("\n");
    this.input = this.inputFor((typed) => ["set", { path: this.data.path, text: typed }], { isProse });
    this.more = button(".edit-small", { tabindex: 0 }, "…");
    this.more.addEventListener("click", () =>
      this.session.run(() => {
        this.check();
        return panel.add(this.data.longhand);
      }),
    );
    this.element.append(el("div.edit-line", this.input.element, this.more), this.problems);
  }

  get inputs() {
    return [this.input];
  }

  show(data) {
    this.data = data;
    const { box } = this.input;
    if (this.input.show(data.text)) {
      this.refusal = `${overtaken(data.text)}. Enter writes yours over it, and Escape keeps theirs.`;
      this.session.surprise(overtaken(data.text));
    }
    box.placeholder = data.default || (data.is_list ? "items, with commas between" : data.type);
    box.ariaLabel = data.key;
    box.classList.toggle("is-needed", data.is_required && !data.is_written);
    this.more.hidden = !data.longhand;
    this.more.ariaLabel = this.more.title = `Write ${data.key} in full, as a ${data.longhand?.noun}`;
    this.showProblems();
  }

  focus() {
    this.input.box.focus();
    this.input.box.select();
  }
}

/** An entry of a mapping whose value is rows of the outline. */
class RowsField extends Field {
  inputs = [];

  constructor(panel) {
    super(panel);
    this.element.append(el("p.note", "in the outline"), this.problems);
  }

  show(data) {
    this.data = data;
    this.showProblems();
  }

  focus() {}
}

/** Keys of the designer's own, each with a value, and an empty box for one more. */
class MappingField extends Field {
  #entries = [];
  #list = el("div");

  constructor(panel) {
    super(panel);
    let added = null;
    const request = (text) => {
      added = text.trim();
      return ["name_key", { path: this.data.path, old: null, new: added }];
    };
    const done = () => this.#entries.find(({ value }) => value.data.key === added)?.value.focus();
    this.fresh = this.inputFor(request, { isKey: true, done });
    this.fresh.box.placeholder = "+ new key";
    // Tab leads to the key's value, which is not there yet.
    this.fresh.box.addEventListener("keydown", (event) => {
      if (event.key !== "Tab" || event.shiftKey || event.defaultPrevented || !this.fresh.draft) return;
      event.preventDefault();
      this.fresh.finish();
    });
    this.element.classList.add("edit-mapping");
    this.element.append(this.#list, this.fresh.element, this.problems);
  }

  get inputs() {
    return [...this.#entries.flatMap(({ name, value }) => [name, ...value.inputs]), this.fresh];
  }

  show(data) {
    this.data = data;
    const keys = data.entries.map(({ key }) => key);
    const old = this.#entries;
    const entryOf = (key) =>
      old.find((entry) => entry.key === key) ?? old.find((entry) => entry.newKey === key && !keys.includes(entry.key));
    const entries = data.entries.map((inner) => this.#shown(entryOf(inner.key) ?? this.#entry(), inner));
    this.#entries = withThoseInUse(entries, old, ({ name, value }) => name.isInUse || value.isInUse);
    arrange(
      this.#list,
      this.#entries.map(({ element }) => element),
    );
    this.fresh.box.ariaLabel = `New key in ${data.key}`;
    this.showProblems();
  }

  focus() {
    this.fresh.box.focus();
  }

  #entry() {
    const entry = { element: el("div.edit-entry"), remove: button(".edit-small", {}, "×") };
    const request = (text) => {
      entry.value.check();
      entry.newKey = text.trim(); // so that it keeps its line
      return ["name_key", { path: this.data.path, old: entry.key, new: entry.newKey }];
    };
    entry.name = this.inputFor(request, { isKey: true, done: () => entry.value.focus() });
    entry.remove.addEventListener("click", () =>
      this.session.run(async () => {
        entry.value.check();
        await this.session.edit("delete", { path: entry.value.data.path });
        this.panel.leave();
      }),
    );
    return entry;
  }

  #shown(entry, data) {
    Object.assign(entry, { key: data.key, newKey: null });
    entry.name.show(data.key);
    entry.name.box.ariaLabel = `The key ${data.key}`;
    entry.remove.ariaLabel = entry.remove.title = `Remove ${data.key}`;
    entry.value = fieldFor(
      { ...data, text: data.text === "null" ? "" : data.text, type: "nothing" },
      this.panel,
      entry.value,
    );
    arrange(entry.element, [entry.name.element, entry.value.element, entry.remove]);
    return entry;
  }
}
