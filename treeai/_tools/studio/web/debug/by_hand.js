// The list of what was written, sent and ordered by hand. In a scenario, each can be kept, set aside or cleared.

import { actorLink, button, el, note, seconds } from "../replay/dom.js";
import { frameOf } from "../what_if/moments.js";

export class ByHand {
  tab = {
    name: "By hand",
    applies: () => this.#all.length > 0,
    draw: ({ run }) => this.#list(run),
    count: () => this.#all.filter(({ enabled }) => enabled).length,
  };
  // The second click of a double click would fall on the next change, which has moved up.
  actions = {
    keepChange: ({ id }, clicks) => clicks < 2 && this.#keep(Number(id)),
    enableChange: ({ id, enabled }) =>
      this.#session.tell("debug.enable_change", { id: Number(id), enabled: Boolean(enabled) }),
    clearChanges: ({ id }, clicks) =>
      clicks < 2 && this.#session.tell("debug.clear_changes", { id: id ? Number(id) : null }),
  };
  #session;
  #editor;
  #kept = new Set(); // the ids of the changes that are on their way to the timeline

  /** `editor` is a promise of what `mountEditor` gives. */
  constructor(session, editor) {
    this.#session = session;
    this.#editor = editor;
  }

  get #all() {
    return this.#session.state.by_hand;
  }

  /** For the timeline. */
  marks(run) {
    const frames = this.#all.flatMap(({ time, enabled }) => (enabled ? (frameOf(run, time) ?? []) : []));
    return [{ kind: "hand", frames }];
  }

  async #keep(id) {
    if (this.#kept.has(id)) return;
    this.#kept.add(id);
    const { line } = this.#all.find((one) => one.id === id);
    try {
      const change = await this.#session.call("debug.keep_change", { id });
      await (await this.#editor).change("append", change);
      this.#session.say(`Added to the timeline in ${change.file}: ${line}`);
    } catch ({ message }) {
      this.#session.say(`It was not added to the timeline: ${message}`);
    }
    this.#kept.delete(id);
  }

  #list(run) {
    const isScenario = this.#session.state.mode === "scenario";
    const clear = button(".link", { "data-do": "clearChanges" }, "Clear all");
    return [
      el(
        "ol",
        this.#all.map((one) => this.#line(one, run, isScenario)),
      ),
      isScenario && note("These are played again after an edit. Restart sets them aside. ", clear),
    ];
  }

  #line({ id, time, actor, text, enabled, problem, line, why_not: whyNot }, run, isScenario) {
    const frame = enabled ? frameOf(run, time) : null;
    const does = (action, more) => ({ "data-do": action, "data-id": id, ...more });
    const controls = [
      line && button(".chip", does("keepChange", { title: `Add ${line} to the timeline` }), "Keep"),
      button(
        ".chip",
        does("enableChange", { "data-enabled": !enabled && "yes" }),
        enabled ? "Set aside" : "Play again",
      ),
      button(".chip", does("clearChanges"), "Clear"),
    ];
    return el(
      enabled ? "li.change" : "li.change.aside",
      el(
        "p.what",
        frame === null ? seconds(time) : button(".link", { "data-seek": frame }, seconds(time)),
        [" ", actor !== null && [actorLink(actor), ": "]],
        text,
      ),
      problem ? el("p.refusal", `It was not played again: ${problem}`) : whyNot && note(whyNot),
      isScenario && el("div.strip", controls),
    );
  }
}
