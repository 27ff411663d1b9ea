// What is said of the whole world: the legend, the log, the lanes' figures and the shared blackboard.

import { log, values } from "./actor.js";
import { el, note, rounded, section, table } from "./dom.js";
import { balanceColour, SIDES, SPAWNERS, teamColour } from "./palette.js";

export function legend({ replay, actors, contexts }) {
  const key = (shape, colour, ...text) => el("span", el(`span.${shape}`, { style: `background: ${colour}` }), text);
  if (!replay.lane_count) {
    return [
      replay.teams.slice(0, 8).map((team) => key("dot", teamColour(team, replay), team)),
      contexts.length > 0 && [el("span", "◆ context"), el("span", el("span.badge", "2/3"), "claims and capacity")],
      el("span.hint", "Scroll to zoom, drag to pan"),
    ];
  }
  const spawner = ({ id, side }) =>
    el("button.link.spawner", { "data-select": id }, key("stroke", SPAWNERS[side], "spawner ", el("b", id)));
  return [
    Object.entries(SIDES).map(([side, colour]) => key("dot", colour, side)),
    [...actors.values()]
      .filter((actor) => actor.isSpawner)
      .slice(0, 6)
      .map(spawner),
    key("scale", `linear-gradient(to right, ${balanceColour(0)}, ${balanceColour(1)})`, "power balance, left to right"),
  ];
}

export function overview(moment) {
  const lines = moment.world.log(moment.frame, 9);
  return [
    section("events", "Events", lines.length > 0 ? log(lines, moment) : note("None yet.")),
    el("div", values("shared", "Shared blackboard", moment.world, "blackboard", moment), lanes(moment)),
  ];
}

function lanes(moment) {
  const row = ({ index, leftCount, rightCount, leftPower, rightPower, balance }) =>
    el(
      "tr",
      el("td", index),
      el("td", `${leftCount} : ${rightCount}`),
      el("td", `${rounded(leftPower)} : ${rounded(rightPower)}`),
      el("td", balance.toFixed(2), el("span.swatch", { style: `background: ${balanceColour(balance)}` })),
    );
  const rows = moment.lanes.map(row).reverse();
  return rows.length > 0 && el("section.lanes", table(["lane", "units", "power", "balance"], rows));
}
