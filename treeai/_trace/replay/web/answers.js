// An actor's decisions. Their sentences come whole from answers.py, where backticks mark an expression.

import { el } from "./dom.js";

const SIGNS = { yes: "✓", no: "✕", value: "=" };

/** The answers about each node, state and transition, as a function of its call and its id. */
export function answersByRow(actor) {
  const groups = Map.groupBy(actor.answers, ({ call, subject }) => `${call}>>${subject}`);
  return (call, id) => groups.get(`${call}>>${id}`) ?? [];
}

/** Those that stand; or if none does, those that were given last. */
export function latest(answers) {
  const last = answers.reduce((frame, { until }) => Math.max(frame, until ?? Infinity), -1);
  return answers.filter(({ until }) => (until ?? Infinity) === last);
}

export const sentence = (text) => text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? el("code", part) : part));

/** An answer under its row. The row stands for the sentence's opening words. */
export function remark({ text, opening, outcome }) {
  const rest = text.startsWith(opening) ? text.slice(opening.length) : text;
  return el("p.remark", { "data-outcome": outcome, title: text }, sentence(rest));
}

/** An answer as an item of a list, with whatever else is said of it. */
export function answerItem({ text, outcome }, ...after) {
  return el(
    "li.answer",
    { "data-outcome": outcome },
    el("span.sign", SIGNS[outcome]),
    el("div", el("span.sentence", sentence(text)), " ", after),
  );
}
