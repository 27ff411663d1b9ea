// Pools: who holds room and who is in line, as marks on the field and as a card for each of the selected actor's.

import { actorLink, el, longList } from "./dom.js";
import { colour } from "./palette.js";

/** A diamond beside each actor that holds room, and a hollow one beside each that is only in line. */
export function drawClaims(pen, figures) {
  for (const { actor, at } of figures.values()) {
    const rooms = actor.field("rooms") ?? [];
    const holds = rooms.some((room) => room.holds);
    if (!holds && !rooms.some((room) => room.place)) continue;
    pen.save();
    pen.translate(at[0] + 12, at[1] + 1);
    pen.rotate(Math.PI / 4);
    Object.assign(pen, { fillStyle: colour("warning"), strokeStyle: colour("warning"), lineWidth: 1.5 });
    if (holds) pen.fillRect(-3, -3, 6, 6);
    pen.strokeRect(-3, -3, 6, 6);
    pen.restore();
  }
}

/** A heading and a body for each pool that it holds room in, is in line for, or is the target of. */
export function poolsOf({ actor, view }) {
  return (actor?.field("rooms") ?? []).map((room) => {
    const { title, capacity, used, holders, holding, line, waiting, place, rests_until: until } = room;
    const holder = (id) => ["◆", id, "holds room"];
    const waiter = (id, index) => ["◇", id, `is number ${index + 1} in line`];
    const item = ([mark, id, text]) => el("li", el("span.token", mark), actorLink(id), ` ${text}`);
    const rows = [...holders.map(holder), ...line.map(waiter)];
    if (place > line.length) rows.push(waiter(actor.id, place - 1));
    return [
      ["Pool ", el("em", title), ` · ${used}${capacity === null ? "" : ` of ${capacity}`} taken`],
      longList(view, `pool ${title}`, rows, (shown) => el("ol", shown.map(item))),
      holding + waiting > rows.length && el("p.note", `In all, ${holding} hold room and ${waiting} are in line.`),
      until !== null && el("p.note", `Room that was given back rests until ${until}s.`),
    ];
  });
}
