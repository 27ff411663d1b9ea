// The lanes on the field: their shading, each side's figures, and the spawners' lines.

import { counted } from "./dom.js";
import { line, write } from "./ground.js";
import { balanceColour, colour } from "./palette.js";

const LINE_HEIGHT = 12;
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

// The ways to write a side's count and power, as lines. The first that fits every lane is used.
const WORDINGS = [
  (count, power) => [counted(count, "unit"), `power ${short.format(power)}`],
  (count, power) => [String(count), short.format(power)],
];
const ONE_LINE = (count, power) => [`${count} · ${short.format(power)}`];

/** A point of the screen, from how far it is across the lanes and from the left side to the right, each 0 to 1. */
function lanePoint(camera, { bounds, axis }, across, along) {
  const shares = axis === "x" ? [across, along] : [along, across];
  return camera.toScreen(shares.map((share, index) => bounds[index] + share * (bounds[index + 2] - bounds[index])));
}

export function drawLanes(pen, camera, { run, lanes }) {
  if (!lanes.length) return;
  const point = (lane, across, along) => lanePoint(camera, run, (lane.index + across) / lanes.length, along);
  for (const lane of lanes) {
    const [[left, bottom], [right, top]] = [point(lane, 0, 0), point(lane, 1, 1)];
    pen.fillStyle = balanceColour(lane.balance);
    pen.fillRect(left, top, right - left, bottom - top);
    line(pen, point(lane, 0, 0), point(lane, 0, 1), colour("ground"), Math.min(1.5, 30 / lanes.length));
  }
  const upright = run.axis === "x";
  const [from, to] = [0, 1].map((across) => point(lanes[0], across, 0));
  const breadth = Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (breadth < LINE_HEIGHT) return;
  const onward = upright ? camera.rise : 1;
  const ends = lanes.flatMap((lane) => [
    { side: "left", figures: [lane.leftCount, lane.leftPower], at: point(lane, 0.5, 0), outward: -onward },
    { side: "right", figures: [lane.rightCount, lane.rightPower], at: point(lane, 0.5, 1), outward: onward },
  ]);
  const fits = (lines) =>
    upright ? lines.every((text) => pen.measureText(text).width + 4 <= breadth) : 2 * LINE_HEIGHT + 2 <= breadth;
  const wording = WORDINGS.find((words) => ends.every(({ figures }) => fits(words(...figures)))) ?? ONE_LINE;
  for (const end of ends) drawFigures(pen, end, wording(...end.figures), upright);
  const isRoomy = !upright || wording === WORDINGS[0];
  for (const lane of lanes) write(pen, `${isRoomy ? "lane " : ""}${lane.index}`, point(lane, 0.5, 0.5), colour("ink"));
}

/** Lines of text just beyond the end of a lane. One line at an upright lane runs along it. */
function drawFigures(pen, { side, figures: [count], at: [x, y], outward }, lines, upright) {
  const ink = colour(count ? `side-${side}` : "dim");
  const isStacked = upright && lines.length > 1;
  pen.save();
  pen.translate(x, y);
  if (upright && !isStacked) pen.rotate(-Math.PI / 2);
  for (const [index, text] of lines.entries()) {
    const down = (index - (lines.length - 1) / 2) * LINE_HEIGHT;
    if (isStacked) write(pen, text, [0, down - 19 * outward], ink);
    else write(pen, text, [8 * outward, down], ink, outward > 0 ? "left" : "right");
  }
  pen.restore();
}

/** The two ends of a spawner's line: its side's edge of the field. */
export function spawnerLine(camera, run, actor) {
  return [0, 1].map((across) => lanePoint(camera, run, across, actor.side === "left" ? 0 : 1));
}

export function drawSpawner(pen, ends, actor, selected) {
  line(pen, ...ends, colour(`spawner-${actor.side}`), selected ? 7 : 4);
}
