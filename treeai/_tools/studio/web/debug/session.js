// The page's copy of what the debugger knows, which it keeps up to date by asking again and again.

import { Connection } from "../connection.js";
import { Run } from "../replay/run.js";
import { View } from "../replay/view.js";

const POLL_MS = 50;
const PATIENCE_MS = 4000;

/**
 * Announces `state` when that or `isLost` has changed, `frames` when the run has grown, and `run` before those if it
 * is a new one.
 */
export class Session extends EventTarget {
  /** What `debug.view` last gave as the state, or null before its first answer. */
  state = null;
  /** Null until there is a frame. From then on it is one object, which starts again with each run of the world. */
  run = null;
  view = new View();
  /** Whether the last request for a view found no server. */
  isLost = false;
  #requests = new Connection();
  #views = new Connection();
  #cursor = null;
  #edited = 0; // the first frame of the latest assets, if a game has reloaded

  constructor() {
    super();
    this.#poll();
  }

  /** Ask the server, apart from the views. */
  call(method, params) {
    return this.#requests.call(method, params);
  }

  /** As `call`, but a refusal gives nothing, and is said. */
  tell(method, params) {
    return this.call(method, params).catch(({ message, offline }) => {
      if (!offline) this.say(message);
    });
  }

  /** Play a scenario as it is written. By default, the one on the screen with its seed. */
  start(name = this.state.scenario, seed = this.state.seed) {
    const setsAside = name === this.state.scenario && this.state.by_hand.some(({ enabled }) => enabled);
    if (setsAside) this.say("This run is as the scenario is written. Your changes are set aside, under By hand.");
    return this.tell("scenario.start", { name, seed });
  }

  /** Announce a `notice`, whose `detail` is the message. */
  say(message) {
    this.dispatchEvent(new CustomEvent("notice", { detail: message }));
  }

  /** Whether the rows on the screen have the ids that breakpoints go by. */
  get showsLatestAssets() {
    return this.view.frame >= this.#edited;
  }

  on(types, listener) {
    for (const type of types) this.addEventListener(type, listener);
  }

  async #poll() {
    for (;;) {
      // A game that is held in a Python debugger, or in native code, holds the server's threads too.
      const timer = setTimeout(() => this.state && this.#take({ state: { ...this.state, silent: true } }), PATIENCE_MS);
      try {
        this.#take(await this.#views.call("debug.view", { cursor: this.#cursor }));
      } catch (error) {
        if (!error.offline) reportError(error);
        this.isLost = Boolean(error.offline);
        this.#cursor = null; // since the run keeps a chunk that failed to load
        this.dispatchEvent(new Event("state"));
      }
      clearTimeout(timer);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  #take({ state, history }) {
    const isChanged = this.isLost || JSON.stringify(state) !== JSON.stringify(this.state);
    const version = this.state?.version ?? state.version;
    this.isLost = false;
    this.state = state;
    if (history) this.#extend(history);
    if (version !== state.version) this.#follow(version);
    if (history?.about || state.mode !== "game") this.#edited = 0;
    if (isChanged) this.dispatchEvent(new Event("state"));
  }

  /** Keep the selected row and the folds on their rows, whose ids an edit may have changed. */
  async #follow(version) {
    const { view, run } = this;
    this.#edited = run?.last ?? 0;
    const { row } = view;
    const moves = await this.tell("debug.moves", { version });
    const moved = (key) => {
      if (!moves) return null;
      const ids = key.split(">").map((id) => (Object.hasOwn(moves, id) ? moves[id] : id));
      return ids.includes(null) ? null : ids.join(">");
    };
    const folds = new Map([...view.folds].map(([key, isOpen]) => [moved(key), isOpen]));
    view.set({ row: row && row === view.row ? moved(row) : view.row, folds });
  }

  #extend({ cursor, first, summaries, chunk, about, trees = [] }) {
    this.#cursor = cursor;
    this.run ??= new Run(about);
    if (about) this.run.restart(about, trees);
    for (const summary of summaries) {
      const kept = () => this.call("debug.chunk", { run: cursor[0], start: summary.start });
      this.run.add(summary, summary === summaries.at(-1) ? () => chunk : kept);
    }
    this.run.dropBefore(first);
    if (about) this.dispatchEvent(new Event("run"));
    this.dispatchEvent(new Event("frames"));
  }
}
