// Small things that the editor's panels build alike.

import { el } from "../replay/dom.js";

/** A docstring, with what it has between backticks as code. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));

export const problemLines = (problems) =>
  problems.map(({ severity, message }) => el(`p.edit-problem.${severity}`, message));

/** Give an element these children. It moves as few as it can, and never the one with the focus, which would lose it. */
export function arrange(element, children) {
  const wanted = new Set(children);
  for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
  let next = element.firstElementChild;
  for (const child of children) {
    const stays = child === next || (child.parentNode === element && child.contains(document.activeElement));
    if (stays) next = child.nextElementSibling;
    else element.insertBefore(child, next);
  }
}

/** A list's new items, and in their old places those that have left it but are in use. */
export function withThoseInUse(items, old, isInUse) {
  const all = [...items];
  for (const [index, item] of old.entries()) if (!items.includes(item) && isInUse(item)) all.splice(index, 0, item);
  return all;
}
