// Explore: a search for inputs that break the scenario on the screen, and the stories of what it finds. A game has none.

import { button, counted, el, fill, note, place, seconds, section } from "../replay/dom.js";
import { goTo, next } from "../what_if/moments.js";

const PANE = "Explore";
const MOST_UNREACHED = 12;

export function mountExplore(shell, session, { editor, edit }) {
  document.head.append(el("link", { rel: "stylesheet", href: new URL("explore.css", import.meta.url) }));
  const digits = { type: "text", inputmode: "numeric", pattern: "\\d{1,15}", required: "", title: "A whole number" };
  const runs = el("input#explore-runs", { ...digits, value: 1000 });
  const seed = el("input#explore-seed", { ...digits, value: 0 });
  const toggle = el("button#explore-toggle");
  const progress = el("div.progress", { role: "status" });
  const form = el("form", toggle, el("label", "runs", runs), el("label", "seed", seed), progress);
  const results = el("div.results");
  let report = null;
  let shown = null; // the number of that report

  /** With a find open in Debug, the subject is still the scenario that it came from. */
  const subject = () => {
    const { scenario, explore } = session.state;
    return Object.hasOwn(explore.origins, scenario) ? explore.origins[scenario] : scenario;
  };
  const draw = () => {
    const status = session.state?.explore;
    if (session.state) shell.offer(PANE, Boolean(status));
    if (!status) return;
    const isSearching = status.phase === "searching";
    fill(toggle, isSearching ? "Stop" : `Explore ${subject() ?? ""}`);
    toggle.disabled = !isSearching && !subject();
    fill(progress, drawProgress(status, report));
    fill(results, drawResults(status, report));
  };
  session.on(["state"], async () => {
    const wanted = session.state?.explore?.report ?? null;
    if (wanted !== shown) {
      shown = wanted;
      report = (wanted && (await session.tell("explore.report"))) ?? null;
    }
    draw();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (session.state.explore.phase === "searching") session.tell("explore.stop");
    else session.tell("explore.start", { name: subject(), runs: Number(runs.value), seed: Number(seed.value) });
  });

  const actions = {
    open: async ({ name, time, actor }) => {
      shell.show("Debug");
      const started = next(session, "run");
      await session.start(name, null);
      await started;
      await goTo(session, time);
      if (actor) session.view.select(actor);
    },
    keep: async ({ name, yaml }) => {
      const change = { kind: "scenario", name, file: report.file, text: yaml };
      await (await editor).change("add_asset", change).catch(({ message }) => session.say(message));
    },
  };
  results.addEventListener("click", ({ target, detail: clicks }) => {
    const pressed = target.closest("button")?.dataset;
    if (target.dataset.location) edit(target.dataset.location);
    else if (clicks < 2) actions[pressed?.do]?.(report.finds[pressed.find]);
  });
  shell.offer(PANE, shell.shown === PANE); // until it is known that this is no game
  shell.panes[PANE].append(el("div#explore", form, results));
}

function drawProgress({ phase }, report) {
  const isSearching = phase === "searching";
  if (!report) return isSearching && [el("progress"), "Starting…"];
  const { finds, runs, total, scenario } = report;
  const tone = finds.length ? ".failed" : phase === "done" ? ".passed" : "";
  const done = runs.toLocaleString("en") + (runs < total ? ` of ${total.toLocaleString("en")}` : "");
  return [
    isSearching && el("progress", { value: runs, max: total }),
    el(`b${tone}`, finds.length ? counted(finds.length, "find") : "No find"),
    el("span", `in ${done} ${total === 1 ? "run" : "runs"} of ${scenario}${phase === "stopped" ? ", stopped" : ""}`),
  ];
}

function drawResults({ phase, failure }, report) {
  if (phase === "idle") {
    return el(
      "div.introduction",
      el("p", "Explore plays the scenario again and again, with other events, values, removals and mock results."),
      el("p", "When an expectation fails or a node raises an error, it shows the fewest inputs that do it."),
    );
  }
  const remark = (text) => el("p.remark", text);
  return [
    failure && section("failure", "The search failed", el("pre", failure)),
    report?.is_outdated && remark("The assets have changed since this search. A find opens with them as they are now."),
    report?.has_rules === false &&
      remark("Only errors can be found: this scenario has no always, whenever or can_return_to."),
    report?.finds.map((find, index) => drawFind(find, index, report.file)),
    report && drawRest(report),
  ];
}

function drawFind({ headline, story, explanation, location, repeats, is_kept: isKept, name }, index, file) {
  const does = (action, title, label) => button("", { "data-do": action, "data-find": index, title }, label);
  const steps = story.map(({ time, text, is_input: isInput }) =>
    el(`tr${isInput ? ".input" : ""}`, el("td.when", time === null ? "" : seconds(time)), el("td", text)),
  );
  return el(
    "section.find",
    el(
      "header",
      el("b", headline),
      link(location),
      repeats && does("open", "Play these inputs, up to the moment that it breaks", "Open in Debug"),
      repeats && !isKept && does("keep", `Add it to ${file}, as the scenario ${name}`, "Keep as a test"),
      isKept && el("span.passed", `Kept as ${name}`),
    ),
    el("div.sides", el("table.story", el("tbody", steps)), el("pre", explanation)),
  );
}

function drawRest({ inferred, warnings, unused, untested, coverage }) {
  const { unreached, percent } = coverage;
  const missed = unreached
    .slice(0, MOST_UNREACHED)
    .map(({ kind, label, file, line }) => el("li", `The ${kind} ${label} `, link(`${file}:${line}`)));
  const warned = warnings.map(({ message, file, line }) => el("li", message, " ", file && link(`${file}:${line}`)));
  return [
    warnings.length > 0 && section("warnings", "Warnings, which are no finds", el("ul", warned)),
    inferred &&
      section(
        "inferred",
        "What may happen",
        note("The scenario has no explore block, so this one was inferred. Paste it in to change it."),
        el("pre", inferred),
      ),
    section(
      "coverage",
      `Coverage ${percent}%`,
      note(unreached.length ? "No run has reached:" : "The runs have reached every part of the assets that it uses."),
      el("ul", missed),
      unreached.length > MOST_UNREACHED && note(`and ${unreached.length - MOST_UNREACHED} more`),
      unused.map((entry) => note(`${entry} has not happened`)),
      untested.map((entry) => note(`${entry} has not been tested: no run had an occasion with all of its time left`)),
    ),
  ];
}

const link = (location) => place(location?.replace(/(:\d+):\d+$/, "$1"));
