// The answers to "why?" for the selected actor. Each kind of answer is a function from the scene to cards.

import { answerItem, latest } from "./answers.js";
import { poolsOf } from "./claims.js";
import { actorLink, counted, el, longList, note, place, timeLink } from "./dom.js";
import { knowledge } from "./senses.js";

const ANSWERS = [problems, selectedRow, verdicts, holders, states, pools, senses, decisions];

export function whyPanel(scene) {
  const cards = ANSWERS.flatMap((answer) => answer(scene)).filter(Boolean);
  if (cards.length) return cards;
  return note(scene.trees.length ? "Click a row of the tree to ask about it." : "Nothing to explain at this moment.");
}

/** `name` is its class, and `tone` the name of its colour. */
export function card(name, tone, heading, ...body) {
  return el(`article.why.${name}`, { style: `--tone: var(--${tone})` }, el("h3", heading), body);
}

function problems({ moment, view }) {
  const own = moment.problems.filter(({ actor }) => actor === null || actor === view.actor);
  return own.map(({ kind, message, location, python, python_source: source }) =>
    card(
      "problem",
      kind,
      [kind === "error" ? "Error " : "Warning ", place(location)],
      el("p.reason", message),
      python && el("p.python", "Raised at ", place(python), source && el("code", source)),
    ),
  );
}

const selectedIn = (trees, view) => trees.flatMap(({ rows }) => rows).find(({ key }) => key === view.row);

function selectedRow({ trees, view, run }) {
  const row = selectedIn(trees, view);
  if (!row) return [];
  const idle = { node: "not visited", state: "not active", transition: "not the last one taken" }[row.kind];
  const answers = [...Map.groupBy(row.answers, ({ kind }) => kind).values()].flatMap(latest);
  const item = (answer) => answerItem(answer, answer.until !== null && el("p.note", lastAsked(answer, run)));
  return card(
    "chosen",
    "selected",
    [el("em", row.name), ` · ${row.status ?? idle}`],
    el("p", place(row.location)),
    row.feedback && el("p.reason", row.feedback),
    answers.length > 0 && longList(view, "row answers", answers, (shown) => el("ol", shown.map(item))),
  );
}

/** A live run forgets its oldest frames, and their times with them. */
function lastAsked({ until }, run) {
  return run.timeOf(until) === undefined ? "Last asked before the timeline" : ["Last asked at ", timeLink(until, run)];
}

/** What its trees decided in their latest tick, or else the last time that they decided anything. */
function decisions({ actor, trees, view, run }) {
  const placeOf = ({ call, location }) => `${call} ${location}`;
  const row = selectedIn(trees, view);
  const isOnRowsCard = ({ call, subject }) => call === row?.call && subject === row.id;
  const answers = latest(actor?.answers ?? []).filter((answer) => !isOnRowsCard(answer));
  if (!answers.length) return [];
  answers.sort((a, b) => placeOf(a).localeCompare(placeOf(b), "en", { numeric: true }));
  const calls = Map.groupBy(answers, ({ call }) => call);
  const item = (answer) => [
    calls.size > 1 && calls.get(answer.call)[0] === answer && el("li.call.note", `In ${answer.within}`),
    answerItem(answer, place(answer.location)),
  ];
  return card(
    "decisions",
    "dim",
    answers[0].until === null ? "In its latest tick" : lastAsked(answers[0], run),
    longList(view, "answers", answers, (shown) => el("ol", shown.map(item))),
  );
}

function senses(scene) {
  return knowledge(scene).map(([heading, ...body]) => card("senses", "evaluation", heading, body));
}

function pools(scene) {
  return poolsOf(scene).map(([heading, ...body]) => card("pool", "warning", heading, body));
}

/** Who holds a target's slots. */
function holders({ actor, moment }) {
  const claims = actor?.field("claims");
  const held = actor ? moment.holdersOf(actor.id) : [];
  if (!claims || !held.length) return [];
  const [used, capacity] = claims;
  const holder = ({ unit, context, ended }) =>
    el(
      "li",
      actorLink(unit.id),
      " for ",
      actorLink(context),
      el("span.note", ended ? "its order has ended" : unit.order?.text),
    );
  const share = capacity === null ? counted(used, "claim") : `${used} of ${counted(capacity, "slot")} taken`;
  return card("holders", "evaluation", [el("em", actor.id), ` has ${share}`], el("ol", held.map(holder)));
}

/** What the sessions say of a unit. One that none has gathered hears why from each, unless they aim at it instead. */
function verdicts({ actor, moment, run }) {
  if (!actor) return [];
  const isOutsider = actor.unit && !actor.verdicts.length && actor.field("brains") === null;
  const aimsAtIt = (context) => context.field("pools").capacity.target.includes(actor.id);
  const open = moment.contexts.filter((context) => context.field("session") && !aimsAtIt(context));
  const outside = (context) => {
    const { reason, stage } = context.field("evaluation").outside;
    return { context: context.id, kind: "idle", stage, lines: [reason] };
  };
  return (isOutsider ? open.map(outside) : actor.verdicts).map(({ context, kind, stage, lines: [first, ...rest] }) => {
    const id = el("em", actor.id);
    const heading = {
      assigned: [id, " is assigned by ", actorLink(context)],
      ended: [id, "'s order from ", actorLink(context), " has ended"],
      idle: actor.order
        ? ["Why is ", id, " not assigned by ", actorLink(context), "?"]
        : ["Why is ", id, " idle for ", actorLink(context), "?"],
    }[kind];
    return card(
      `verdict.${kind}`,
      kind === "assigned" ? "good" : "warning",
      heading,
      stage && stages(run.stages, stage),
      el("p.reason", first),
      rest.map((line) => el("p.note", line)),
    );
  });
}

function stages(names, stop) {
  const reached = names.indexOf(stop);
  const stage = (name, index) => el(index < reached ? "li.passed" : index === reached ? "li.stopped" : "li", name);
  return el("ol.stages", names.map(stage));
}

function states({ actor, run }) {
  const isDated = (since, cause) => run.timeOf(since) !== undefined && cause !== "already active";
  const caused = actor?.states.filter(({ cause }) => cause) ?? [];
  return caused.map(({ tree, path, since, cause, location }) =>
    card(
      "entered",
      "transition",
      [el("em", path || tree), isDated(since, cause) && [" since ", timeLink(since, run)]],
      el("p", cause, " ", place(location)),
    ),
  );
}
