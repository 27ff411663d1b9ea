// Playing and stepping through a run, and the keys that do so.

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

export class Playback {
  #clock = 0; // game time, while it plays
  #request = 0;

  constructor(run, view) {
    Object.assign(this, { run, view });
  }

  /** Go to a frame, and play on from there if it was playing. */
  seek(frame) {
    const { run, view } = this;
    this.#clock = run.timeOf(run.clamp(frame));
    view.play({ frame: run.clamp(frame), blend: 1 });
  }

  step(frames) {
    this.view.goTo(this.run.clamp(this.view.frame + frames));
  }

  toggle() {
    const { run, view } = this;
    if (view.playing) return this.step(0);
    this.seek(view.frame === run.last ? run.first : view.frame);
    view.play({ playing: true });
    cancelAnimationFrame(this.#request);
    this.#playFrom(performance.now());
  }

  #playFrom(then) {
    const { run, view } = this;
    this.#request = requestAnimationFrame((now) => {
      if (!view.playing) return;
      this.#clock += (Math.min(250, Math.max(0, now - then)) / 1000) * view.speed;
      if (this.#clock >= run.timeOf(run.last)) return view.goTo(run.last);
      const frame = run.frameAt(this.#clock) + 1;
      const [before, after] = [run.timeOf(frame - 1), run.timeOf(frame)];
      view.play({ frame, blend: Math.max(0, (this.#clock - before) / (after - before)) });
      this.#playFrom(now);
    });
  }

  /** Obey a key, unless what has the focus needs that key itself. */
  press(event) {
    const { run, view } = this;
    const { key, target } = event;
    const isTyping = target.matches("input:not([type=range]), textarea, select, [contenteditable]");
    const isPressing = key === " " && target.matches("button, summary, a");
    if (isTyping || isPressing || event.altKey || event.ctrlKey || event.metaKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const shift = (by) => view.set({ speed: SPEEDS[SPEEDS.indexOf(view.speed) + by] ?? view.speed });
    const action = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.step(-stride),
      ArrowRight: () => this.step(stride),
      ArrowUp: () => shift(1),
      ArrowDown: () => shift(-1),
      Home: () => this.seek(run.first),
      End: () => view.goTo(run.last),
      Escape: () => (run.watched ? view.set({ row: null }) : view.select(null)),
    }[key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
