// Rows as an outline that folds. It knows nothing of runs, so an editor can show its own rows in the same look.

import { button, el, folder } from "./dom.js";

/**
 * A row has a unique `key`, a `kind` for its class, a `status`, a `sign`, a `title`, and `label()`, its content.
 * Its `children` are rows, or a function that makes them once it is open. `open` says whether it starts unfolded.
 *
 * Each hook takes a row and gives elements or nothing: `gutter` goes at the left edge, `beside` at the end of the
 * row, and `below` under it.
 */
export function outline(root, view, hooks = {}) {
  const lines = [];
  const add = (row, depth) => {
    const folds = typeof row.children === "function" || row.children.length > 0;
    const open = folds && (view.folds.get(row.key) ?? row.open);
    lines.push(
      el(
        `div.row.${row.kind}`,
        {
          style: `--depth: ${depth}`,
          "data-id": row.id,
          "data-status": row.status ?? "none",
          "data-focus": row.isFocus && row.key,
          "aria-current": row.key === view.row && "true",
        },
        hooks.gutter && el("span.gutter", hooks.gutter(row)),
        el("span.indent"),
        folds ? folder(row.key, open, { "aria-label": open ? "Fold" : "Unfold" }) : el("span.fold"),
        el("span.sign", row.sign),
        el(
          "div.content",
          button(".label", { "data-row": row.key, title: row.title }, el("span", row.label())),
          row.detail?.(),
          hooks.below?.(row),
        ),
        hooks.beside?.(row),
      ),
    );
    if (!open) return;
    for (const child of typeof row.children === "function" ? row.children() : row.children) add(child, depth + 1);
  };
  add(root, 0);
  return el("div.outline", lines);
}
