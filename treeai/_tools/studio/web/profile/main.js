// Profile: where the time of the ticks goes, while it is switched on.

import { button, counted, el, fill, note, place, section, table } from "../replay/dom.js";

const PANE = "Profile";
const TABLES = { spots: "Slowest spots", trees: "Trees", plans: "Plans", nodes: "Nodes", tasks: "Tasks" };
const MOST_ROWS = 10;
const REFRESH_MS = 1000;

export function mountProfile(shell, session, { edit }) {
  document.head.append(el("link", { rel: "stylesheet", href: new URL("profile.css", import.meta.url) }));
  const pane = el("div#profile");
  const unfolded = new Set();
  let report = null;
  let isAsking = false;
  let wasOn = null;

  const draw = () => session.state && fill(pane, drawPane(report, session.state, unfolded));
  const refresh = async () => {
    if (isAsking || shell.shown !== PANE) return;
    isAsking = true;
    report = await session.call("profile.report").catch(() => report); // the header says if the game is silent
    isAsking = false;
    draw();
  };
  session.on(["state"], () => {
    document.body.dataset.profiling = session.state?.profiling;
    if (wasOn !== session.state?.profiling) refresh();
    wasOn = session.state?.profiling;
    draw();
  });
  shell.addEventListener("change", refresh);
  setInterval(() => session.state?.profiling && refresh(), REFRESH_MS);

  const actions = {
    start: async () => {
      await session.tell("profile.start");
      if (session.state.ended) await session.tell("scenario.play_again");
      await session.tell("debug.resume");
    },
    stop: () => session.tell("profile.stop"),
    fold: ({ table }) => {
      if (!unfolded.delete(table)) unfolded.add(table);
      draw();
    },
  };
  pane.addEventListener("click", ({ target }) => {
    const pressed = target.closest("button")?.dataset;
    if (target.dataset.location) edit(target.dataset.location);
    else actions[pressed?.do]?.(pressed);
  });
  shell.panes[PANE].append(pane);
}

function drawPane(report, { profiling }, unfolded) {
  const toggle = button("#profile-toggle", { "data-do": profiling ? "stop" : "start" }, profiling ? "Stop" : "Start");
  if (!report?.ticks) {
    const invitation = "Start plays on, and times each tree, node, task and plan. The run is slower, but the same.";
    return el("div.summary", toggle, profiling ? "Waiting for a tick." : invitation);
  }
  const ms = (key) => `${milliseconds(report[key], report)} ms`;
  const beside = `Beside that, ${ms("stepping")} of stepping through trees and ${ms("collecting")} of collecting garbage.`;
  const tables = Object.keys(TABLES).filter((name) => report[name].length);
  return [
    el("div.summary", toggle, el("b", `${ms("seconds")} a tick, over ${counted(report.ticks, "tick")}`), note(beside)),
    tables.map((name) => drawTable(name, report, unfolded.has(name))),
    note(report.distortion),
  ];
}

function drawTable(name, report, isOpen) {
  const all = report[name];
  const hasCalls = all.some(({ calls }) => calls !== null);
  const rows = (isOpen ? all : all.slice(0, MOST_ROWS)).map((row) => {
    const share = (100 * row.seconds) / (report.seconds || 1);
    const where = [
      row.location && link(row.location),
      row.used_at && el("span", "from ", link(row.used_at)),
      row.within && el("span", `in ${row.within.replace(":", " ")}`),
    ];
    return el(
      "tr",
      el("td.number", milliseconds(row.seconds, report)),
      el("td.number.share", { style: `--share: ${share}%` }, `${Math.round(share)}%`),
      hasCalls && el("td.number", row.calls?.toLocaleString("en") ?? ""),
      el("td.what", { title: row.name }, row.kind !== "node" && el("span.kind", `${row.kind} `), row.name),
      el("td.where", where),
    );
  });
  const fold = { "data-do": "fold", "data-table": name, "aria-expanded": String(isOpen) };
  const more = all.length > MOST_ROWS && button(".fold", fold, `All ${all.length}`);
  return section(
    name,
    TABLES[name],
    table(["ms a tick", "share", hasCalls && "calls", "what", "where"].filter(Boolean), rows),
    more,
  );
}

const milliseconds = (seconds, { ticks }) => ((1000 * seconds) / ticks).toFixed(3);

/** The editor opens only assets. */
const link = (location) => (/\.ya?ml:\d+$/i.test(location) ? place(location) : el("span", location));
