// Senses: cones, last known positions and noises on the field, and what the selected actor knows, in words.

import { sentence } from "./answers.js";
import { actorLink, el, longList, note } from "./dom.js";
import { line, write } from "./ground.js";
import { actorColour, colour } from "./palette.js";

const MOST_CONES = 12; // of actors that are not selected
const LONGEST = 1e5; // pixels. A canvas draws no larger circle
const ECHO = 1; // seconds, as in the senses' view.py

function sector(pen, camera, [x, y], range, { facing, cone }) {
  const [from, to] = [-cone / 2, cone / 2].map((side) => ((side - facing * camera.rise) * Math.PI) / 180);
  pen.beginPath();
  if (cone < 360) pen.moveTo(x, y);
  pen.arc(x, y, Math.min(range * camera.scale, LONGEST), from, to);
  pen.closePath();
}

/** The selected actor's cone; and the others', faintly, if they are few and do not see all round. */
export function drawCones(pen, camera, figures, selected) {
  const sightOf = ({ actor }) => actor.field("senses")?.sight;
  const others = [...figures.values()].filter((figure) => figure.actor.id !== selected && sightOf(figure)?.cone < 360);
  for (const figure of others.length <= MOST_CONES ? others : []) {
    sector(pen, camera, figure.at, sightOf(figure).range, sightOf(figure));
    pen.fillStyle = `${figure.ink}14`;
    pen.fill();
  }
  const chosen = figures.get(selected);
  const sight = chosen && sightOf(chosen);
  if (!sight) return;
  pen.save();
  Object.assign(pen, { fillStyle: `${chosen.ink}2c`, strokeStyle: `${chosen.ink}b0`, lineWidth: 1 });
  sector(pen, camera, chosen.at, sight.range, sight);
  pen.fill();
  pen.stroke();
  pen.setLineDash([4, 4]);
  sector(pen, camera, chosen.at, sight.lose_range, sight);
  if (sight.lose_range > sight.range) pen.stroke();
  pen.restore();
}

/** A ring where each contact was last known to be, closed as far as the awareness goes. */
export function drawContacts(pen, camera, figures, selected, { actors, run }) {
  const figure = figures.get(selected);
  for (const { actor: id, position, awareness, visible } of figure?.actor.field("senses")?.contacts ?? []) {
    const at = (visible && figures.get(id)?.at) || camera.toScreen(position); // it has moved on since the check
    const ink = colour(actors.has(id) ? actorColour(actors.get(id), run) : "dim");
    pen.save();
    if (!visible) pen.setLineDash([2, 4]);
    line(pen, figure.at, at, ink);
    pen.setLineDash([]);
    ring(pen, at, 12, `${ink}50`, 2);
    ring(pen, at, 12, ink, 2.5, awareness);
    pen.restore();
    if (visible) continue;
    write(pen, "?", at, ink);
    write(pen, id, [at[0], at[1] - 21], colour("dim"));
  }
}

/** Each recent noise, with a circle as far as it carried. It fades as it ages. */
export function drawNoises(pen, camera, { world, frame, time }) {
  for (const { position, reach, tag, time: made } of world.value("fields", "noises", frame) ?? []) {
    const at = camera.toScreen(position);
    pen.save();
    pen.globalAlpha = Math.max(0.35, 1 - (time - made) / ECHO);
    for (const radius of [3, 7]) ring(pen, at, radius, colour("ring"), 1.5);
    pen.setLineDash([6, 5]);
    ring(pen, at, Math.min(reach * camera.scale, LONGEST), colour("ring"), 1.5);
    pen.restore();
    if (tag) write(pen, tag, [at[0] + 16, at[1]], colour("selected"), "left");
  }
}

function ring(pen, [x, y], radius, ink, width, share = 1) {
  Object.assign(pen, { strokeStyle: ink, lineWidth: width });
  pen.beginPath();
  pen.arc(x, y, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
  pen.stroke();
}

/** A heading and a body for its contacts, and for those that it did not see. The sentences come from view.py. */
export function knowledge({ actor, view }) {
  const senses = actor?.field("senses");
  if (!senses) return [];
  const { name, contacts, unseen } = senses;
  const meter = (awareness) => el("span.awareness", { style: `--share: ${100 * awareness}%` });
  const contact = ({ actor: id, text, awareness }) => el("li", meter(awareness), actorLink(id), " ", text);
  const miss = ({ actor: id, text }) => el("li", actorLink(id), sentence(text));
  const known = [
    ["What ", el("em", actor.id), " knows", name && ` · senses ${name}`],
    contacts.length ? longList(view, "contacts", contacts, (shown) => el("ol", shown.map(contact))) : note("Nobody."),
  ];
  return unseen.length ? [known, ["Not seen at its last check", el("ol", unseen.map(miss))]] : [known];
}
