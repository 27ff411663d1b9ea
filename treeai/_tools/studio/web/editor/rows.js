// The rows of an asset as a tree.

export const keyOf = (path) => JSON.stringify(path);

/** The server's rows, each given its `key`, `index`, `parent` and `children`. */
export function linked(rows) {
  const above = [];
  for (const [index, row] of rows.entries()) {
    above.length = row.depth;
    Object.assign(row, { index, key: keyOf(row.path), parent: above.at(-1), children: [] });
    row.parent?.children.push(row);
    above.push(row);
  }
  return rows;
}

export const isInList = (row) => row.depth > 0 && typeof row.path.at(-1) === "number";

/** The row before or after one in the same list. */
export function sibling(row, step) {
  if (!isInList(row)) return undefined;
  const key = keyOf(row.path.with(-1, row.path.at(-1) + step));
  return row.parent.children.find((other) => other.key === key);
}

export function isWithin(row, outer) {
  while (row && row !== outer) row = row.parent;
  return Boolean(row);
}

export const nameOf = (row) => row.title || row.kind || row.noun;

export const wordsOf = ({ noun, kind, title, details, modifiers }) =>
  [noun, kind, title, details, ...modifiers].join("\n");
