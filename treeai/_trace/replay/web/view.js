// What a person is looking at. Components read it, change it with `set`, and are drawn again when it changes.

export class View extends EventTarget {
  frame = 0;
  /** How far playback has come from the frame before to this one. */
  blend = 1;
  playing = false;
  speed = 1;
  /** The selected actor's id. */
  actor = null;
  /** The key of the selected row of its trees. */
  row = null;
  /** The context whose evaluation was asked for. */
  context = null;
  /** The chosen tab of each group of tabs. */
  tabs = {};
  /** Whether each part that was folded or unfolded by hand is open, by its key. */
  folds = new Map();
  /** Whether large trees are shown whole. */
  unfolded = false;
  /** Goes up with each change, except those that playback makes. */
  version = 0;

  set(changes) {
    this.version++;
    this.play(changes);
  }

  /** As `set`, for a change of time alone. */
  play(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
  }

  select(actor) {
    this.set({ actor, row: null, context: null });
  }

  /** Stop at a frame. */
  goTo(frame) {
    this.play({ frame, blend: 1, playing: false });
  }

  /** Stop at a frame in which an error or a warning happened, with its actor selected. */
  showProblem(problem, frame) {
    this.goTo(frame);
    this.set({ folds: new Map(), tabs: { ...this.tabs, overview: "Errors" } });
    this.select(problem.actor ?? this.actor);
  }
}
