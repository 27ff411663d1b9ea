// What is said of the whole world: the legend, the log, the errors and the lanes' figures.

import { actorLink, button, el, longList, note, place, rounded, seconds, timeLink } from "./dom.js";
import { balanceColour, teamColour } from "./palette.js";

const LOG_LINES = 30;

export function legend({ run, moment: { actors, contexts } }) {
  const key = (shape, fill, ...text) => el("span", el(`span.${shape}`, { style: `background: ${fill}` }), text);
  const flip = button(".link", { "data-flip": "y", title: "Have y run the other way" }, "Flip y");
  if (!run.lane_count) {
    return [
      run.teams.slice(0, 8).map((team) => key("dot", `var(--${teamColour(team, run)})`, team)),
      contexts.length > 0 && [el("span", "◆ context"), el("span", el("span.badge", "2/3"), "claims and capacity")],
      el("span.hint", "Scroll to zoom, drag to pan"),
      flip,
    ];
  }
  const spawner = ({ id, side }) =>
    button(".link.spawner", { "data-select": id }, key("stroke", `var(--spawner-${side})`, "spawner ", el("b", id)));
  return [
    ["left", "right"].map((side) => key("dot", `var(--side-${side})`, side)),
    [...actors.values()]
      .filter((actor) => actor.isSpawner)
      .slice(0, 6)
      .map(spawner),
    key("scale", "linear-gradient(to right, var(--balance-left), var(--balance-right))", "power balance"),
    run.axis === "x" && el("span.hint", "At each end: units, power"),
    flip,
  ];
}

/** The latest lines of an actor's log, or of the world's. */
export function log(history, { frame, run }) {
  const row = (line) =>
    el(
      line.frame === frame ? "li.now" : "li",
      { "data-kind": line.kind },
      timeLink(line.frame, run),
      el("span", line.actor != null && [actorLink(line.actor), " "], line.text),
    );
  const lines = history.log(frame, LOG_LINES).filter((line) => line.frame >= run.first);
  return lines.length > 0 ? el("ol.log", lines.map(row)) : note("Nothing has happened yet.");
}

/** Every error and warning of the run. A click goes to its first time, or from there to its next. */
export function errorList({ run, moment, view }) {
  const row = ({ kind, actor, message, location, frames }, index) => {
    const isNow = frames.includes(moment.frame);
    const frame = (isNow && actor === view.actor && frames.find((later) => later > moment.frame)) || frames[0];
    return el(
      isNow ? "li.now" : "li",
      { "data-kind": kind },
      button(
        ".link",
        { "data-problem": index, "data-frame": isNow && actor !== view.actor ? moment.frame : frame },
        el("span.when", seconds(run.timeOf(frames[0]))),
        el("span", actor !== null && el("b", `${actor} `), message, " ", place(location)),
        frames.length > 1 && el("span.chip", `${frames.length} times`),
      ),
    );
  };
  if (!run.problems.length) return note("This run has no errors or warnings.");
  return longList(view, "problems", run.problems, (problems) => el("ol.log.problems", problems.map(row)));
}

export function laneTable({ moment: { lanes } }) {
  const row = (name, cell) => el("tr", el("th", name), lanes.map(cell));
  const figure = (key) => (lane) => el(lane[key] ? "td" : "td.zero", rounded(lane[key]));
  const balance = (lane) => el("td", { style: `background: ${balanceColour(lane.balance)}` }, lane.balance.toFixed(2));
  return el(
    "table",
    el(
      "thead",
      row("lane", ({ index }) => el("th", index)),
    ),
    el(
      "tbody",
      row("left units", figure("leftCount")),
      row("left power", figure("leftPower")),
      row("right units", figure("rightCount")),
      row("right power", figure("rightPower")),
      row("balance", balance),
    ),
  );
}
