// The world at one frame.

export class Moment {
  #holders = null;

  constructor(run, chunk, { frame, time, problems }) {
    Object.assign(this, { run, frame, time, problems, world: chunk.world, traces: chunk.traces });
    const living = chunk.actors.filter((history) => history.born <= frame && frame < history.died);
    this.actors = new Map(living.map((history) => [history.id, new Actor(history, frame, run.up, chunk)]));
    this.contexts = [...this.actors.values()].filter((actor) => actor.field("evaluation"));
    this.places = chunk.world.value("fields", "places", frame) ?? [];
    this.lanes = Array.from({ length: run.lane_count }, (_, index) => {
      const lane = chunk.world.value("fields", `lane ${index}`, frame) ?? [0, 0, 0, 0];
      const [leftCount, rightCount, leftPower, rightPower] = lane;
      const balance = leftPower + rightPower ? rightPower / (leftPower + rightPower) : 0.5;
      return { index, leftCount, rightCount, leftPower, rightPower, balance };
    });
  }

  /** The units that hold a target's slots: `{unit, context, ended}`. A claim outlasts its order, until an evaluation. */
  holdersOf(target) {
    this.#holders ??= Map.groupBy(
      [...this.actors.values()].flatMap((actor) => this.#claimOf(actor) ?? []),
      (claim) => claim.target,
    );
    return this.#holders.get(target) ?? [];
  }

  /** A unit has one claim: that of the session which assigned it last. */
  #claimOf(actor) {
    const age = ({ context }) => this.actors.get(context)?.field("evaluation").time;
    const claims = actor.verdicts.filter(({ kind }) => kind !== "idle").sort((a, b) => age(a) - age(b));
    const last = claims.find(({ kind }) => kind === "assigned") ?? claims.at(-1);
    return last && { unit: actor, context: last.context, target: last.claim, ended: last.kind === "ended" };
  }
}

class Actor {
  #chunk;

  constructor(history, frame, up, chunk) {
    this.#chunk = chunk;
    Object.assign(
      this,
      { history, frame, id: history.id, unit: history.unit },
      history.value("fields", "labels", frame),
    );
    this.position = history.position(frame); // on the map, with its height last
    this.coordinates = this.position && up === "y" ? [0, 2, 1].map((axis) => this.position[axis]) : this.position;
    const [text, target, owner, locked, priority] = this.field("order") ?? [];
    this.order = text === undefined ? null : { text, target, owner, locked, priority };
  }

  field(name) {
    return this.history.value("fields", name, this.frame);
  }

  entries(table) {
    return this.history.entries(table, this.frame);
  }

  number(property) {
    const value = this.history.value("properties", property, this.frame);
    return typeof value === "number" ? value : null;
  }

  /** Its running state trees: `{call, tree, path, since}`, and the `cause`, `location` and id (`by`) of what led there. */
  get states() {
    return this.entries("states").map(({ key, value, since }) => {
      const [call, ...name] = key.split(">>");
      return { call, tree: name.join(">>"), since, ...value };
    });
  }

  /** What each open session says of it, as view/page.py words it. */
  get verdicts() {
    return this.entries("verdicts").map(({ key, value }) => ({ context: key, ...value }));
  }

  /**
   * Its latest answer to each question: `{kind, subject, call, within, location, opening, outcome, text, until}`.
   * `until` is the last frame in which it stood, or null if it still does.
   */
  get answers() {
    const { questions, sentences } = this.#chunk;
    return this.entries("answers").map(({ key, value, since }) => {
      const [outcome, text] = sentences[Math.abs(value)];
      return { ...questions[key], outcome, text, until: value < 0 ? since - 1 : null };
    });
  }

  /** The share of its full health that is left, or null if it has no health. */
  get vigour() {
    const health = this.number("health");
    const full = this.number("max_health") ?? this.field("peak_health");
    return health === null ? null : Math.min(1, Math.max(0, health / full || 0));
  }

  /** It takes a side and thinks, but is no unit, and the lanes do not count it. */
  get isSpawner() {
    return Boolean(this.side) && !this.unit && this.field("brains") !== null && this.number("power") === null;
  }
}
