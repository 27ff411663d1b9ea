// Changing a paused world: writing a value, sending an event and giving an order.

import { button, el } from "../replay/dom.js";
import { ask, choice, field, offer, textInput } from "./dialog.js";

const PREFIXES = { properties: "self.", shared: "shared." };

export class Changes {
  hooks = { value: (entry, content) => this.#value(entry, content) };
  actions = {
    editValue: ({ table, key }) => this.#setEditing({ actor: this.#session.view.actor, table, key }),
    writeValue: (_, form) => this.#write(form.elements.value),
    write: () => this.#askForWrite(),
    send: () => this.#askForEvent(),
    order: () => this.#askForOrder(),
  };
  #session;
  #playback;
  #editing = null; // `{actor, table, key, refusal}`
  #trees = [];

  constructor(session, playback, root) {
    this.#session = session;
    this.#playback = playback;
    const leave = ({ target }) => target.closest("form.writing") && this.#editing && this.#setEditing(null);
    root.addEventListener("focusout", leave);
    root.addEventListener("keydown", (event) => event.key === "Escape" && leave(event));
  }

  /** The buttons for the selected actor. */
  draw({ actor, trees, run }) {
    this.#trees = trees;
    if (run.watched) return null;
    const does = (action, words) => button(".chip", { "data-do": action, title: "Pauses the world" }, words);
    return (
      actor && [does("write", "Write…"), does("send", "Send an event…"), actor.unit && does("order", "Give an order…")]
    );
  }

  #value({ table, key, value }, content) {
    if (!this.#session.state.paused || !this.#playback.isNow) return content;
    const editing = this.#editing;
    if (editing?.table !== table || editing.key !== key || editing.actor !== this.#session.view.actor) {
      const about = { "data-table": table, "data-key": key, title: "Write a value", "aria-label": `Write ${key}` };
      return [button(".link.write", { "data-do": "editValue", ...about }, "✎"), content];
    }
    const input = textInput("value", { value: String(value), "aria-label": key });
    return el("form.writing", { "data-do": "writeValue" }, input, editing.refusal && el("p.refusal", editing.refusal));
  }

  #setEditing(editing) {
    this.#editing = editing;
    this.#session.view.set({});
    if (editing) requestAnimationFrame(() => document.querySelector("form.writing input")?.select());
  }

  async #write({ value, defaultValue }) {
    const editing = this.#editing;
    const { table, key } = editing;
    const rootCall = (role) => this.#trees.find((tree) => tree.role === role)?.root.call;
    const tops = { blackboard: rootCall("brain"), "scope command": rootCall("command") };
    const call = table in PREFIXES ? null : table in tops ? tops[table] : table.slice("scope ".length);
    const actor = table === "shared" && !this.#isPresent ? null : this.#session.view.actor;
    try {
      // What is shown is rounded, so writing it back would change the value.
      if (value !== defaultValue)
        await this.#session.call("debug.write", { key: (PREFIXES[table] ?? "") + key, value, actor, call });
      this.#setEditing(null);
    } catch (error) {
      this.#setEditing({ ...editing, refusal: error.message });
    }
  }

  get #isPresent() {
    const { run, view } = this.#session;
    return run.roster.get(view.actor)?.lives.at(-1).died === Infinity;
  }

  #askForWrite() {
    const { actor } = this.#session.view;
    this.#playback.stop();
    ask({
      title: `Write a value for ${actor}`,
      verb: "Write",
      fields: [
        field("Key", textInput("key", { required: "" }), "A blackboard key, self.health or shared.score"),
        field(
          "Value",
          textInput("value", { required: "" }),
          "An actor's id, or an expression: 3, 'text', [4, 2], self.health / 2",
        ),
        field(
          "If it is new",
          choice("add", [
            ["", "refuse it, as a typo"],
            ["yes", "add the property or shared key"],
          ]),
        ),
      ],
      submit: ({ key, value, add }) => this.#session.call("debug.write", { key, value, actor, may_add: Boolean(add) }),
    });
  }

  #askForEvent() {
    const { actor } = this.#session.view;
    const payload = el("textarea", { name: "payload", rows: 2, spellcheck: "false", placeholder: "damage: 10" });
    this.#playback.stop();
    ask({
      title: `Send an event to ${actor}`,
      verb: "Send",
      fields: [
        field("Event", textInput("event", { required: "" }), "It is received in the next tick"),
        field("Payload", payload, "A name and an expression on each line"),
      ],
      submit: ({ event, payload }) => this.#session.call("debug.send", { actor, event, payload: readPayload(payload) }),
    });
  }

  async #askForOrder() {
    const { actor } = this.#session.view;
    this.#playback.stop();
    const commands = await this.#session.tell("debug.commands", { actor });
    if (!commands) return;
    ask({
      title: `Give an order to ${actor}`,
      verb: "Give",
      fields: [
        field(
          "Command",
          choice(
            "command",
            commands.map(({ name }) => [name, name]),
          ),
        ),
        field("Target", textInput("target"), "An actor's id, or an expression such as [4, 2]"),
        field("Priority", textInput("priority", { value: 0, pattern: "\\s*-?\\d*\\.?\\d+\\s*", title: "A number" })),
        field(
          "When",
          choice("queue", [
            ["", "at once"],
            ["yes", "after its other orders"],
          ]),
        ),
      ],
      arrange: ({ command, target }) => offer(target, Boolean(commands[command.selectedIndex]?.target)),
      submit: ({ command = "", target, priority, queue }) =>
        this.#session.call("debug.order", {
          actor,
          command,
          target,
          priority: Number(priority),
          queue: Boolean(queue),
        }),
    });
  }
}

function readPayload(text) {
  const pair = (line) => {
    const [, name, value] = line.match(/^([^:]+):(.+)$/) ?? [];
    if (!name) throw new Error(`write this line as name: value: ${line}`);
    return [name.trim(), value];
  };
  return Object.fromEntries(
    text
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter(Boolean)
      .map(pair),
  );
}
