// The field: the actors, their orders and the claims on them, and the pointer among them.

import { Camera } from "./camera.js";
import { drawClaims } from "./claims.js";
import { el, surface } from "./dom.js";
import { drawGrid, line } from "./ground.js";
import { Labels } from "./labels.js";
import { drawLanes, drawSpawner, spawnerLine } from "./lanes.js";
import { actorColour, colour, healthColour } from "./palette.js";
import { drawCones, drawContacts, drawNoises } from "./senses.js";
import { drawShapes } from "./shapes.js";

const FONT = "11px system-ui, sans-serif";
const MOST_NAMED = 40;
const REACH = 14;
const FAINT = 0.4; // the drawings of others, while an actor that has some is selected

export class Field {
  #figures = new Map();
  #spawners = [];

  constructor(view, redraw) {
    const canvas = el("canvas", { role: "img", "aria-label": "The field" });
    Object.assign(this, { view, canvas, camera: new Camera(), element: el("div#field", canvas) });
    const pointOf = (event) => [event.offsetX, event.offsetY];
    let dragged = 0;
    canvas.addEventListener("pointerdown", () => {
      dragged = 0;
    });
    canvas.addEventListener("pointermove", (event) => {
      const id = this.#actorAt(pointOf(event));
      canvas.title = id ?? "";
      canvas.style.cursor = id === null ? "" : "pointer";
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      this.camera.pan(event.movementX, event.movementY);
      redraw();
    });
    canvas.addEventListener("click", (event) => dragged < 4 && view.select(this.#actorAt(pointOf(event))));
    canvas.addEventListener("dblclick", () => {
      this.camera.reset();
      redraw();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.camera.magnify(Math.exp(-event.deltaY / 400), pointOf(event));
      redraw();
    });
  }

  #actorAt([x, y]) {
    const within = (low, high, value) => Math.max(0, Math.min(low, high) - value, value - Math.max(low, high));
    const distances = [
      ...[...this.#figures.values()].map(({ actor, at }) => [actor.id, Math.hypot(at[0] - x, at[1] - y)]),
      ...this.#spawners.map(({ actor, ends: [a, b] }) => [
        actor.id,
        REACH / 2 + Math.hypot(within(a[0], b[0], x), within(a[1], b[1], y)),
      ]),
    ];
    return distances.reduce((best, next) => (next[1] <= best[1] ? next : best), [null, REACH])[0];
  }

