// An actor's trees as rows for an outline: its nodes, states and transitions, each with its status at a moment.

import { answersByRow, remark } from "./answers.js";
import { Call } from "./calls.js";
import { actorValue, el } from "./dom.js";

const SIGNS = { success: "✓", failure: "✕", refused: "⊘", running: "▶", interrupted: "■", started: "…", error: "!" };
const LIVE = ["running", "active", "error"];
const GOING = ["running", "started", undefined];
const MOST_REMARKS = 3;
const MOST_UNFOLDED = 32; // rows. A larger tree is open only on the way to what is running

/**
 * The actor's brain and its command: `{role, name, root, rows, isLarge}`. Beside what an outline needs, each row has
 * its `name`, its YAML `location`, its stable `id` and that of its `call`, its `answers`, and the id of its `scope`
 * if it has keys.
 */
export function treesOf(actor, moment, view) {
  const commandVisits = moment.traces[actor.field("order_traces")] ?? [];
  const tops = [
    ["brain", actor.field("brains"), moment.traces[actor.field("brain_traces")] ?? []],
    ["command", actor.field("commands"), commandVisits],
  ];
  const answersOf = answersByRow(actor);
  return tops
    .filter(([, number]) => number !== null)
    .map(([role, number, visits]) => [role, Call.top(number, visits, actor, moment)])
    .concat(moment.run.watched ? [["tree", Call.watched(actor, moment)]] : [])
    .map(([role, call]) => {
      const root = new Rows(call, { actor, moment, view, answersOf }).root();
      const rows = flatten(root);
      endWithParents(root);
      const isLarge = sizeOf(root) > MOST_UNFOLDED;
      if (!isLarge || view.unfolded) for (const row of rows) row.open = Array.isArray(row.children);
      openLive(root, rows);
      return { role, name: call.tree.name, root, rows, isLarge };
    });
}

const madeChildren = (row) => (Array.isArray(row.children) ? row.children : []);

/** Unfolding an idle subtree by hand must not make the rest of the tree fold. */
const sizeOf = (row) => (row.isIdleCall ? [] : row.children).reduce((size, child) => size + sizeOf(child), 1);

function flatten(row, rows = []) {
  rows.push(row);
  for (const child of madeChildren(row)) flatten(child, rows);
  return rows;
}

/** What ran earlier in the tick has been interrupted if the node above it has ended since, or its state was left. */
function endWithParents(row, isOver = false) {
  if (isOver && row.status === "running") Object.assign(row, { status: "interrupted", sign: SIGNS.interrupted });
  const hasEnded = row.kind === "state" ? row.status !== "active" : !GOING.includes(row.status);
  for (const child of madeChildren(row)) endWithParents(child, isOver || hasEnded);
}

/** Open the way to whatever runs or raised, or else to the node that decided the tick. Its end is kept in view. */
function openLive(root, rows) {
  for (const row of rows.toReversed()) {
    const children = madeChildren(row);
    row.hasError = row.status === "error" || children.some((child) => child.hasError);
    row.isLive = LIVE.includes(row.status) || children.some((child) => child.isLive);
    row.open ||= row.isLive;
    if (row.hasError && row.kind === "node" && [undefined, "started"].includes(row.status)) {
      Object.assign(row, { status: "interrupted", sign: SIGNS.interrupted });
    }
  }
  for (let row = root; row; ) {
    const children = madeChildren(row);
    const next =
      children.find((child) => child.hasError) ??
      children.findLast((child) => child.isLive) ??
      (row.isLive ? undefined : children.findLast((child) => child.status));
    row.open ||= Boolean(next) || row === root;
    row.isFocus = !next || row.status === "error";
    row = row.isFocus ? null : next;
  }
}

class Rows {
  constructor(call, shared) {
    Object.assign(this, { call, tree: call.tree, shared }, shared);
  }

  root() {
    return this.tree.states ? this.#state(0) : this.#node(0);
  }

