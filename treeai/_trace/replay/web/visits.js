// One tick's trace, sorted by call. A trace does not say which call of a tree a visit belongs to, but its order does.

const cleanups = new WeakMap();

/** The indices of a tree's nodes that are under an `on_exit`. Parents come before their children. */
function cleanupsOf(tree) {
  if (!cleanups.has(tree)) {
    const found = new Set();
    for (const [index, { on_exit: steps, children, services }] of tree.nodes.entries())
      for (const below of found.has(index) ? [...steps, ...children, ...services] : steps) found.add(below);
    cleanups.set(tree, found);
  }
  return cleanups.get(tree);
}

const isWithin = (call, tree) => call !== null && (call.tree === tree || isWithin(call.caller, tree));

/** The place, among the open calls, of the one that made a visit; or -1. */
function ownerOf(open, tree, isEnding) {
  const isOwn = (call) => call.tree === tree || (call.tree === null && !isWithin(call.caller, tree));
  // Only an error or a removal interrupts a call that is still ticking.
  const ticking = isEnding ? -1 : open.findLastIndex((call) => isOwn(call) && !call.isInterrupted);
  return ticking >= 0 ? ticking : open.findLastIndex(isOwn);
}

/**
 * The visits of the tree with that number: `{node, status, order}`. That of a subtree node also has `called`, with
 * the `tree` that it called and the `visits` there. The `tree` of a computed subtree is null if it visited nothing.
 *
 * Read backwards, a subtree node comes just before what it called, up to the next visit in its own tree. But a long
 * task interrupts the branch that it displaces as it enters, so such endings may lie in the middle of another call.
 */
export function sortOut(number, visits, trees) {
  const top = { tree: number, caller: null, visits: [] };
  let open = [top];
  for (const [order, [tree, node, status]] of [...visits.entries()].reverse()) {
    const isInterrupted = status === "interrupted";
    const isEnding = isInterrupted || cleanupsOf(trees.get(tree)).has(node);
    const place = ownerOf(open, tree, isEnding);
    if (place < 0) continue;
    const owner = open[place];
    open = open.filter((call, index) => index <= place || (isEnding && !call.isEnding));
    owner.tree = tree;
    const { calls, computes_callee: isComputed } = trees.get(tree).nodes[node];
    const visit = { node, status, order };
    if ((calls !== null || isComputed) && status !== "started") {
      visit.called = { tree: calls, caller: owner, visits: [], isInterrupted, isEnding };
      open.push(visit.called);
    }
    owner.visits.unshift(visit);
  }
  return top.visits;
}
