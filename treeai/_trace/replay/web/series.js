// Values over time, as series.py packs them.

export function sums(differences) {
  let total = 0;
  return differences.map((difference) => {
    total += difference;
    return total;
  });
}

/** The index of the last of these sorted numbers that is at most `limit`, or -1. */
export function lastUpTo(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const seriesByKey = (table) => new Map(table.map(([key, gaps, values]) => [key, { frames: sums(gaps), values }]));

/** What one actor, or the world, goes through in a chunk. */
export class ValueHistory {
  #packed;
  #tables = new Map();
  #frames;
  #axes;
  #edited;
  #drawn = { count: 0, shapes: [] };

  constructor(packed, scale) {
    const { id, unit, born, died, track } = packed;
    Object.assign(this, { id, unit, born, died: died ?? Infinity });
    this.#packed = packed;
    this.#frames = sums(track[0]);
    this.#edited = sums(packed.shapes[0]);
    this.#axes = track[1].map((steps) => sums(steps).map((step) => step / scale));
  }

  #table(name) {
    if (!this.#tables.has(name)) this.#tables.set(name, seriesByKey(this.#packed.tables[name] ?? []));
    return this.#tables.get(name);
  }

  position(frame) {
    const index = lastUpTo(this.#frames, frame);
    return index < 0 ? null : this.#axes.map((axis) => axis[index]);
  }

  /** What it shows on the field. Each list of shapes is made by editing the one before, so the latest is kept. */
  shapes(frame) {
    const count = lastUpTo(this.#edited, frame) + 1;
    let { count: done, shapes } = count < this.#drawn.count ? { count: 0, shapes: [] } : this.#drawn;
    for (const edits of this.#packed.shapes[1].slice(done, count)) {
      shapes = edits.flatMap((edit) => (Array.isArray(edit) ? shapes.slice(edit[0], edit[0] + edit[1]) : edit));
    }
    this.#drawn = { count, shapes };
    return shapes;
  }

  /** A key's value in one of the tables that series.py lists. Null if it has none. */
  value(table, key, frame) {
    const series = this.#table(table).get(key);
    return series?.values[lastUpTo(series.frames, frame)] ?? null;
  }

  /** A table's keys, each with its value, the frame that set it, and the value before that. */
  entries(table, frame) {
    return [...this.#table(table)].flatMap(([key, { frames, values }]) => {
      const index = lastUpTo(frames, frame);
      return values[index] == null ? [] : [{ key, value: values[index], since: frames[index], was: values[index - 1] }];
    });
  }

  /** The latest lines of its log, newest first. */
  log(frame, most) {
    const { frames, values } = this.#table("fields").get("log") ?? { frames: [], values: [] };
    const end = lastUpTo(frames, frame) + 1;
    const start = Math.max(0, end - most);
    const line = ([kind, text, actor], index) => ({ frame: frames[start + index], kind, text, actor });
    return values.slice(start, end).map(line).reverse();
  }
}
