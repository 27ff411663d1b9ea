// The page's address, as `#t=12.5&actor=alpha`: a link to a moment, which also outlasts a reload.

const SHORTEST_PAUSE = 200; // milliseconds, as browsers refuse an address that changes too often

/** Show what the address names, and keep the two alike from then on. */
export async function followAddress(run, view) {
  let waiting = false;
  await obey(run, view);
  window.addEventListener("hashchange", () => obey(run, view));
  const write = () => {
    const link = new URLSearchParams({ t: run.timeOf(run.clamp(view.frame)), actor: view.actor ?? "" });
    const isNew = location.hash !== `#${link}`;
    if (isNew) history.replaceState(null, "", `#${link}`);
    waiting = isNew;
    if (isNew) setTimeout(write, SHORTEST_PAUSE);
  };
  view.addEventListener("change", () => {
    if (!waiting) queueMicrotask(write);
    waiting = true;
  });
}

/** Without a time, a run that ended in an error opens there. Without an actor, one that has something to show is taken. */
async function obey(run, view) {
  const link = new URLSearchParams(location.hash.slice(1));
  const end = run.timeOf(run.last);
  const fatal = run.problems.find(({ kind, frames }) => kind === "error" && run.timeOf(frames.at(-1)) === end);
  if (fatal && run.raises && !link.has("t") && !link.has("actor")) return view.showProblem(fatal, fatal.frames.at(-1));
  const frame = link.has("t") ? run.frameAt(Number(link.get("t")) + 1e-6) : run.first;
  const first = mostTelling(await run.moment(frame));
  view.goTo(frame);
  view.select((run.watched ? first?.id : (link.get("actor") ?? first?.id)) || null);
}

/** The actor that has the most to show, if any has a brain or a plan. */
export function mostTelling({ actors, contexts, run }) {
  if (run.watched) return actors.values().next().value;
  const thinkers = [...actors.values()].filter((actor) => actor.field("brains") !== null);
  return contexts[0] ?? thinkers.findLast((actor) => actor.isSpawner) ?? thinkers[0];
}
