// Text on the field. Each label takes the first free spot beside its actor, and a minor one gives way if there is none.

import { write } from "./ground.js";
import { colour } from "./palette.js";

const HEIGHT = 14;

export class Labels {
  constructor(pen, figures) {
    this.pen = pen;
    this.taken = figures.map(({ at: [x, y], radius }) => [x - radius, y - radius - 6, x + radius, y + radius]);
  }

  claims(figure, [used, capacity]) {
    if (!used && capacity === null) return;
    const full = capacity !== null && used >= capacity;
    const [ink, paper] = full ? ["on-full", "full"] : [used ? "ink" : "dim", "shade"];
    this.#put(`${used}/${capacity ?? "∞"}`, figure, ["right", "above", "left", "below"], ink, paper, used > 0);
  }

  name(figure, selected) {
    const [ink, paper] = selected ? ["selected", "ground"] : ["dim", null];
    const clear = { at: figure.at, radius: figure.radius + (selected ? 4 : 0) };
    this.#put(figure.actor.id, clear, ["below", "left", "above", "right"], ink, paper, selected);
  }

  #put(text, { at: [x, y], radius }, sides, ink, paper, matters) {
    const width = this.pen.measureText(text).width + 5;
    const corners = {
      right: [x + radius + 4, y - HEIGHT / 2],
      left: [x - radius - 4 - width, y - HEIGHT / 2],
      above: [x - width / 2, y - radius - 8 - HEIGHT],
      below: [x - width / 2, y + radius + 2],
    };
    const boxes = sides.map((side) => corners[side]).map(([left, top]) => [left, top, left + width, top + HEIGHT]);
    const isFree = (a) => !this.taken.some((b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]);
    const box = boxes.find(isFree) ?? (matters && boxes[0]);
    if (!box) return;
    this.taken.push(box);
    this.pen.fillStyle = paper ? colour(paper) : "transparent";
    this.pen.fillRect(box[0], box[1], width, HEIGHT);
    write(this.pen, text, [box[0] + width / 2, box[1] + HEIGHT / 2 + 0.5], colour(ink));
  }
}
