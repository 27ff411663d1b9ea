// What the person can do to the selected row and to the project, whether by a button or by a key.

import { el } from "../replay/dom.js";
import { ask, choose, confirm } from "./dialogs.js";
import { isInList, nameOf, sibling } from "./rows.js";

const ROLE_ORDER = ["node", "control", "task", "mock"];

/** Each method is for use within `session.run`. */
export class Actions {
  constructor(root, session, panels) {
    Object.assign(this, { root, session, panels });
  }

  /** The palette for a row: what goes in it, and then what goes after it. */
  async add() {
    const { form } = this.session;
    const own = form.slots.filter((slot) => !slot.is_beside);
    const main = own.find((slot) => slot.role && slot.takes_many) ?? own.find((slot) => slot.role === "node");
    const isLeaf = form.role === "node" && !form.has_children;
    if (isLeaf && form.list) return this.addAfter(form.slots);
    const entries = form.slots.filter((slot) => slot !== main || !slot.role).map((slot) => slotEntry(slot, "in"));
    if (form.list) entries.push({ ...slotEntry(form.list, "after"), index: form.path.at(-1) + 1 });
    if (!own.length && form.list?.role) return this.addAfter(form.slots);
    if (!entries.length && !main) throw new Error("Nothing can be added here");
    const listed = main ? (await this.#palette(main.role)).map((entry) => ({ ...entry, slot: main })) : [];
    const isRecord = ({ slot }) => !slot.role;
    const all = [...entries.filter(isRecord), ...listed, ...entries.filter((entry) => !isRecord(entry))];
    return this.#addOne(`Add to ${nameOf(form)}`, all);
  }

  async addAfter(slots = []) {
    const { form } = this.session;
    if (!form.list) throw new Error(`Nothing can go after this ${form.noun}, since it is not in a list`);
    const place = { slot: form.list, index: form.path.at(-1) + 1 };
    if (!form.list.role) return this.#put(place);
    const listed = (await this.#palette(form.list.role)).map((entry) => ({ ...entry, ...place }));
    return this.#addOne(`Add after ${nameOf(form)}`, [...listed, ...slots.map((slot) => slotEntry(slot, "in"))]);
  }

  async addTo(slot, index = null) {
    if (!slot.role) return this.#put({ slot, index });
    const listed = (await this.#palette(slot.role)).map((entry) => ({ ...entry, slot, index }));
    if (!listed.length) throw new Error(`No ${slot.noun} is registered. A plugin can add one`);
    return this.#addOne(`Add to ${slot.key.replaceAll("_", " ")}`, listed);
  }

  async #addOne(title, entries) {
    const entry = await this.#choose(title, entries);
    if (entry) await (entry.isSlot ? this.addTo(entry.slot, entry.index) : this.#put(entry));
  }

  async #put({ slot, index = null, name = "" }) {
    await this.session.edit("add", { path: slot.path, choice: name, index });
    this.#fillIn(!slot.role);
  }

  async wrap() {
    const { form } = this.session;
    const controls = (await this.#palette("node")).filter((entry) => entry.has_children);
    await this.#retype("wrap", `Wrap ${nameOf(form)} in`, controls);
  }

  async replace() {
    const { form, row } = this.session;
    const hasNodes = form.has_children && row.children.length > 0;
    const fitting = (await this.#palette(form.role)).filter((entry) => entry.has_children || !hasNodes);
    const others = fitting.filter(({ name }) => name !== form.kind);
    await this.#retype("replace", `Replace ${nameOf(form)} with`, others);
  }

  async #retype(method, title, entries) {
    const entry = await this.#choose(title, entries);
    if (!entry) return;
    await this.session.edit(method, { path: this.session.row.path, choice: entry.name });
    this.#fillIn(false);
  }

  /** It is not awaited, since its dialog's own request must be able to run. */
  extract() {
    const { session } = this;
    const name = el("input", { type: "text", value: session.form.title, required: "" });
    const note = el(
      "p.note",
      "The node moves to a new behavior tree in this file, which is given the keys that it uses.",
    );
    const { row } = session;
    const submit = () => session.edit("extract", { path: session.current(row).path, name: name.value.trim() });
    this.#ask(`Extract ${nameOf(session.form)} as a subtree`, { Name: name }, "Extract", submit, note);
  }

  create() {
    const { session } = this;
    const { kinds, files } = session.project;
    const option = ({ kind }) => el("option", { value: kind }, kind.replace("_", " "));
    const kind = el("select", kinds.map(option));
    const name = el("input", { type: "text", required: "", autofocus: "" });
    const file = el("input", { type: "text", required: "", list: "edit-files" });
    const known = el(
      "datalist#edit-files",
      files.map(({ label }) => el("option", { value: label })),
    );
    const help = el("p.note");
    let isOwnFile = false;
    const follow = () => {
      const { place, help: words } = kinds[kind.selectedIndex];
      const stem = name.value.trim().replace(/[^\p{L}\p{N}_-]+/gu, "_") || kind.value;
      if (!isOwnFile) file.value = /\.ya?ml$/i.test(place) ? place : `${place}${stem}.yaml`;
      help.textContent = words;
    };
    for (const input of [kind, name]) input.addEventListener("input", follow);
    file.addEventListener("input", () => {
      isOwnFile = true;
    });
    follow();
    const submit = () =>
      session.change("create", { kind: kind.value, name: name.value.trim(), file: file.value.trim() });
    this.#ask("New asset", { Kind: kind, Name: name, File: file }, "Create", submit, help, known);
  }

  async find() {
    const { session } = this;
    const entries = session.project.files.flatMap(({ name: file, label, assets }) =>
      assets.map(({ kind, name }, document) => ({
        name,
        tag: kind.replace("_", " "),
        help: label,
        file,
        kind,
        document,
      })),
    );
    const entry = await this.#choose("Open an asset", entries);
    if (entry) await session.open(entry.file, entry);
  }

  async delete() {
    const { session } = this;
    const { row } = session;
    if (!row.parent && !(await this.#mayDeleteAsset(row))) return;
    await session.edit("delete", { path: row.path });
    if (!row.parent) session.say(`Deleted the ${row.noun} ${row.title}. Undo brings it back.`);
  }

  async #mayDeleteAsset({ noun, title, path }) {
    const { session } = this;
    const users = await session.ask("users", { document: path[0] });
    const words = users.length
      ? [
          el("p", "These use it, and will have errors without it:"),
          el(
            "ul.edit-users",
            users.map((one) => el("li", one)),
          ),
        ]
      : el("p", "No other asset uses it. Your game's code may.");
    const isSure = await session.waitingFor(confirm(this.root, `Delete the ${noun} ${title}?`, "Delete", words));
    this.panels.tree.focus();
    return isSure;
  }

  move(row, target, where) {
    const { session } = this;
    return session.edit("move", { path: session.current(row).path, target: session.current(target).path, where });
  }

  /** Move the row up or down its list, out after its parent, or into the row before it. */
  nudge(direction) {
    const { row } = this.session;
    const [target, where] = {
      up: [sibling(row, -1), "before"],
      down: [sibling(row, 1), "after"],
      out: [row.parent && isInList(row.parent) && row.parent, "after"],
      in: [sibling(row, -1), "into"],
    }[direction];
    return target && this.move(row, target, where);
  }

  async copy() {
    const text = await this.session.ask("copy", { path: this.session.row.path });
    await navigator.clipboard.writeText(text);
    this.session.copied = { text };
    this.session.say(`Copied ${nameOf(this.session.row)} as YAML.`);
  }

  async cut() {
    await this.copy();
    await this.delete();
  }

  paste(text) {
    return this.session.edit("paste", { path: this.session.row.path, text });
  }

  async duplicate() {
    const { session } = this;
    const text = await session.ask("copy", { path: session.row.path });
    await session.edit("paste", { path: session.row.path, text, where: "after" });
  }

  rename() {
    if (!this.panels.form.focusName()) throw new Error(`A ${this.session.form.noun} has no name`);
  }

  #fillIn(orAny) {
    if (!this.panels.form.focusNeeded(orAny)) this.panels.tree.focus();
  }

  async #palette(role) {
    const entries = await this.session.call("palette", { role });
    const tagged = entries.map((entry) => ({ ...entry, tag: entry.role }));
    return tagged.sort((one, other) => ROLE_ORDER.indexOf(one.role) - ROLE_ORDER.indexOf(other.role));
  }

  async #choose(title, entries) {
    const entry = await this.session.waitingFor(choose(this.root, title, entries));
    this.panels.tree.focus();
    return entry;
  }

  async #ask(title, inputs, action, request, ...more) {
    const submit = async () => {
      let reason = null;
      await this.session.run(async () => {
        try {
          await request();
        } catch (error) {
          reason = error.message;
          this.session.surprise(reason);
        }
      });
      return reason;
    };
    await ask(this.root, title, inputs, action, submit, ...more);
    this.panels.tree.focus();
  }
}

function slotEntry(slot, where) {
  const name = where === "after" ? `${slot.noun} after this` : slot.name;
  return {
    name: slot.role ? `${name}…` : name,
    tag: where === "in" ? "inside" : "after",
    help: slot.help || slot.about,
    slot,
    isSlot: true,
  };
}
