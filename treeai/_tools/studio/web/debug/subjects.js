// What breakpoints are set on, and their descriptions.

/** The kinds of breakpoint that each kind of row takes. The first is what a click on its gutter sets. */
export const ROW_KINDS = { node: ["enter", "success", "failure"], state: ["state"], transition: ["transition"] };

export const WHEN = {
  enter: "is entered",
  success: "succeeds",
  failure: "fails",
  state: "is entered",
  transition: "fires",
  order: "starts",
  error: "is raised",
  expression: "becomes true",
  expectation: "fails",
};

export const rowKindOf = (kind) => Object.keys(ROW_KINDS).find((rowKind) => ROW_KINDS[rowKind].includes(kind));

/** What a breakpoint is on, in words. */
export function nameOf({ kind, about, condition }) {
  if (kind === "expression") return condition;
  if (!about) return `any ${kind}`;
  return kind === "order" ? `the order ${about.name}` : about.name;
}
