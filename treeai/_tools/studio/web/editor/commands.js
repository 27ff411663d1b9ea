// The editor's commands: one table gives the toolbar, the keys and the list of keys.

import { isInList } from "./rows.js";

const hasRow = ({ form }) => Boolean(form);
const isNode = ({ form }) => form?.role === "node";

/**
 * Each has its `keys`, `help`, and `run()`, which is called in its turn. One with a `label` has a button, and one
 * with `when` applies only while that holds.
 */
export function commandsFor(session, actions, panels) {
  const { tree, form, graph } = panels;
  const step = (by) => () => {
    const { shown } = tree;
    // After its row is gone, the selection goes on from between that row's neighbours.
    const from = session.row
      ? shown.indexOf(session.row)
      : shown.filter((row) => row.index < session.index).length - 0.5;
    const to = by < 0 ? Math.ceil(from + by) : Math.floor(from + by);
    return session.select(shown[Math.min(Math.max(to, 0), shown.length - 1)]);
  };
  const isOpen = (row) => row.children.length > 0 && !session.folded.has(row.id);
  const left = () => (isOpen(session.row) ? tree.fold(session.row, false) : session.select(session.row.parent));
  const right = () => (isOpen(session.row) ? session.select(session.row.children[0]) : tree.fold(session.row, true));
  const nudge = (direction) => () => actions.nudge(direction);
  const command = (keys, help, run, when = hasRow, label = null) => ({ keys, help, run, when, label });
  const always = () => true;
  // The keys work even while the button is off, and then say why.
  const history = (keys, label, method = label.toLowerCase()) => ({
    ...command(keys, label, () => session.change(method), always, label),
    isOffered: ({ project }) => project[`can_${method}`],
  });
  return [
    command(["A", "Insert"], "Add in this row, or after a leaf", () => actions.add(), hasRow, "Add"),
    command(["Shift+A"], "Add after this row", () => actions.addAfter()),
    command(["W"], "Wrap this node in another", () => actions.wrap(), isNode, "Wrap"),
    command(
      ["R"],
      "Replace its kind",
      () => actions.replace(),
      ({ form }) => Boolean(form?.role),
      "Replace",
    ),
    command(["E"], "Extract this node as a subtree", () => actions.extract(), isNode, "Extract"),
    command(["F2"], "Rename, with every use", () => actions.rename()),
    command(["Ctrl+C"], "Copy as YAML", () => actions.copy()),
    command(["Ctrl+X"], "Cut", () => actions.cut()),
    command(["Ctrl+V"], "Paste in or after this row", null),
    command(
      ["Ctrl+D"],
      "Duplicate",
      () => actions.duplicate(),
      ({ row }) => row && (isInList(row) || !row.parent),
      "Duplicate",
    ),
    command(["Delete", "Backspace"], "Delete", () => actions.delete(), hasRow, "Delete"),
    history(["Ctrl+Z"], "Undo"),
    history(["Ctrl+Y", "Ctrl+Shift+Z"], "Redo"),
    command(["Alt+↑"], "Move up", nudge("up")),
    command(["Alt+↓"], "Move down", nudge("down")),
    command(["Alt+←"], "Move out of its parent", nudge("out")),
    command(["Alt+→"], "Move into the row before", nudge("in")),
    command(["↑"], "Select the row above", step(-1), always),
    command(["↓"], "Select the row below", step(1), always),
    command(["←"], "Fold, or select the parent", left),
    command(["→"], "Unfold", right),
    command(["Home"], "Select the first row", step(-Infinity), always),
    command(["End"], "Select the last row", step(Infinity), always),
    command(["Enter"], "Go to the form. Escape comes back", () => form.focusFirst()),
    command(["N"], "New asset", () => actions.create(), always),
    command(["O"], "Open an asset by name", () => actions.find(), always),
    command(["F"], "Show the whole graph", () => graph.fit()),
  ];
}

const ARROWS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** A key press as the table spells it. A letter is known by its place if the layout has no Latin ones. */
export function spelled({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const isForeignLetter = /^\p{L}$/u.test(key) && !/[a-z]/i.test(key);
  const name = ARROWS[key] ?? (isForeignLetter ? code.replace("Key", "") : key.length === 1 ? key.toUpperCase() : key);
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && key !== "?" && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}