  #row(kind, id, row) {
    const answers = this.answersOf(this.call.id, id);
    const detail = () => [remarks(answers), row.detail?.()];
    return { kind, id, call: this.call.id, key: this.call.within(id), answers, ...row, detail };
  }

  #state(index) {
    const { call, tree } = this;
    const state = tree.states[index];
    const isActive = call.state !== null && (index === 0 || `${call.state.path}/`.startsWith(`${state.path}/`));
    const errors = index === 0 ? call.errorsOf(0) : [];
    return this.#row("state", state.id, {
      name: state.name,
      location: state.location,
      title: state.location,
      status: errors.length ? "error" : isActive ? "active" : undefined,
      sign: errors.length ? SIGNS.error : isActive ? "●" : "○",
      label: () => [el("b", state.name), badges({ ...(state.if && { if: state.if }), ...state.settings })],
      detail: () => errors.map(errorLines),
      children: [
        ...(index === 0 ? tree.evaluators.map((node) => this.#node(node, "evaluator")) : []),
        ...state.tasks.map((node) => this.#node(node)),
        ...state.transitions.map((transition) => this.#transition(transition)),
        ...state.children.map((child) => this.#state(child)),
      ],
    });
  }

  #transition({ id, trigger, to, finish, priority, location, do: actions }) {
    const isTaken = this.call.state?.by === id;
    const name = to ?? (finish ? `finish: ${finish}` : "stay");
    return this.#row("transition", id, {
      name: `→ ${name}`,
      location,
      title: [isTaken && "The last one taken", location].filter(Boolean).join("\n"),
      status: isTaken ? "taken" : undefined,
      sign: "→",
      label: () => [el("b", name), el("span.parameters", ` ${trigger}`), badges(priority ? { priority } : {})],
      children: actions.map((node) => this.#node(node, "do")),
    });
  }

  #node(index, role) {
    const { call, actor, moment, view } = this;
    const node = this.tree.nodes[index];
    const { description, ...modifiers } = node.modifiers;
    const status = call.statusOf(index);
    const id = call.nodeId(index);
    const keys = actor.entries(`scope ${call.within(id)}`);
    const calls = call.callsOf(index);
    // A lone behaviour is the node that hosts it, and needs no row of its own.
    const hosted = call.behavioursOf(index);
    const isLone = hosted?.tree.nodes.length === 1;
    const feedback = isLone ? hosted.feedbackOf(0) : call.feedbackOf(index);
    if (hosted && !isLone) calls.push(hosted);
    const childrenWith = (inner) => [
      ...node.services.map((service) => this.#node(service, "service")),
      ...node.children.map((child) => this.#node(child)),
      ...inner.map((called) => new Rows(called, this.shared).root()),
      ...node.on_exit.map((step) => this.#node(step, "on exit")),
    ];
    // A subtree that is not running is made only on request: with all of theirs, there could be no end of them.
    const hasOwn = node.services.length > 0 || node.on_exit.length > 0;
    const isIdleCall = node.calls !== null && !calls.length && !hasOwn;
    const idle = () => childrenWith([call.idleCallOf(index)]);
    const parameters = node.parameters?.replace(/^\{(.*)\}$/s, "$1");
    return this.#row("node", id, {
      name: node.name ?? (hosted ? null : calls.at(-1)?.tree.name) ?? node.kind,
      location: node.location,
      title: [status ?? "not visited", description, node.parameters, node.location].filter(Boolean).join("\n"),
      status,
      sign: SIGNS[status] ?? "·",
      scope: keys.length > 0 ? call.within(id) : null,
      label: () => [
        role && el("i", `${role} `),
        el("b", node.name ?? node.kind),
        node.name !== null && !(node.name === node.kind && node.id.includes("//")) && ` ${node.kind}`,
        badges(modifiers),
        parameters && el("span.parameters", ` ${parameters}`),
      ],
      feedback,
      detail: () => [
        feedback && el("p.remark.feedback", { title: feedback }, feedback),
        keys.length > 0 && !hosted && keyChips(keys, moment),
        call.errorsOf(index).map(errorLines),
      ],
      isIdleCall,
      children: !isIdleCall ? childrenWith(calls) : view.folds.get(call.within(id)) ? idle() : idle,
    });
  }
}

/** What a row decided in the latest tick. Of a loop's many turns, only the last few are given. */
function remarks(answers) {
  const standing = answers.filter(({ until }) => until === null);
  return standing.slice(-MOST_REMARKS).map(remark);
}

function badges(settings) {
  return Object.entries(settings).map(([key, value]) => el("span.modifier", `${key}: ${value}`));
}

function keyChips(keys, moment) {
  const chip = ({ key, value }) =>
    el("span.key", { title: `${key} = ${value}, at the end of the tick` }, `${key} = `, actorValue(value, moment));
  return el("div.keys", keys.map(chip));
}

function errorLines({ message, python }) {
  return el("p.raised", message, python && el("span.place", python));
}
