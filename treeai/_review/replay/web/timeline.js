// The timeline: playing, stepping and scrubbing, by pointer and by key, and the marks along it.

import { byId, el, fill, seconds, surface } from "./dom.js";
import { MARKS } from "./palette.js";
import { lastUpTo } from "./series.js";

const ROWS = {
  transitions: ["transition"],
  evaluations: ["evaluation"],
  removals: ["removal"],
  errors: ["warning", "error"],
};
const ROW_HEIGHT = 14;
const THUMB = 14;

export class Timeline {
  frame = 0;
  blend = 1;
  #clock = null; // game time, while it plays
  #request = 0;
  #drawnFor;

  constructor(replay, redraw) {
    Object.assign(this, { replay, redraw });
    byId("scrub").max = replay.last;
    byId("scrub").addEventListener("input", (event) => this.seek(event.target.valueAsNumber));
    byId("start").addEventListener("click", () => this.seek(0));
    byId("back").addEventListener("click", () => this.step(-1));
    byId("play").addEventListener("click", () => this.toggle());
    byId("forward").addEventListener("click", () => this.step(1));
    byId("end").addEventListener("click", () => this.seek(replay.last));
    document.addEventListener("keydown", (event) => this.#press(event));
    byId("length").textContent = `of ${seconds(replay.times[replay.last])}`;
  }

  seek(frame) {
    this.frame = Math.min(this.replay.last, Math.max(0, frame));
    this.blend = 1;
    if (this.#clock !== null) this.#clock = this.replay.times[this.frame];
    this.redraw();
  }

  step(frames) {
    this.#pause();
    this.seek(this.frame + frames);
  }

  toggle() {
    if (this.#clock !== null) return this.step(0);
    this.#clock = 0;
    this.seek(this.frame === this.replay.last ? 0 : this.frame);
    this.#playFrom(performance.now());
  }

  get playing() {
    return this.#clock !== null;
  }

  /** Go to the next mark in a row, or to the one before. */
  jump(row, direction, selected) {
    const frames = this.#marksIn(row, selected).map(({ frames }) =>
      direction > 0 ? frames[lastUpTo(frames, this.frame) + 1] : frames[lastUpTo(frames, this.frame - 1)],
    );
    const steps = frames.filter((frame) => frame !== undefined).map((frame) => Math.abs(frame - this.frame));
    if (steps.length) this.step(direction * steps.reduce((a, b) => Math.min(a, b)));
  }

  #pause() {
    this.#clock = null;
    cancelAnimationFrame(this.#request);
  }

  #playFrom(then) {
    this.#request = requestAnimationFrame((now) => {
      const { times, last } = this.replay;
      this.#clock += (Math.min(250, Math.max(0, now - then)) / 1000) * Number(byId("speed").value);
      if (this.#clock >= times[last]) return this.step(last);
      this.frame = lastUpTo(times, this.#clock) + 1;
      this.blend = (this.#clock - times[this.frame - 1]) / (times[this.frame] - times[this.frame - 1]);
      this.redraw();
      this.#playFrom(now);
    });
  }

  #press(event) {
    const speed = byId("speed");
    const shift = (by) => {
      speed.selectedIndex = Math.min(speed.length - 1, Math.max(0, speed.selectedIndex + by));
    };
    const stride = event.shiftKey ? 10 : 1;
    const inList = event.target instanceof HTMLSelectElement; // which needs up and down itself
    const action = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.step(-stride),
      ArrowRight: () => this.step(stride),
      ArrowUp: !inList && (() => shift(1)),
      ArrowDown: !inList && (() => shift(-1)),
      Home: () => this.seek(0),
      End: () => this.step(this.replay.last),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.key === " " && event.target instanceof HTMLButtonElement) event.target.blur(); // or it is clicked too
    action();
  }

  /** The selected actor's marks, or everyone's if it has none there. Removals and errors concern everyone. */
  #marksIn(row, selected) {
    const marks = this.replay.marks.filter(({ kind }) => ROWS[row].includes(kind));
    const own = ["removals", "errors"].includes(row) ? [] : marks.filter(({ actor }) => actor === selected);
    return own.length ? own : marks;
  }

  draw(moment, selected) {
    byId("scrub").value = this.frame;
    byId("scrub").setAttribute("aria-valuetext", seconds(moment.time));
    byId("time").value = seconds(moment.time);
    byId("play").setAttribute("aria-pressed", this.playing);
    byId("timeline").style.setProperty("--at", moment.frame / (this.replay.last || 1));
    const canvas = byId("timeline").querySelector("canvas");
    const drawnFor = JSON.stringify([selected, canvas.clientWidth]);
    if (drawnFor !== this.#drawnFor) this.#drawMarks(canvas, selected);
    this.#drawnFor = drawnFor;
  }

  #drawMarks(canvas, selected) {
    const { pen, width } = surface(canvas);
    const paint = (marks, top, opacity) => {
      pen.globalAlpha = opacity;
      for (const kind of Object.keys(MARKS)) {
        const frames = marks.filter((mark) => mark.kind === kind).flatMap((mark) => mark.frames);
        pen.fillStyle = MARKS[kind];
        for (const x of new Set(
          frames.map((frame) => Math.round(((width - THUMB) * frame) / (this.replay.last || 1))),
        )) {
          pen.fillRect(x + THUMB / 2 - 1, top + 3, 2, ROW_HEIGHT - 5);
        }
      }
    };
    const names = Object.keys(ROWS).map((row, index) => {
      const marks = this.#marksIn(row, selected);
      paint(this.#marksIn(row, undefined), index * ROW_HEIGHT, 0.25);
      paint(marks, index * ROW_HEIGHT, 1);
      const count = marks.reduce((total, { frames }) => total + frames.length, 0);
      const arrow = (sign, word, direction) =>
        el("button.link", { "data-jump": row, "data-direction": direction, title: `${word} of the ${row}` }, sign);
      return el(
        `div.${row}`,
        el("span", row),
        el("b", count),
        arrow("‹", "The previous", -1),
        arrow("›", "The next", 1),
      );
    });
    fill(byId("mark-names"), names);
  }
}
