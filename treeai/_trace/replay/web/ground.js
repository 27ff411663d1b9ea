// The grid under the actors, and the lines and text that everything on the field is drawn with.

import { rounded } from "./dom.js";
import { colour } from "./palette.js";

export function line(pen, from, to, ink, width = 1) {
  Object.assign(pen, { strokeStyle: ink, lineWidth: width });
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

export function write(pen, text, [x, y], ink, align = "center") {
  Object.assign(pen, { fillStyle: ink, textAlign: align, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

export function drawGrid(pen, camera, width, height) {
  pen.fillStyle = colour("ground");
  pen.fillRect(0, 0, width, height);
  const power = 10 ** Math.floor(Math.log10(60 / camera.scale));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * camera.scale >= 59);
  const [left, top] = camera.toField([0, 0]).map((coordinate) => Math.floor(coordinate / step));
  for (let index = 0; index < Math.max(width, height) / 59 + 1; index++) {
    const at = [(left + index) * step, (top - index * camera.rise) * step];
    const [x, y] = camera.toScreen(at).map((pixel) => Math.round(pixel) + 0.5);
    line(pen, [x, 0], [x, height], colour("grid"));
    line(pen, [0, y], [width, y], colour("grid"));
    if (x > 30 && x < width - 30 && !camera.gutters[1])
      write(pen, rounded(at[0]), [x + 3, height - 8], colour("dim"), "left");
    if (y < height - 20 && !camera.gutters[0]) write(pen, rounded(at[1]), [3, y - 7], colour("dim"), "left");
  }
}
