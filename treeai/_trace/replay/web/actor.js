// The selected actor: what it is, and its trees.

import { actorLink, button, el, note, rounded, seconds, timeLink } from "./dom.js";
import { outline } from "./outline.js";
import { actorColour, healthColour } from "./palette.js";

export function actorSummary({ actor, run, view, hooks }) {
  if (view.actor === null) return note("Click an actor on the field, or find one above, to see what it is thinking.");
  if (!actor) return [el("h1.name", view.actor), absence(run, view)];
  const groups = ["team", "squad", "side"].filter((group) => actor[group]).map((group) => `${group} ${actor[group]}`);
  return [
    el(
      "div.chips",
      el("h1.name", el("span.dot", { style: `background: var(--${actorColour(actor, run)})` }), actor.id),
      [actor.unit, ...groups, ...actor.tags].map((chip) => chip && el("span.chip", chip)),
    ),
    facts(actor, hooks),
  ];
}

function absence(run, { actor, frame }) {
  const lives = run.roster.get(actor)?.lives;
  if (!lives) return note("No actor of this run has that id.");
  const next = lives.find(({ born }) => born > frame);
  const last = lives.findLast(({ died }) => died <= frame);
  const lastSeen = last && button(".link", { "data-seek": last.died - 1 }, "See its last tick");
  return note(
    "It is not in the world at this moment. ",
    last && [`It was removed at ${seconds(run.timeOf(last.died))}. `, last.died > last.born && lastSeen, " "],
    next && ["It is spawned at ", timeLink(next.born, run), "."],
  );
}

/** The hook `fact(name, actor)` gives what to show after a fact. */
function facts(actor, hooks) {
  const { order, vigour, states } = actor;
  const claims = actor.field("claims");
  const queue = actor.field("queue");
  const fact = (name, ...value) =>
    el("div", el("dt", name), el("dd", { "data-fact": name }, value), hooks.fact?.(name, actor));
  const meter = () => el("span", { style: `width: ${100 * vigour}%; background: var(--${healthColour(vigour)})` });
  return el(
    "dl",
    vigour !== null && fact("health", el("span.meter", meter()), rounded(actor.number("health"))),
    actor.position && fact("position", `(${actor.coordinates.map(rounded).join(", ")})`),
    states.length > 0 && fact("state", states.map(({ path, tree }) => path || tree).join(", ")),
    (order || (actor.unit && actor.field("brains") === null)) &&
      fact("order", order?.text ?? "none", order?.locked && " (locked)"),
    Boolean(order?.priority) && fact("priority", order.priority),
    order?.owner && fact("from", actorLink(order.owner)),
    queue && fact("queue", queue.join("; ")),
    claims && fact("claimed", `by ${claims[0]} of ${claims[1] ?? "unlimited"}`),
  );
}

export function actorTrees({ trees, view, hooks }) {
  return trees.map(({ role, name, root, isLarge }) => {
    const toggle = { "data-unfold": String(!view.unfolded) };
    const folding = isLarge && button(".link", toggle, view.unfolded ? "Show what runs" : "Unfold all");
    return el(`section.${role}`, el("h2", el("span", `${role} `, el("em", name)), folding), outline(root, view, hooks));
  });
}
