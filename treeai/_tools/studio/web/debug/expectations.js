// The scenario's expectations, as they pass or fail: their list, their marks, and what led to a failure.

import { button, counted, el, note, place, seconds } from "../replay/dom.js";
import { frameOf, goTo } from "../what_if/moments.js";
import { show } from "./dialog.js";

const NAME = "Expectations";

export class Expectations {
  tab = {
    name: NAME,
    applies: () => this.#all.length > 0,
    draw: () => this.#list(),
    count: () => this.#failed.length,
  };
  actions = {
    goToExpectation: ({ index }) => this.#goTo(this.#all[index]),
    explainFailure: ({ index }) => show("What led to the failure", el("pre", this.#all[index].report)),
    showExpectations: () => this.#open(),
  };
  #session;
  #all = [];
  #judged = null;

  constructor(session) {
    this.#session = session;
    session.on(["state"], () => this.#fetch());
    this.#fetch();
  }

  get #failed() {
    return this.#all.filter(({ passed }) => passed === false);
  }

  async #fetch() {
    const { state, view } = this.#session;
    if (state.mode !== "scenario" || state.judged === this.#judged) return;
    this.#judged = state.judged;
    const all = await this.#session.tell("scenario.expectations");
    if (all) this.#all = all;
    else this.#judged = null;
    if (this.#failed.length && !view.tabs.overview) this.#open();
    view.set({});
  }

  #open() {
    const { view } = this.#session;
    view.set({ tabs: { ...view.tabs, overview: NAME } });
  }

  async #goTo({ time, due, actor }) {
    await goTo(this.#session, time ?? due);
    if (actor !== null) this.#session.view.select(actor);
  }

  /** For the timeline. */
  marks(run) {
    return [true, false].map((passed) => ({
      kind: passed ? "passed" : "failed",
      frames: this.#all
        .flatMap((one) => (one.passed === passed ? (frameOf(run, one.time) ?? []) : []))
        .sort((a, b) => a - b),
    }));
  }

  /** How many have failed, as a link to them, if any have. */
  failures() {
    const { length } = this.#failed;
    const words = `${length} of ${counted(this.#all.length, "expectation")} failed.`;
    return length > 0 && button(".link.failed", { "data-do": "showExpectations" }, words);
  }

  #list() {
    const { state } = this.#session;
    const lines = this.#all.map((one, index) => ({ ...one, index }));
    const failedFirst = lines.sort((a, b) => (b.passed === false) - (a.passed === false));
    return [
      state.by_hand.some(({ enabled }) => enabled) && note("With changes by hand, which a test lacks."),
      el(
        "ol",
        failedFirst.map((one) => this.#line(one)),
      ),
    ];
  }

  #line({ index, text, description, location, due, time, passed, mismatches = [] }) {
    const does = (action, title) => ({ "data-do": action, "data-index": index, title });
    const open = this.#session.state.ended ? "not reached" : "open";
    const [result, sign] = passed === null ? [open, "○"] : passed ? ["passed", "✓"] : ["failed", "✕"];
    const when = time ?? due;
    return el(
      "li.expectation",
      { "data-result": result },
      el("span.sign", { title: result, role: "img", "aria-label": result }, sign),
      el(
        "div",
        passed === false && button(".chip", does("explainFailure", "What treeai test says of it"), "Why?"),
        when !== null && [button(".link", does("goToExpectation", "Go there"), seconds(when)), " "],
        description ? el("span", { title: text }, description) : el("code", text),
        mismatches.map(({ expected, actual }) => [
          el("p", el("span.note", "expected "), expected),
          el("p", el("span.note", "actual "), actual),
        ]),
        " ",
        place(location),
      ),
    );
  }
}
