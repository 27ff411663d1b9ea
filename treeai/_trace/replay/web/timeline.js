// The timeline: the playback buttons, the clock, the scrubber and the marks along it.

import { button, el, fill, seconds, surface } from "./dom.js";
import { colour } from "./palette.js";
import { Playback, SPEEDS } from "./playback.js";
import { lastUpTo } from "./series.js";

// Each row's kinds of mark. A kind is also the name of its colour.
const ROWS = {
  transitions: ["transition"],
  evaluations: ["evaluation"],
  "spawn choices": ["spawn"],
  removals: ["removal"],
  errors: ["warning", "error"],
  expectations: ["passed", "failed"],
  "changes by hand": ["hand"],
};
const OF_EVERYONE = ["removals", "errors", "expectations", "changes by hand"];
const ONLY_IF_MARKED = ["spawn choices", "expectations", "changes by hand"];
const ROW_HEIGHT = 14;
const THUMB = 14;

export class Timeline {
  #canvas = el("canvas", { role: "img", "aria-label": "Marks" });
  #scrub = el("input#scrub", { type: "range", "aria-label": "Tick" });
  #speed = el(
    "select#speed",
    { title: "Speed (↑ and ↓)", "aria-label": "Speed" },
    SPEEDS.map((value) => el("option", { value }, `${value}×`)),
  );
  #clock = el("div.clock");
  #names = el("div#mark-names");
  #track = el("div#timeline", this.#canvas, this.#scrub);
  #play;
  #drawnFor;
  #moreMarks;

  /** `moreMarks(run)` gives those that are no part of the run's frames. */
  constructor(run, view, playback = new Playback(run, view), moreMarks = () => []) {
    this.#moreMarks = moreMarks;
    Object.assign(this, { run, view, playback });
    const control = (id, label, key, action) => {
      const element = button(`#${id}`, { title: `${label} (${key})`, "aria-label": label }, el("span.icon"));
      element.addEventListener("click", action);
      return element;
    };
    this.#play = control("play", "Play or pause", "Space", () => playback.toggle());
    const buttons = el(
      "div.buttons",
      control("start", "To the start", "Home", () => playback.seek(run.first)),
      control("back", "One tick back", "←", () => playback.step(-1)),
      this.#play,
      control("forward", "One tick on", "→", () => playback.step(1)),
      control("end", "To the end", "End", () => playback.seek(run.last)),
      this.#speed,
    );
    this.element = el("footer", el("div#transport", buttons, this.#clock), this.#names, this.#track);
    this.#scrub.addEventListener("input", () => playback.seek(this.#scrub.valueAsNumber));
    this.#speed.addEventListener("change", () => view.set({ speed: Number(this.#speed.value) }));
    this.#names.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.jump) this.#jump(dataset.jump, Number(dataset.direction));
    });
  }

  /** Go to the next mark in a row, or to the one before. */
  #jump(row, direction) {
    const { run, view } = this;
    const near = this.#marksIn(row, view.actor).flatMap(
      ({ frames }) =>
        (direction > 0 ? frames[lastUpTo(frames, view.frame) + 1] : frames[lastUpTo(frames, view.frame - 1)]) ?? [],
    );
    if (!near.length) return;
    const frame = near.reduce((a, b) => (direction * a < direction * b ? a : b));
    if (row === "errors") view.showProblem(run.problemsAt(frame)[0], frame);
    else view.goTo(frame);
  }

  /** The selected actor's marks, or everyone's if it has none there. */
  #marksIn(row, selected) {
    const all = [...this.run.marks, ...this.#moreMarks(this.run)];
    const marks = all.filter(({ kind, frames }) => ROWS[row].includes(kind) && frames.length > 0);
    const own = OF_EVERYONE.includes(row) ? [] : marks.filter(({ actor }) => actor === selected);
    return own.length ? own : marks;
  }

  #share(frame) {
    return (frame - this.run.first) / (this.run.last - this.run.first || 1);
  }

  draw(moment) {
    const { run, view } = this;
    Object.assign(this.#scrub, { min: run.first, max: run.last, value: view.frame });
    this.#scrub.setAttribute("aria-valuetext", seconds(moment.time));
    if (Number(this.#speed.value) !== view.speed) this.#speed.value = view.speed;
    this.#play.setAttribute("aria-pressed", view.playing);
    this.#track.style.setProperty("--at", this.#share(moment.frame));
    const end = run.watched ? run.timeOf(run.last) : seconds(run.timeOf(run.last));
    fill(this.#clock, el("b#time", seconds(moment.time)), el("span#length", `of ${end}`));
    const drawnFor = JSON.stringify([
      view.actor,
      run.version,
      this.#moreMarks(run),
      this.#canvas.clientWidth,
      colour("ink"),
    ]);
    if (drawnFor !== this.#drawnFor) this.#drawMarks();
    this.#drawnFor = drawnFor;
  }

  #drawMarks() {
    const isUsual = (row) => (this.run.watched ? row === "errors" : !ONLY_IF_MARKED.includes(row));
    const isShown = ([row]) => isUsual(row) || this.#marksIn(row).length > 0;
    const rows = Object.entries(ROWS).filter(isShown);
    this.#track.style.setProperty("--marks", `${rows.length * ROW_HEIGHT}px`);
    const { pen, width } = surface(this.#canvas);
    const paint = (marks, index, opacity) => {
      pen.globalAlpha = opacity;
      for (const kind of rows[index][1]) {
        const frames = marks.filter((mark) => mark.kind === kind).flatMap((mark) => mark.frames);
        pen.fillStyle = colour(kind);
        for (const x of new Set(frames.map((frame) => Math.round((width - THUMB) * this.#share(frame))))) {
          const reach = kind === "failed" ? 4 : 1; // so that it shows from under the line of the time
          pen.fillRect(x + THUMB / 2 - reach, index * ROW_HEIGHT + 3, 2 * reach, ROW_HEIGHT - 5);
        }
      }
    };
    const names = rows.map(([row, kinds], index) => {
      const marks = this.#marksIn(row, this.view.actor);
      paint(this.#marksIn(row, undefined), index, 0.25);
      paint(marks, index, 1);
      const count = marks.reduce((total, { frames }) => total + frames.length, 0);
      const tone = row === "expectations" ? marks.at(-1).kind : kinds.at(-1);
      const arrow = (sign, word, direction) =>
        button(".link", { "data-jump": row, "data-direction": direction, title: `${word} of the ${row}` }, sign);
      return el(
        "div",
        el("span", { style: `color: var(--${tone})` }, row),
        el("b", count),
        arrow("‹", "The previous", -1),
        arrow("›", "The next", 1),
      );
    });
    fill(this.#names, names);
  }
}
