// The buttons that turn a state, an order or a value on the screen into an `expect` line of the scenario.

import { Connection } from "../connection.js";
import { button, el, fill, place, seconds } from "../replay/dom.js";

const TABLES = ["blackboard", "properties", "shared"]; // those that a scenario's expressions can read
const NOTE_MS = 10000;

export class Expecting {
  hooks = {
    value: (entry, content) => [content, this.#forValue(entry)],
    fact: (name, actor) => this.#forFact(name, actor),
  };
  #session;
  #editor;
  #connection = null; // its own, since an answer takes as long as playing up to the moment
  #message = el("div#expected", { role: "status" });
  #queue = Promise.resolve();
  #timer = 0;

  constructor(shell, session, editor) {
    this.#session = session;
    this.#editor = editor;
    shell.panes.Debug.append(this.#message);
    shell.addEventListener("change", () => this.#say(null)); // Undo would then take back another change
  }

  extend({ root, run, view }) {
    root.addEventListener("click", ({ target, detail: clicks }) => {
      if (clicks > 1) return; // a double click asks once
      const { expect, undo } = target.closest("button")?.dataset ?? {};
      const seen = expect && { ...JSON.parse(expect), time: run.timeOf(view.frame), actor: view.actor };
      if (seen) this.#attempt(() => this.#add(seen), "No expectation was added");
      if (undo) this.#attempt(() => this.#undo(), "The expectation stays");
    });
  }

  #button(seen, what) {
    const about = { title: `Expect ${what} at this time, in the scenario`, "aria-label": `Expect ${what}` };
    const isOffered = this.#session.state.what_if;
    return isOffered && button(".expect", { "data-expect": JSON.stringify(seen), ...about }, "expect");
  }

  #forValue({ table, key, value }) {
    return TABLES.includes(table) ? this.#button({ kind: table, key, shown: value }, key) : null;
  }

  #forFact(name, actor) {
    if (name === "order") return this.#button({ kind: "order", shown: actor.order?.text ?? null }, "this order");
    const state = name === "state" && actor.states.find(({ call, path }) => path && call.startsWith("tree:"));
    return state && this.#button({ kind: "state", shown: state.path }, "this state");
  }

  async #add(seen) {
    this.#say("link", `Checking it at ${seconds(seen.time)}…`);
    this.#connection ??= new Connection();
    const { line, ...change } = await this.#connection.call("what_if.expect", seen);
    await (await this.#editor).change("append", change);
    const undo = button("", { "data-undo": "true" }, "Undo");
    this.#say("good", "Added to ", place(change.file), el("code", line), undo);
  }

  async #undo() {
    this.#say(null);
    await (await this.#editor).undo();
    this.#say("dim", "The expectation is taken back.");
  }

  /** Actions run in turn, so that each starts from the file that the last one left. */
  async #attempt(action, otherwise) {
    this.#queue = this.#queue.then(action).catch(({ message }) => this.#say("error", `${otherwise}: ${message}`));
    await this.#queue;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#say(null), NOTE_MS);
  }

  #say(tone, ...content) {
    clearTimeout(this.#timer);
    fill(this.#message, tone && el("div", { style: `--tone: var(--${tone})` }, content));
  }
}
