// Which part of the field the canvas shows. As on a graph, y runs upward, unless that is flipped.

const MARGIN = 40;
const SMALLEST_FIELD = 2;

/** The ground that the actors and the map cover, and all of the lanes if they are in use. */
function ground({ bounds, extent, lane_count }) {
  if (!extent) return bounds;
  if (lane_count) return bounds.map((edge, index) => (index < 2 ? Math.min : Math.max)(edge, extent[index]));
  const span = Math.max(extent[2] - extent[0], extent[3] - extent[1]);
  const slack = Math.max(SMALLEST_FIELD - span, 0.01 * span);
  return extent.map((edge, index) => (index < 2 ? edge - slack : edge + slack));
}

export class Camera {
  zoom = 1;
  /** Pixels at the top that are kept clear for something that covers them. */
  headroom = 0;
  /** 1 while y runs upward, and -1 while it runs downward, as on most games' screens. */
  rise = 1;
  #isMoved = false;

  reset() {
    this.zoom = 1;
    this.#isMoved = false;
  }

  /** Until it is panned or zoomed, the camera follows the ground, which grows with a run that is still going on. */
  fit(run, width, height) {
    if (!this.#isMoved) this.ground = ground(run);
    const [left, bottom, right, top] = this.ground;
    if (!this.#isMoved) this.centre = [(left + right) / 2, (bottom + top) / 2];
    this.gutters = run.lane_count ? (run.axis === "x" ? [0, 34] : [34, 0]) : [0, 0]; // for the lanes' figures
    const room = [width - 2 * (MARGIN + this.gutters[0]), height - this.headroom - 1.6 * MARGIN - 2 * this.gutters[1]];
    this.scale = this.zoom * Math.min(Math.max(room[0], 1) / (right - left), Math.max(room[1], 1) / (top - bottom));
    this.middle = [width / 2, (height + this.headroom) / 2];
  }

  toScreen([x, y]) {
    const { middle, centre, scale, rise } = this;
    return [middle[0] + (x - centre[0]) * scale, middle[1] - (y - centre[1]) * scale * rise];
  }

  toField([x, y]) {
    const { middle, centre, scale, rise } = this;
    return [centre[0] + (x - middle[0]) / scale, centre[1] - ((y - middle[1]) / scale) * rise];
  }

  pan(across, down) {
    this.#isMoved = true;
    this.centre = [this.centre[0] - across / this.scale, this.centre[1] + (down / this.scale) * this.rise];
  }

  /** Zoom about a point of the screen, which stays where it is. */
  magnify(factor, point) {
    const fixed = this.toField(point);
    const zoom = Math.min(1000, Math.max(0.5, this.zoom * factor));
    this.centre = this.centre.map((coordinate, axis) => fixed[axis] + ((coordinate - fixed[axis]) * this.zoom) / zoom);
    this.scale *= zoom / this.zoom;
    this.zoom = zoom;
    this.#isMoved = true;
  }
}
