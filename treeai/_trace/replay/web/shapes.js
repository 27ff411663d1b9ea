// What the game and its tasks have drawn.

import { write } from "./ground.js";

const PATHS = {
  line: (pen, points) => {
    for (const point of points) pen.lineTo(...point);
  },
  polygon: (pen, points) => {
    PATHS.line(pen, points);
    pen.closePath();
  },
  rect: (pen, [[left, top], [right, bottom]]) => pen.rect(left, top, right - left, bottom - top),
  circle: (pen, [centre], radius) => pen.arc(...centre, radius, 0, 2 * Math.PI),
};

/** `plain` is for a shape without a colour, or with a name that the browser does not know and so ignores. */
export function drawShapes(pen, camera, shapes, plain, opacity = 1) {
  pen.save();
  pen.globalAlpha = opacity;
  for (const { kind, points, color, width = 1, radius, fill, text } of shapes) {
    const at = points.map((point) => camera.toScreen(point));
    pen.fillStyle = plain;
    pen.fillStyle = color ?? plain;
    if (kind === "text") write(pen, text, at[0], pen.fillStyle);
    if (!Object.hasOwn(PATHS, kind) || !width) continue;
    Object.assign(pen, { strokeStyle: pen.fillStyle, lineWidth: width });
    pen.beginPath();
    PATHS[kind](pen, at, radius * camera.scale);
    if (fill) pen.fill();
    else pen.stroke();
  }
  pen.restore();
}
