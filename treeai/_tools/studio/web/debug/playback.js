// The replay's controls, for a world that is still going on. At the newest frame they work the world itself.
// Going back pauses it, and playing from there stops at the newest frame.

import { Playback } from "../replay/playback.js";
import { frameOf } from "../what_if/moments.js";

const LONGEST_GLIDE = 1000; // milliseconds
const SLACK = 1.25; // so that a glide is seldom over before the next frames come

export class LivePlayback extends Playback {
  /** Whether the view keeps up with the world. */
  isNow = true;
  #session;
  #shown = 0; // the frame to which this last moved the view
  #clock = 0; // the game time that the field shows
  #arrived = 0;
  #gap = 100; // the usual milliseconds between two arrivals of frames
  #request = 0;
  #speed = 1; // as the server last had it
  #past = null; // the time that is looked back at, and the `starts` of its run
  #awaited = null; // the same, while that run is played again and has yet to pass it

  constructor(session) {
    super(session.run, session.view);
    this.#session = session;
    session.on(["run"], () => {
      this.#awaited ??= this.isNow ? null : this.#past;
      this.toNow();
    });
    session.on(["frames"], () => this.isNow && (this.#isRunning ? this.#glide() : this.toNow()));
    session.on(["state"], () => this.#obeyState());
    session.on(["frames", "state"], () => this.#lookBackAgain());
    this.view.addEventListener("change", () => this.#obeyView());
    this.toNow();
  }

  get #isRunning() {
    const { state, isLost } = this.#session;
    return !(isLost || state.paused || state.ended || state.replaying);
  }

  toNow() {
    cancelAnimationFrame(this.#request);
    this.isNow = true;
    this.#clock = this.run.timeOf(this.run.last);
    this.#show(this.run.last, 1);
  }

  #show(frame, blend) {
    this.#shown = frame;
    this.view.play({ frame, blend, playing: this.#isRunning });
  }

  /** An edit plays the run again, which does not take a person away from the moment that they were looking at. */
  #lookBackAgain() {
    if (!this.#awaited) return;
    const { time, starts } = this.#awaited;
    const { state, run, view } = this.#session;
    const isSameRun = starts === state.starts;
    const frame = isSameRun ? frameOf(run, time) : null;
    if (isSameRun && state.replaying && (frame ?? run.last) === run.last) return;
    this.#awaited = null;
    if (frame !== null) view.goTo(frame);
  }

  #obeyState() {
    const { speed = this.#speed } = this.#session.state;
    if (speed !== this.#speed) {
      this.#speed = speed;
      this.view.set({ speed });
    }
    if (this.isNow && this.view.playing !== this.#isRunning) this.toNow();
  }

  /** Links, marks and the scrubber move the view themselves. */
  #obeyView() {
    const { run, view } = this;
    const { state } = this.#session;
    if (state.mode === "scenario" && view.speed !== this.#speed) {
      this.#speed = view.speed;
      this.#session.tell("scenario.set_speed", { speed: view.speed });
    }
    if (!this.isNow && view.frame === run.last && !view.playing) this.toNow();
    else if (this.isNow && view.frame !== this.#shown && view.frame !== run.last) {
      cancelAnimationFrame(this.#request);
      this.isNow = false;
      if (!state.paused) this.#session.tell("debug.pause");
      view.set({ playing: false });
    }
    if (!this.isNow) this.#past = { time: run.timeOf(view.frame), starts: state.starts };
  }

  /** Frames come in bunches, so move evenly to the newest, in about the time that the next bunch will take. */
  #glide() {
    const { run } = this;
    const start = performance.now();
    const from = Math.max(this.#clock, run.timeOf(run.first));
    const to = run.timeOf(run.last);
    if (start - this.#arrived < LONGEST_GLIDE) this.#gap += (start - this.#arrived - this.#gap) / 4;
    this.#arrived = start;
    const move = () => {
      const share = (performance.now() - start) / (SLACK * this.#gap);
      this.#clock = from + (to - from) * share;
      if (this.#clock >= to || from === to) return this.toNow();
      const frame = run.frameAt(this.#clock) + 1;
      const before = run.timeOf(frame - 1);
      this.#show(frame, (this.#clock - before) / (run.timeOf(frame) - before));
      this.#request = requestAnimationFrame(move);
    };
    cancelAnimationFrame(this.#request);
    this.#request = requestAnimationFrame(move);
  }

  step(frames) {
    if (!this.isNow || frames <= 0) return super.step(frames);
    if (!this.#session.state.ended) this.#session.tell("debug.step", { ticks: frames });
  }

  toggle() {
    if (!this.isNow) return super.toggle();
    const { paused, ended } = this.#session.state;
    if (ended) this.#session.start();
    this.#session.tell(paused ? "debug.resume" : "debug.pause");
  }

  /** Pause the world, and show it as it is. */
  stop() {
    if (!this.#session.state.paused) this.#session.tell("debug.pause");
    this.toNow();
  }
}
