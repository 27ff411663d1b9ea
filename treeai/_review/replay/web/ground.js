// What lies under the actors: the grid, the lanes and the spawners' lines.

import { rounded } from "./dom.js";
import { balanceColour, DIM, GRID, GROUND, SIDES, SPAWNERS } from "./palette.js";

export function line(pen, from, to, colour, width = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

export function write(pen, text, [x, y], colour, align = "center") {
  Object.assign(pen, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

export function drawGrid(pen, camera, width, height) {
  pen.fillStyle = GROUND;
  pen.fillRect(0, 0, width, height);
  const power = 10 ** Math.floor(Math.log10(60 / camera.scale));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * camera.scale >= 59);
  const [left, top] = camera.toField([0, 0]).map((coordinate) => Math.floor(coordinate / step));
  for (let index = 0; index < Math.max(width, height) / 59 + 1; index++) {
    const at = [(left + index) * step, (top - index) * step];
    const [x, y] = camera.toScreen(at).map((pixel) => Math.round(pixel) + 0.5);
    line(pen, [x, 0], [x, height], GRID);
    line(pen, [0, y], [width, y], GRID);
    if (x > 30) write(pen, rounded(at[0]), [x + 3, height - 8], "#5b6982", "left");
    if (y < height - 20 && !camera.gutter) write(pen, rounded(at[1]), [3, y - 7], "#5b6982", "left");
  }
}

/** A point of the screen, from how far it is across the lanes and from the left side to the right, each 0 to 1. */
function lanePoint(camera, { bounds, axis }, across, along) {
  const shares = axis === "x" ? [across, along] : [along, across];
  return camera.toScreen(shares.map((share, index) => bounds[index] + share * (bounds[index + 2] - bounds[index])));
}

export function drawLanes(pen, camera, { replay, lanes }) {
  for (const lane of lanes) {
    const point = (across, along) => lanePoint(camera, replay, (lane.index + across) / lanes.length, along);
    const [[left, bottom], [right, top]] = [point(0, 0), point(1, 1)];
    pen.fillStyle = balanceColour(lane.balance);
    pen.fillRect(left, top, right - left, bottom - top);
    line(pen, point(0, 0), point(0, 1), GROUND, Math.min(1.5, 30 / lanes.length));
    const upright = replay.axis === "x";
    if (upright ? right - left < 56 : bottom - top < 26) continue;
    const [x, y] = point(0.5, 0.5);
    write(pen, `lane ${lane.index}`, [x, y], "#ffffff40");
    for (const [side, along] of [
      ["left", 0],
      ["right", 1],
    ]) {
      const [edgeX, edgeY] = point(0.5, along);
      const outward = along ? 1 : -1;
      const at = upright ? [edgeX, edgeY - 20 * outward] : [edgeX + 42 * outward, edgeY];
      const count = lane[`${side}Count`];
      const colour = count ? SIDES[side] : `${DIM}80`;
      write(pen, `${count} unit${count === 1 ? "" : "s"}`, [at[0], at[1] - 6], colour);
      write(pen, `power ${Number(lane[`${side}Power`].toPrecision(4))}`, [at[0], at[1] + 6], colour);
    }
  }
}

/** The two ends of a spawner's line: its side's edge of the field. */
export function spawnerLine(camera, replay, actor) {
  return [0, 1].map((across) => lanePoint(camera, replay, across, actor.side === "left" ? 0 : 1));
}

export function drawSpawner(pen, ends, actor, selected) {
  line(pen, ...ends, SPAWNERS[actor.side], selected ? 7 : 4);
}
