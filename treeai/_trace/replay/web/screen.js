// The whole screen. A change of the run or of the view asks for a redraw, and each part draws itself from a scene.

import { actorSummary, actorTrees } from "./actor.js";
import { button, counted, el, fill, note } from "./dom.js";
import { Field } from "./field.js";
import { errorList, laneTable, legend, log } from "./overview.js";
import { onThemeChange } from "./palette.js";
import { Search } from "./search.js";
import { tacticsPanel } from "./tactics.js";
import { Timeline } from "./timeline.js";
import { treesOf } from "./tree.js";
import { valuesPanel } from "./values.js";
import { whyPanel } from "./why.js";

// A tab has a `name` and `draw(scene)`, and may have `applies(scene)` and a `count(scene)` to show beside its name.
const OVERVIEW = [
  { name: "Lanes", draw: laneTable, applies: ({ run }) => run.lane_count > 0 },
  { name: "Events", draw: ({ moment }) => log(moment.world, moment), applies: ({ run }) => !run.watched },
  { name: "Errors", draw: errorsAndFailures, count: ({ run }) => run.problems.length },
];
const SIDE = [
  { name: "Tactics", draw: tacticsPanel, applies: ({ run }) => run.marks.some(({ kind }) => kind === "evaluation") },
  {
    name: "History",
    draw: ({ actor, moment }) => (actor ? log(actor.history, moment) : note("No actor is selected.")),
  },
];

export class Screen {
  #stale = false;
  #drawing = false;
  #scene = null;
  #drawnFor = "";
  #focused = "";
  #notice = el("span#notice", { role: "status" });
  #trees = el("div#trees");
  /** Each element that is filled from the scene, with the function that gives its content. */
  #panels = [[this.#trees, actorTrees]];

  /**
   * Shows a run that has at least one part. Of the options, `toolbar` is elements for the header, `tabs` is further
   * tabs for the side panel, `overview` is further tabs for under the field, `hooks` is the outline's, for the rows of
   * tree.js, with those of values.js and the timeline, and `playback` is what the timeline's controls work.
   */
  constructor(root, run, view, { brand, toolbar = [], tabs = [], overview = [], hooks = {}, playback }) {
    const redraw = () => this.redraw();
    Object.assign(this, { root, run, view, hooks });
    document.body.classList.toggle("watching", Boolean(run.watched));
    this.timeline = new Timeline(run, view, playback, hooks.marks);
    this.field = new Field(view, redraw);
    this.search = new Search(run, view);
    this.header = el(
      "header",
      el("span.brand", brand),
      el("h1#title", run.title),
      el("div#toolbar", toolbar),
      this.#notice,
      lacking(run),
      this.panel("span#census", ({ moment }) => counted(moment.actors.size, "actor")),
      this.search.element,
    );
    this.main = el(
      "main",
      el(
        "div#stage",
        this.field.element,
        this.panel("div#legend", legend),
        this.#tabs("overview", [...OVERVIEW, ...overview]),
      ),
      el(
        "aside#actor",
        { "aria-label": "The selected actor" },
        this.panel("div#summary", actorSummary),
        this.#trees,
        this.panel("div#values", valuesPanel),
      ),
      el(
        "aside#side",
        { "aria-label": "Explanations" },
        el("div#answers", el("h2", "Why"), this.panel("div#why", whyPanel)),
        this.#tabs("details", [...SIDE, ...tabs]),
      ),
    );
    root.append(this.header, this.main, this.timeline.element);
    root.addEventListener("click", ({ target }) => this.#obey(target.closest("button")));
    document.addEventListener("keydown", (event) => this.#press(event));
    for (const source of [run, view]) source.addEventListener("change", redraw);
    onThemeChange(() => view.set({}));
    new ResizeObserver(redraw).observe(this.field.element);
    redraw();
  }

  /** Show a message in the header, or none if it is empty. */
  notify(text) {
    this.#notice.textContent = text;
  }

  /** A new element, which is filled with `draw(scene)` at each redraw. */
  panel(selector, draw) {
    const element = el(selector);
    this.#panels.push([element, draw]);
    return element;
  }

  #tabs(group, tabs) {
    const offered = (scene) => tabs.filter((tab) => tab.applies?.(scene) ?? true);
    const chosen = (scene) => offered(scene).find(({ name }) => name === this.view.tabs[group]) ?? offered(scene)[0];
    const strip = (scene) =>
      offered(scene).map((tab) => {
        const state = { "data-group": group, "data-tab": tab.name, "aria-pressed": String(tab === chosen(scene)) };
        return button(".tab", state, tab.name, tab.count?.(scene) > 0 && el("span.count", tab.count(scene)));
      });
    const body = (scene) => el("div", { class: chosen(scene).name.toLowerCase() }, chosen(scene).draw(scene));
    return el(`div#${group}.tabbed`, this.panel("div.tabs", strip), this.panel("div.body", body));
  }

  #press(event) {
    if (!this.main.checkVisibility()) return;
    if (event.key === "/" && !event.target.matches("input[type=text], textarea")) {
      event.preventDefault();
      this.search.focus();
    } else this.timeline.playback.press(event);
  }

