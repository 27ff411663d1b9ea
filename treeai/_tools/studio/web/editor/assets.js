// The list of the project's assets, by file.

import { button, el, fill } from "../replay/dom.js";

export function assetList(session, onClick) {
  const element = el("nav.edit-assets", { "aria-label": "Assets" });
  let shown = null;
  session.addEventListener("assets", () => {
    const files = session.project.files.filter(({ assets, problems }) => assets.length || problems.length);
    fill(
      element,
      files.map((file) => fileLines(file, session)),
    );
    const current = element.querySelector("[aria-current]");
    if (current !== shown) current?.scrollIntoView({ block: "nearest" });
    shown = current;
  });
  element.addEventListener("click", ({ target }) => {
    const { file, document } = target.closest("button")?.dataset ?? {};
    if (file === undefined) return;
    const asset = session.project.files.find(({ name }) => name === file).assets[document];
    onClick();
    session.run(() => session.open(file, { ...asset, document: Number(document) }));
  });
  return element;
}

function fileLines({ name: file, label, assets, problems }, session) {
  const line = ({ kind, name, error, warning }, document) => {
    const isOpen = file === session.file && document === session.document;
    return button(
      ".edit-asset",
      { "data-file": file, "data-document": document, "aria-current": isOpen && "true", title: `${kind}: ${name}` },
      el("span", name || "(no name)"),
      (error || warning) && el(`b.edit-count.${error ? "error" : "warning"}`, String(error || warning)),
      el("i", kind.replace("behavior_", "").replace("capacity_", "").replace("_", " ")),
    );
  };
  const lines = assets.length ? assets : [{ kind: "", name: "Cannot be read" }];
  const counted = lines.with(0, { ...lines[0], error: (lines[0].error ?? 0) + problems.length || undefined });
  return el("div", el("p.edit-file", { title: label }, label), counted.map(line));
}
