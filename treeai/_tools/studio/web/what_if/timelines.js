// Both runs on one axis of time, with the point at which they part.

import { button, el, seconds } from "../replay/dom.js";

// Each row's kind of mark, and the name of its colour. An error is drawn across them all.
const ROWS = { transition: "transition", order: "evaluation", removal: "removal" };
const SVG = "http://www.w3.org/2000/svg";

export function timelines({ before, after, difference }) {
  const end = Math.max(before?.end ?? 0, after?.end ?? 0) || 1;
  const percent = (time) => `${(100 * time) / end}%`;
  const track = (name, run) =>
    run && [
      el("span.name", el("b", name), el("span.note", `seed ${run.seed}, ${seconds(run.end)}`)),
      el(`div.track.${name.toLowerCase()}`, el("div.length", { style: `width: ${percent(run.end)}` }), marks(run, end)),
    ];
  const parting = () => {
    const { time, actor } = difference;
    const about = { "data-do": "go", "data-time": time, "data-actor": actor, title: "Go there" };
    const label = button(time > end * 0.8 ? ".late" : "", about, `They part at ${seconds(time)}`);
    return el("div.parted", { style: `left: ${percent(time)}` }, label);
  };
  const key = ([kind, colour]) => el("span", el("span.stroke", { style: `background: var(--${colour})` }), `${kind}s`);
  return [
    el("div.tracks", track("Before", before), track("After", after), difference && el("div.over", parting())),
    el("div.legend", Object.entries({ ...ROWS, error: "error" }).map(key)),
  ];
}

function marks(run, end) {
  const drawing = document.createElementNS(SVG, "svg");
  const rows = Object.keys(ROWS);
  drawing.setAttribute("viewBox", `0 0 1000 ${rows.length}`);
  drawing.setAttribute("preserveAspectRatio", "none");
  for (const [kind, times] of Object.entries(run.marks)) {
    const [top, height] = kind in ROWS ? [rows.indexOf(kind) + 0.15, 0.7] : [0, rows.length];
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("class", kind);
    path.setAttribute("style", `stroke: var(--${ROWS[kind] ?? kind})`);
    path.setAttribute("d", times.map((time) => `M${((1000 * time) / end).toFixed(1)} ${top}v${height}`).join(""));
    drawing.append(path);
  }
  return drawing;
}