  /** Panels are redrawn in place, so their buttons say what they do in data attributes. */
  #obey(pressed) {
    const { view, run } = this;
    const { select, seek, context, fold, unfold, row, group, tab, problem, frame, flip } = pressed?.dataset ?? {};
    if (select !== undefined) view.select(select);
    if (seek) view.goTo(run.clamp(Number(seek)));
    if (context !== undefined) view.set({ context });
    if (fold) view.set({ folds: view.folds.set(fold, pressed.getAttribute("aria-expanded") === "false") });
    if (unfold) view.set({ unfolded: unfold === "true", folds: new Map() });
    if (row) view.set({ row: row === view.row ? null : row });
    if (tab) view.set({ tabs: { ...view.tabs, [group]: tab } });
    if (problem) view.showProblem(run.problems[problem], Number(frame));
    if (flip) {
      this.field.camera.rise *= -1;
      this.redraw();
    }
  }

  /** Requests that come while a chunk is being unpacked are answered together, at the latest frame. */
  async redraw() {
    this.#stale = true;
    if (this.#drawing) return;
    this.#drawing = true;
    this.root.ariaBusy = "true";
    try {
      await null; // so that changes which are made together are drawn once
      while (this.#stale) {
        this.#stale = false;
        await this.#draw();
      }
    } catch (error) {
      this.notify(`This moment cannot be shown: ${error.message}`);
      reportError(error);
    } finally {
      this.#drawing = false;
      this.root.ariaBusy = "false";
    }
  }

  async #draw() {
    const { run, view, hooks } = this;
    view.frame = run.clamp(view.frame);
    const drawnFor = [view.frame, view.version, run.version].join();
    if (drawnFor !== this.#drawnFor) {
      const moment = await run.moment(view.frame);
      const actor = moment.actors.get(view.actor);
      this.#scene = { run, view, hooks, moment, actor, trees: actor ? treesOf(actor, moment, view) : [] };
      for (const [element, draw] of this.#panels) fill(element, draw(this.#scene));
      this.#drawnFor = drawnFor;
      this.#followFocus();
    }
    if (!run.watched) this.field.draw(this.#scene.moment);
    this.timeline.draw(this.#scene.moment);
    if (view.playing) run.chunkAt(run.clamp(view.frame + 20));
  }

  /** Scroll to the running leaf when that changes. Until then, the tree stays where a person has scrolled it. */
  #followFocus() {
    const rows = [...this.#trees.querySelectorAll("[data-focus]")];
    const row = rows.find(({ dataset }) => dataset.status === "error") ?? rows[0];
    const focused = JSON.stringify([this.view.actor, this.view.unfolded, row?.dataset.focus]);
    if (focused !== this.#focused && row) {
      const [outer, inner] = [this.#trees, row].map((element) => element.getBoundingClientRect());
      const isInView = inner.top >= outer.top + 30 && inner.bottom <= outer.bottom;
      if (!isInView) this.#trees.scrollTop += inner.top - outer.top - outer.height / 2;
    }
    this.#focused = focused;
  }
}

/** The hook `failures()` gives what has gone wrong without an error, if anything has. */
function errorsAndFailures(scene) {
  const failures = scene.hooks.failures?.();
  return [failures && el("p", failures), (!failures || scene.run.problems.length > 0) && errorList(scene)];
}

function lacking({ lacks }) {
  const list = el(
    "ul",
    lacks.map((words) => el("li", words)),
  );
  const about = el(
    "div",
    "It was made by an earlier treeai, and cannot show:",
    list,
    "Record the run again to see those.",
  );
  return lacks.length > 0 && el("details#lacks", el("summary", "An older recording"), about);
}
