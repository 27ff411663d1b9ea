// What happened in each call of a tree, in one tick.

import { sortOut } from "./visits.js";

const GATES = ["if", "while", "cooldown", "chance", "max_runs", "claim"];
const LETTERS = { S: "success", F: "failure", R: "running", I: "interrupted", E: "error" };

/** The call of a py_trees tree that treeai does not run. */
export const WATCHED = "py_trees:";

function tickOf(actor, { run, frame, problems }) {
  const errors = problems.filter((problem) => problem.actor === actor.id && problem.node);
  return { run, frame, actor, states: actor.states, errors };
}

/** One call of one tree by one actor, at a moment. Its `id` is the one that trace events give. */
export class Call {
  #tick;
  #prefix;
  #visits;

  /** The call at the top of a brain or a command. */
  static top(number, visits, actor, moment) {
    const { trees } = moment.run;
    return new Call(tickOf(actor, moment), trees.get(number), null, sortOut(number, visits, trees));
  }

  static watched(actor, moment) {
    return Call.#ofBehaviours(tickOf(actor, moment), WATCHED);
  }

  /** The py_trees behaviours of the call with that id, once there have been any. */
  static #ofBehaviours(tick, id) {
    const [number, letters] = tick.actor.history.value("behaviours", id, tick.frame) ?? [];
    if (number === undefined) return null;
    const visits = [...letters].map((letter, node) => ({ node, status: LETTERS[letter], order: 0 }));
    return new Call(tick, tick.run.trees.get(number), id, visits);
  }

  /** The behaviours that a node hosts, if it does. */
  behavioursOf(index) {
    return Call.#ofBehaviours(this.#tick, this.within(this.nodeId(index)));
  }

  /** A behaviour's `feedback_message`. It stays while that is not ticked, so that the rows below hold still. */
  feedbackOf(index) {
    const { actor, frame } = this.#tick;
    return actor.history.value(`feedback ${this.id}`, String(index), frame);
  }

  constructor(tick, tree, id, visits) {
    this.#tick = tick;
    this.#prefix = id === null ? "" : `${id}>`;
    this.#visits = Map.groupBy(visits, (visit) => visit.node);
    this.tree = tree;
    this.id = id ?? this.nodeId(0);
    this.state = tick.states.find(({ call, tree: name }) => name === tree.name && call === this.id) ?? null;
  }

  nodeId(index) {
    return this.tree.nodes[index].id;
  }

  /** The id of a node or a state in this call. For a subtree or a loop, that is also the id of its scope. */
  within(id) {
    return this.#prefix + id;
  }

  errorsOf(index) {
    return this.#tick.errors.filter(({ node, call }) => call === this.id && node === this.nodeId(index));
  }

  statusOf(index) {
    if (this.errorsOf(index).length) return "error";
    const visits = this.#visits.get(index) ?? [];
    const { status, order } = visits.at(-1) ?? {};
    if (status === "running" && this.#isInterruptedAfter(index, order)) return "interrupted";
    const gated = GATES.some((gate) => gate in this.tree.nodes[index].modifiers);
    const ran = visits.some((visit) => visit.status === "started");
    return gated && !ran && status === "failure" ? "refused" : status;
  }

  /** A sequence or a selector has no visit of its own when it is interrupted, but the task that ran in it has. */
  #isInterruptedAfter(index, order) {
    const last = this.#visits.get(index)?.at(-1);
    if (last?.status === "interrupted" && last.order > order) return true;
    return this.tree.nodes[index].children.some((child) => this.#isInterruptedAfter(child, order));
  }

  /** The calls that a subtree node made in this tick, or is in. */
  callsOf(index) {
    const { run, states } = this.#tick;
    const { calls, computes_callee: isComputed } = this.tree.nodes[index];
    if (calls === null && !isComputed) return [];
    const id = this.within(this.nodeId(index));
    const inner = new Map();
    const add = (number, visits) => inner.set(number, [...(inner.get(number) ?? []), ...visits]);
    const raised = calls === null ? this.#treeRaisedIn(id)?.number : this.#errorBelow(id) && calls;
    if (raised !== undefined) add(raised, []);
    for (const { called } of this.#visits.get(index) ?? []) if (called?.visits.length) add(called.tree, called.visits);
    if (calls !== null && states.some(({ call }) => `${call}>`.startsWith(`${id}>`) && call !== this.id))
      add(calls, []);
    return [...inner].map(([number, visits]) => new Call(this.#tick, run.trees.get(number), id, visits));
  }

  /** The call that a subtree node would make, in which nothing has happened. */
  idleCallOf(index) {
    const tree = this.#tick.run.trees.get(this.tree.nodes[index].calls);
    return new Call(this.#tick, tree, this.within(this.nodeId(index)), []);
  }

  /** The id of the node by which a call led to an error, if it did. */
  #errorBelow(id) {
    const routes = this.#tick.errors.map(({ call, node }) => `${call}>${node}`);
    const route = routes.find((route) => route.startsWith(`${id}>`) && !route.startsWith(`${id}>${id}`));
    return route?.slice(id.length + 1).split(">")[0];
  }

  #treeRaisedIn(id) {
    const node = this.#errorBelow(id);
    return node && this.#tick.run.treeWithId(node.split(/[/[]/)[0], this.#tick.frame);
  }
}
