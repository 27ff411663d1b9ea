// A comparison's report, as the What if pane and as one line.

import { sentence } from "../replay/answers.js";
import { button, counted, el, note, place, seconds, section, table } from "../replay/dom.js";
import { timelines } from "./timelines.js";

const TONES = { same: "good", differs: "transition", results: "warning" };
const PHASES = {
  idle: ["dim", "There is nothing to compare yet."],
  unchanged: ["good", "Nothing differs: the assets say what they did in the baseline."],
  comparing: ["link", "Playing the scenario before and after the edit…"],
  stopped: ["dim", "The comparison was stopped."],
  invalid: ["error", "The project has errors. The runs are compared once it loads."],
};
const KINDS = {
  if: "an if",
  while: "a while",
  condition: "a condition",
  refusal: "a refusal",
  transition: "a transition",
  selection: "a selection",
  state: "a change of state",
  spawn: "a spawn lane",
  order: "an order",
  parameters: "a task's parameters",
  result: "a node's result",
  error: "an error",
};

const does = (action, words, attributes = {}) => button("", { "data-do": action, ...attributes }, words);

/** The colour and the words for where things stand. */
function standing({ phase, failure }, report) {
  if (phase === "failed") return ["error", `The runs cannot be compared: ${failure}`];
  if (phase !== "done" || !report) return PHASES[phase] ?? PHASES.comparing;
  return [TONES[report.verdict] ?? "dim", report.headline];
}

function controls({ phase, progress }) {
  return [
    phase === "comparing" && [el("progress", { value: progress, "aria-label": "Progress" }), does("stop", "Stop")],
    phase === "stopped" && does("again", "Compare"),
  ];
}

const goThere = ({ time, actor }) => does("go", "Go there", { "data-time": time, "data-actor": actor });

export function drawNotice(status, report) {
  const [tone, words] = standing(status, report);
  const shown = status.phase === "done" ? report : null;
  const broken = shown?.expectations.filter(({ changed, after }) => changed && after.passed === false).length;
  return el(
    status.phase === "idle" ? "div.idle" : "div",
    { style: `--tone: var(--${tone})` },
    el("b", "What if"),
    el("span.headline", { title: words }, words),
    el("span.about", { title: status.about }, status.about),
    broken > 0 && el("span.failed", `${counted(broken, "expectation")} now ${broken === 1 ? "fails" : "fail"}.`),
    el("span.note", shown?.difference && sentence(shown.difference.after.lines[0].text)),
    controls(status),
    shown?.difference && goThere(shown.difference),
    shown && does("open", "Details"),
  );
}

export function drawPane(status, report, scenario) {
  const [tone, words] = standing(status, report);
  const about = "Later edits are compared with the files as they are now";
  const canAccept = !["idle", "invalid"].includes(status.phase);
  const shown = [report?.scenario, null].includes(scenario) ? report : null;
  return [
    el(
      "div.verdict",
      { style: `--tone: var(--${tone})` },
      el("div.headline", el("h1", words), note(status.about)),
      controls(status),
      canAccept && does("accept", "Accept as the baseline", { title: about }),
    ),
    shown ? el(status.phase === "done" ? "div.report" : "div.report.outdated", parts(shown)) : introduction(),
  ];
}

function introduction() {
  return el(
    "div.introduction",
    el("p", "Change an asset, under Edit or in any editor. The scenario is then played twice with the same seed:"),
    el("p", "with the baseline, which is the files as they were when the studio opened, and with your edits."),
    note("This pane shows the first decision that differs and why, and the metrics and expectations of both runs."),
  );
}

function parts(report) {
  const { difference, notes, ending, metrics, expectations } = report;
  const errors = ["before", "after"].filter((side) => report[side]?.error);
  return [
    notes.map((text) => el("p.remark", text)),
    difference && firstDifference(difference),
    ending.count > 0 && section("ending", "How the world ends otherwise", endingTable(ending)),
    section("runs", "Both runs", timelines(report)),
    errors.map((side) => section("error", `The run ${side} the edit raised`, el("pre", report[side].error))),
    el(
      "div.tables",
      section("metrics", "Metrics", metrics.length ? metricTable(report) : note("No metric was measured.")),
      section(
        "expectations",
        "Expectations",
        expectations.length ? expectationTable(expectations) : note("The scenario has none."),
      ),
    ),
  ];
}

function firstDifference(difference) {
  const { time, actor, kind } = difference;
  const heading = el(
    "div.where",
    el("b", seconds(time)),
    actor && el("b", actor),
    el("span", KINDS[kind] ?? kind),
    goThere(difference),
  );
  const sides = el("div.sides", side("Before", difference.before, false), side("After", difference.after, true));
  return section("difference", "The first decision that differs", heading, sides);
}

/** The places of the baseline are no links, since the files have changed. */
function side(name, { lines, more, state }, isCurrent) {
  const where = (location) => location && [" ", isCurrent ? place(location) : el("span.note", location)];
  return el(
    `article.why.${name.toLowerCase()}`,
    el("h3", el("em", name), state && el("span.note", ` in ${state}`)),
    lines.map(({ text, location }) => el("p.reason", sentence(text), where(location))),
    more.map(({ text, location }) => el("p.note", sentence(text), where(location))),
  );
}

function spelled(value) {
  return typeof value === "number" ? String(Number(value.toPrecision(6))) : String(value);
}

const absent = () => el("td.absent", { title: "This run does not have it" }, "–");

function endingTable({ rows, count }) {
  const cell = (value) => (value === null ? absent() : el("td", value));
  const row = ({ actor, what, before, after }) =>
    el("tr", el("th", actor ?? "the world"), el("td", what), cell(before), cell(after));
  return [
    table(["Of", "What", "Before", "After"], rows.map(row)),
    count > rows.length && note(`And ${count - rows.length} more.`),
  ];
}

function metricTable({ metrics }) {
  const cell = (value) => (value === undefined ? absent() : el("td", spelled(value)));
  const row = ({ name, before, after, changed }) => {
    const isNumeric = changed && typeof before === "number" && typeof after === "number";
    const change = isNumeric ? `${after > before ? "+" : "−"}${spelled(Math.abs(after - before))}` : "";
    return el(changed ? "tr.changed" : "tr", el("th", name), cell(before), cell(after), el("td", change));
  };
  return table(["Metric", "Before", "After", "Change"], metrics.map(row));
}

function expectationTable(expectations) {
  const cell = (result) => {
    if (!result) return absent();
    if (result.passed === null) return el("td.absent", "not reached");
    return result.passed ? el("td.passed", "✓ holds") : el("td.failed", `✗ at ${seconds(result.time)}`);
  };
  const row = ({ text, description, location, before, after, changed }) =>
    el(
      changed ? "tr.changed" : "tr",
      el(
        "td",
        description ? el("span", { title: text }, description) : el("code", text),
        after && [" ", place(location)],
        (after?.passed === false ? after : before)?.mismatches.map(({ expected, actual }) =>
          note(`Expected: ${expected}. Actual: ${actual}`),
        ),
      ),
      cell(before),
      cell(after),
    );
  const changedFirst = expectations.toSorted((a, b) => b.changed - a.changed);
  return table(["Expectation", "Before", "After"], changedFirst.map(row));
}