  draw(moment) {
    const { pen, width, height } = surface(this.canvas);
    const { camera } = this;
    const { actor: selected, blend } = this.view;
    camera.fit(moment.run, width, height);
    this.#arrange(moment, blend);
    pen.font = FONT;
    drawGrid(pen, camera, width, height);
    drawLanes(pen, camera, moment);
    drawCones(pen, camera, this.#figures, selected);
    drawShapes(pen, camera, moment.world.shapes(moment.frame), colour("dim"));
    this.#drawSketches(pen, moment, selected);
    drawNoises(pen, camera, moment);
    drawContacts(pen, camera, this.#figures, selected, moment);
    for (const { actor, ends } of this.#spawners) drawSpawner(pen, ends, actor, actor.id === selected);
    for (const figure of this.#figures.values()) this.#drawOrder(pen, figure, selected);
    for (const figure of this.#figures.values()) drawActor(pen, figure, figure.actor.id === selected);
    drawClaims(pen, this.#figures);
    const places = moment.places.map(({ position, claims }) => ({ at: camera.toScreen(position), radius: 3, claims }));
    for (const { at } of places) drawCross(pen, at);
    const inSight = [...this.#figures.values()].filter(({ at: [x, y] }) => x > 0 && x < width && y > 0 && y < height);
    const hasRoomForNames = inSight.length <= MOST_NAMED && (!moment.lanes.length || camera.zoom > 1.5);
    label(pen, inSight, places, selected, hasRoomForNames);
  }

  #arrange({ actors, run, frame }, blend) {
    const size = Math.min(7, Math.max(3, (40 * this.camera.zoom) / Math.sqrt(actors.size)));
    this.#figures.clear();
    this.#spawners = [];
    for (const actor of actors.values()) {
      if (run.lane_count && actor.isSpawner) {
        this.#spawners.push({ actor, ends: spawnerLine(this.camera, run, actor) });
      } else if (actor.position) {
        const before = (blend < 1 && actor.history.position(frame - 1)) || actor.position;
        const at = this.camera.toScreen(before.map((start, axis) => start + (actor.position[axis] - start) * blend));
        const weight = Math.min(1.5, 0.7 + Math.sqrt(Math.max(0, actor.number("power") ?? 9)) / 10);
        this.#figures.set(actor.id, {
          actor,
          at,
          radius: size * weight,
          ink: colour(actorColour(actor, run)),
          claims: actor.field("claims"),
        });
      }
    }
  }

  #drawSketches(pen, { actors, run, frame }, selected) {
    const chosen = actors.get(selected);
    const own = chosen?.history.shapes(frame) ?? [];
    for (const actor of actors.values()) {
      const shapes = actor === chosen ? [] : actor.history.shapes(frame);
      if (shapes.length) drawShapes(pen, this.camera, shapes, colour(actorColour(actor, run)), own.length ? FAINT : 1);
    }
    if (chosen) drawShapes(pen, this.camera, own, colour(actorColour(chosen, run)));
  }

  /** A line to the target of its order. Without an order, a dashed one to each actor that its blackboard holds. */
  #drawOrder(pen, { actor, at, ink }, selected) {
    const inMind = actor.order ? null : actor.field("minds");
    if (inMind) pen.setLineDash([3, 3]);
    for (const target of inMind ?? [actor.order?.target]) {
      const to = Array.isArray(target) ? this.camera.toScreen(target) : this.#figures.get(target)?.at;
      const stressed = selected !== null && [actor.id, target].includes(selected);
      const stroke = actor.id === selected ? colour("ring") : `${ink}${stressed ? "" : "a0"}`;
      if (to) line(pen, at, to, stroke, stressed ? 2 : 1.2);
    }
    if (inMind) pen.setLineDash([]);
  }
}

/** The labels that matter most go first, and so get the best spots. */
function label(pen, figures, places, selected, hasRoomForNames) {
  const labels = new Labels(pen, figures);
  const targets = [...figures, ...places].filter(({ claims }) => claims);
  const chosen = figures.find(({ actor }) => actor.id === selected);
  for (const target of targets) if (target.claims[0] > 0) labels.claims(target, target.claims);
  if (chosen) labels.name(chosen, true);
  if (!hasRoomForNames) return;
  for (const figure of figures) if (figure !== chosen) labels.name(figure, false);
  for (const target of targets) if (target.claims[0] === 0) labels.claims(target, target.claims);
}

function drawCross(pen, [x, y]) {
  line(pen, [x - 3, y - 3], [x + 3, y + 3], colour("dim"));
  line(pen, [x - 3, y + 3], [x + 3, y - 3], colour("dim"));
}

/** A unit is a disc, a context is a diamond, and anything else is a square. */
function drawActor(pen, { actor, at: [x, y], radius, ink }, selected) {
  Object.assign(pen, { fillStyle: ink, strokeStyle: colour("ground"), lineWidth: 1.5 });
  pen.beginPath();
  if (actor.field("evaluation")) {
    const reach = radius * 1.3;
    for (const [dx, dy] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      pen.lineTo(x + dx * reach, y + dy * reach);
    pen.closePath();
  } else if (actor.unit || actor.field("brains") !== null) pen.arc(x, y, radius, 0, 2 * Math.PI);
  else pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  pen.fill();
  pen.stroke();
  if (selected) {
    Object.assign(pen, { strokeStyle: colour("ring"), lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, radius + 3.5, 0, 2 * Math.PI);
    pen.stroke();
  }
  const { vigour } = actor;
  if (vigour === null) return;
  const [left, top, length] = [x - radius - 3, y - radius - (selected ? 9 : 6), 2 * radius + 6];
  pen.fillStyle = colour("shade");
  pen.fillRect(left, top, length, 3);
  pen.fillStyle = colour(healthColour(vigour));
  pen.fillRect(left, top, length * vigour, 3);
}
