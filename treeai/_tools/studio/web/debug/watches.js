// Watch expressions. The world itself evaluates them, so they are always of now. The browser keeps their texts.

import { Connection } from "../connection.js";
import { actorValue, button, el, note, seconds } from "../replay/dom.js";
import { textInput } from "./dialog.js";

const REST_MS = 150;
const HINT = "Such as self.health, a key of the selected actor, or shared.score.";
const PY_TREES_HINT = "Such as count > 3 for the key /count, or arm.angle for /arm/angle.";

export class Watches {
  tab = { name: "Watch", draw: (scene) => this.#draw(scene) };
  actions = {
    addWatch: (_, form) => {
      this.#keep([...new Set([...this.#texts, form.elements.watch.value.trim()])].filter(Boolean));
      form.reset();
    },
    removeWatch: ({ text }) => this.#keep(this.#texts.filter((other) => other !== text)),
  };
  #session;
  #connection = new Connection();
  #texts = JSON.parse(localStorage.watches ?? "[]");
  #answer = { results: new Map() };

  constructor(session) {
    this.#session = session;
    this.#poll();
  }

  #keep(texts) {
    this.#texts = texts;
    localStorage.watches = JSON.stringify(texts);
    this.#session.view.set({});
  }

  async #poll() {
    const { run, view } = this.#session;
    let answered = "";
    for (;;) {
      const expressions = this.#texts;
      const { actor } = view;
      const question = JSON.stringify([expressions, actor, run.version]);
      if (question !== answered && expressions.length && document.querySelector("#details .watch")?.checkVisibility()) {
        try {
          const { time, values } = await this.#connection.call("debug.watch", { expressions, actor });
          this.#answer = { time, actor, results: new Map(expressions.map((text, index) => [text, values[index]])) };
          answered = question;
        } catch (error) {
          this.#answer = { results: new Map(), refusal: error.message };
        }
        view.set({});
      }
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
  }

  #draw({ moment, view }) {
    const { time, actor, results, refusal } = this.#answer;
    const row = (text) => {
      const { value, error } = (actor === view.actor && results.get(text)) || { value: "…" };
      const remove = { "data-do": "removeWatch", "data-text": text, title: "Remove", "aria-label": `Remove ${text}` };
      return el(
        "tr",
        el("th", text),
        error ? el("td.refusal", error) : el("td", actorValue(value, moment)),
        el("td", button(".link.remove", remove, "✕")),
      );
    };
    const input = textInput("watch", { placeholder: "Watch an expression", "aria-label": "Watch an expression" });
    const isOfAnotherMoment = !view.playing && time > moment.time + 1e-6;
    return [
      el("form", { "data-do": "addWatch" }, input),
      el("table.values", el("tbody", this.#texts.map(row))),
      !this.#texts.length && note(moment.run.watched ? PY_TREES_HINT : HINT),
      this.#texts.length > 0 && refusal && el("p.refusal", refusal),
      this.#texts.length > 0 && isOfAnotherMoment && note(`These are the values now, at ${seconds(time)}.`),
    ];
  }
}
