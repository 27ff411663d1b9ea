// The tactical panel: a context's latest evaluation, and the claims that stand on its targets.

import {
  actorLink,
  button,
  counted,
  el,
  fold,
  longTable,
  note,
  place,
  rounded,
  seconds,
  section,
  table,
} from "./dom.js";

/** Columns, as view/page.py packs a table, turned back into rows. */
function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, index) => Object.fromEntries(names.map((name) => [name, columns[name][index]])));
}

/** The one that was asked for, or else the one with most to say about the selected actor. */
function contextToShow({ moment, view, actor }) {
  const named = (id) => moment.contexts.find((context) => context.id === id);
  const [holder] = moment.holdersOf(view.actor);
  const ids = [view.context, view.actor, actor?.order?.owner, actor?.verdicts[0]?.context, holder?.context];
  return ids.map(named).find(Boolean) ?? moment.contexts[0];
}

export function tacticsPanel(scene) {
  const { moment, view } = scene;
  const context = contextToShow(scene);
  if (!context) return note("No tactical session has evaluated a plan at this moment.");
  const evaluation = { ...context.field("evaluation"), ...context.field("pools") };
  const { plan, number, time, batches, diagnostics } = evaluation;
  const tab = ({ id }) => button(".chip", { "data-context": id, "aria-pressed": String(id === context.id) }, id);
  const link = (id) => (moment.actors.has(id) ? actorLink(id) : id);
  return [
    el("div.chips.contexts", moment.contexts.map(tab)),
    el(
      "p.evaluation",
      ["Plan ", el("b", plan), `, evaluation ${number} at ${seconds(time)}`],
      !context.field("session") && el("span.closed", " The session has since closed."),
    ),
    diagnostics.map((message) => el("p.fault", message)),
    section(
      "batches",
      "Batches",
      batches.map((batch, index) => funnel(batch, index, view)),
    ),
    idle(evaluation),
    records(context, scene, link),
    capacity(evaluation, scene, link),
    sources(evaluation, view, link),
  ];
}

function funnel(batch, index, view) {
  const step = (name, count) =>
    el(
      "li",
      { style: `--share: ${count / (batch.units_before || 1)}` },
      el("span.bar"),
      el("b", count),
      el("span", name),
    );
  const candidates = () => {
    const row = ({ unit, command, target, score }) =>
      el("tr", el("td", actorLink(unit)), el("td", command), el("td", target), el("td", rounded(score)));
    return longTable(
      view,
      `all candidates ${index}`,
      ["best of", "command", "target", "score"],
      rowsOf(batch.candidates),
      row,
    );
  };
  const targets = `${batch.targets_after} of ${counted(batch.targets_before, "target")}`;
  return el(
    "div.batch",
    el("h3", { title: `${batch.allocator}\n${batch.location}` }, el("b", batch.name), el("span", batch.intent)),
    batch.units_before > 0 &&
      el(
        "ol.funnel",
        step("units", batch.units_before),
        step("pass filters", batch.units_after),
        step("resolved", batch.units_resolved),
        step("paired", batch.units_with_candidates),
        step("picked", batch.picks),
      ),
    batch.candidate_count > 0
      ? fold(view, `candidates ${index}`, `${targets}, ${counted(batch.candidate_count, "candidate")}`, candidates)
      : note(batch.units_before > 0 ? `${targets}, no candidates` : "No units were left for it"),
    batch.kept > 0 && note(`${batch.kept} kept from before`),
    batch.refusal && note(batch.refusal.reason, " ", place(batch.refusal.location)),
  );
}

function idle({ idle: stops }) {
  const chip = ({ unit, stage }) =>
    button(".chip", { "data-select": unit, title: "Why is this unit not assigned?" }, unit, el("i", ` ${stage}`));
  return stops.length > 0 && section("idle", "Not assigned: click one to ask why", el("div.chips", stops.map(chip)));
}

function records(context, { moment, view }, link) {
  const isOver = (unit) =>
    !moment.actors.get(unit)?.verdicts.some((it) => it.context === context.id && it.kind === "assigned");
  const row = ({ unit, kind, assigns, command, variant, target, source_tag, score, reason }) => {
    const tr = unit === view.actor ? "tr.selected" : "tr";
    const remarks = [assigns && isOver(unit) && "that order has since ended", reason, source_tag];
    return [
      el(
        tr,
        { "data-unit": unit },
        el("td", actorLink(unit)),
        el("td", el("span.kind", { "data-kind": kind }, kind)),
        el("td", command, variant !== 0 && ` (variant ${variant})`, target !== null && [" → ", link(target)]),
        el("td", rounded(score)),
      ),
      el(tr, el("td.reason", { colspan: 4 }, remarks.filter(Boolean).join(" · "))),
    ];
  };
  const rows = rowsOf(context.field("evaluation").records);
  const headings = ["unit", "record", "order", "score"];
  return rows.length > 0 && section("records", "Records", longTable(view, "records", headings, rows, row));
}

/** The claims of all sessions as they stand now, which is what the field and the actor's panel show too. */
function capacity(evaluation, { moment, view }, link) {
  const holder = ({ unit, context, ended }) =>
    el("div", { title: `For ${context}` }, actorLink(unit.id), ended && el("span.note", " (order ended)"));
  const row = ({ target, location, holders, used, limit }) =>
    el(
      used >= (limit ?? Infinity) ? "tr.full" : "tr",
      { title: location, "data-target": target },
      el("td", link(target), !target.startsWith("(") && !moment.actors.has(target) && el("span.note", " (removed)")),
      el("td", holders.map(holder)),
      el("td", `${used}/${limit ?? "∞"}`),
    );
  const spots = [...Map.groupBy(rowsOf(evaluation.capacity), ({ target }) => target)].map(([target, shares]) => {
    const holders = moment.holdersOf(target);
    const total = shares.reduce((sum, { capacity }) => sum + (capacity ?? Infinity), 0);
    const [used, limit] = moment.actors.get(target)?.field("claims") ?? [
      holders.length,
      total < Infinity ? total : null,
    ];
    return { target, location: shares[0].location, holders, used, limit };
  });
  spots.sort((a, b) => b.used - a.used);
  const headings = ["target", "held by", "used"];
  return spots.length > 0 && section("claims", "Claims now", longTable(view, "claims", headings, spots, row));
}

function sources(evaluation, view, link) {
  const rows = (role) =>
    evaluation[`${role}_sources`].map(({ source, location, status, items }, index) => {
      const list = () =>
        el(
          "p",
          items.map((item) => [link(item), " "]),
        );
      return el(
        "tr",
        el("td", `${role}s`),
        el("td", { title: location }, fold(view, `${role} ${index}`, source, list)),
        el("td", status === "ok" ? items.length : status),
      );
    });
  return section("sources", "Sources", table(["of", "source", "gave"], [rows("assignee"), rows("target")]));
}
