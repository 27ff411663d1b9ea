// A run, as parts that chunks.py makes. Parts can be added and dropped at any time, and each change is announced.

import { Moment } from "./moment.js";
import { lastUpTo, sums, ValueHistory } from "./series.js";

const CHUNKS_KEPT = 8;

export class Run extends EventTarget {
  /** Every tree that has been defined, by its number. A reload defines new ones, which keep their ids. */
  trees = new Map();
  /** Goes up with each change. */
  version = 0;
  #parts = [];
  #starts = [];
  #startTimes = [];
  #chunks = new Map();
  #derived = new Map();

  constructor(about) {
    super();
    Object.assign(this, about);
  }

  /** Forget everything, to become another run. `trees` were defined before its first part, which must come at once. */
  restart(about, trees) {
    this.#remove(0, this.#parts.length);
    Object.assign(this, about, { trees: new Map(trees.map((tree) => [tree.number, tree])) });
  }

  /** Add the latest part, or replace it with a longer one. `load` gives its chunk, or a promise of it. */
  add(summary, load) {
    const { start, teams, extent, lane_count } = summary;
    if (this.#starts.at(-1) === start) this.#remove(this.#parts.length - 1, 1);
    const times = sums(summary.times).map((microseconds) => microseconds / 1e6);
    const marks = summary.marks.map(([kind, actor, gaps]) => ({ kind, actor, frames: sums(gaps) }));
    const problems = summary.problems.map((problem) => ({ ...problem, frames: sums(problem.frames) }));
    this.#parts.push({ start, times, marks, problems, amending: summary.amending, actors: summary.actors, load });
    this.#starts.push(start);
    this.#startTimes.push(times[0]);
    for (const tree of summary.trees) this.trees.set(tree.number, tree);
    Object.assign(this, { teams, extent, lane_count });
    this.#changed();
  }

  /** Forget the parts that end before a frame. */
  dropBefore(frame) {
    this.#remove(0, Math.max(0, lastUpTo(this.#starts, frame)));
    this.#changed();
  }

  #remove(index, count) {
    for (const part of this.#parts.splice(index, count)) this.#chunks.delete(part);
    this.#starts.splice(index, count);
    this.#startTimes.splice(index, count);
  }

  #changed() {
    this.version++;
    this.#derived.clear();
    this.dispatchEvent(new Event("change"));
  }

  get first() {
    return this.#starts[0];
  }

  get last() {
    return this.#starts.at(-1) + this.#parts.at(-1).times.length - 1;
  }

  /** The nearest frame that the run has. */
  clamp(frame) {
    return Math.min(this.last, Math.max(this.first, frame));
  }

  /** A frame's time, or undefined if the frame has been dropped. */
  timeOf(frame) {
    const part = this.#partOf(frame);
    return part?.times[frame - part.start];
  }

  /** The last frame up to a time, or else the first. */
  frameAt(time) {
    const part = this.#parts[lastUpTo(this.#startTimes, time)];
    return part ? part.start + lastUpTo(part.times, time) : this.first;
  }

  #partOf(frame) {
    return this.#parts[lastUpTo(this.#starts, frame)];
  }

  /** The definition that the tree with this id had at a frame. */
  treeWithId(id, frame) {
    return [...this.trees.values()].findLast((tree) => tree.nodes[0].id === id && tree.since <= frame);
  }

  #derive(name, make) {
    if (!this.#derived.has(name)) this.#derived.set(name, make());
    return this.#derived.get(name);
  }

  /** The timeline's marks: `{kind, actor, frames}`. */
  get marks() {
    return this.#derive("marks", () => this.#parts.flatMap((part) => part.marks));
  }

  /** Each different error or warning, in the order in which they began, with all its `frames`. */
  get problems() {
    return this.#derive("problems", () => {
      const all = this.#parts.flatMap((part) => part.problems);
      const alike = Map.groupBy(all, ({ frames: _, ...problem }) => JSON.stringify(problem));
      return [...alike.values()].map((group) => ({ ...group[0], frames: group.flatMap(({ frames }) => frames) }));
    });
  }

  /** The problems of one frame and of any that it amends, errors first. */
  problemsAt(frame) {
    const { problems, amending } = this.#partOf(frame);
    const found = problems.filter(({ frames }) => frames[lastUpTo(frames, frame)] === frame);
    if (amending.includes(frame) && frame > this.first) found.push(...this.problemsAt(frame - 1));
    return found.sort((a, b) => a.kind.localeCompare(b.kind));
  }

  /** Every actor there has been, by id: `{id, words, lives}`. An id that was used again has several lives. */
  get roster() {
    return this.#derive("roster", () => {
      const roster = new Map();
      for (const [id, born, died, words] of this.#parts.flatMap((part) => part.actors)) {
        const lives = (roster.get(id)?.lives ?? []).filter((life) => life.born !== born);
        roster.set(id, { id, words, lives: [...lives, { born, died: died ?? Infinity }] });
      }
      return roster;
    });
  }

  /** The world at a frame. */
  async moment(frame) {
    const [time, problems] = [this.timeOf(frame), this.problemsAt(frame)]; // now, as its part may be dropped meanwhile
    return new Moment(this, await this.chunkAt(frame), { frame, time, problems });
  }

  chunkAt(frame) {
    const part = this.#partOf(frame);
    const chunk = this.#chunks.get(part) ?? open(part);
    this.#chunks.delete(part); // so that the map runs from the least recently used
    this.#chunks.set(part, chunk);
    if (this.#chunks.size > CHUNKS_KEPT) this.#chunks.delete(this.#chunks.keys().next().value);
    return chunk;
  }
}

async function open(part) {
  const { scale, world, actors, traces, questions, sentences } = await part.load();
  return {
    traces,
    questions,
    sentences,
    world: new ValueHistory(world, scale),
    actors: actors.map((actor) => new ValueHistory(actor, scale)),
  };
}
