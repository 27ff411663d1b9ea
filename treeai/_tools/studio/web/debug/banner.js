// The banner over the field: the breakpoints that stopped the world, or that the view is in the past.

import { button, counted, el, seconds } from "../replay/dom.js";
import { treesOf } from "../replay/tree.js";

export class Banner {
  actions = {
    showHit: ({ index }) => this.#show(this.#session.state.hits[index]),
    toNow: () => this.#playback.toNow(),
  };
  #session;
  #playback;
  #expectations;
  #seen = "";

  constructor(session, playback, expectations) {
    this.#expectations = expectations;
    this.#session = session;
    this.#playback = playback;
    session.on(["state", "frames"], () => this.#notice());
  }

  draw({ run, moment }) {
    const { hits, ended, problem } = this.#session.state;
    const now = run.timeOf(run.last);
    if (!this.#playback.isNow) {
      const gap = run.watched ? counted(now - moment.time, "tick") : seconds(now - moment.time);
      const ago = moment.time < now ? `${gap} ago` : "Just before now";
      const back = button("#to-now.primary", { "data-do": "toNow", title: "End" }, "Back to now");
      return el(
        "div.banner.past",
        el("span", `${ago}. The ${run.watched ? "tree" : "world"} is at ${seconds(now)}.`),
        back,
      );
    }
    const keys = (...pairs) =>
      el(
        "span.hint",
        pairs.map(([key, words]) => [el("kbd", key), ` ${words} `]),
      );
    const line = ({ actor, text }, index) =>
      el(
        "li",
        button(
          ".link",
          { "data-do": "showHit", "data-index": index },
          actor && !run.watched && el("b", `${actor}: `),
          text,
        ),
      );
    if (hits.length) {
      const heading = el("h3", `Stopped at a breakpoint, at ${seconds(now)}`);
      return el(
        "div.banner.hit",
        heading,
        !ended && keys(["Space", "resume"], ["→", "step"]),
        el("ol", hits.map(line)),
      );
    }
    const verdict = el("span", "The scenario has ended. ", this.#expectations.failures());
    return ended && !problem && el("div.banner.ended", verdict, keys(["Space", "play again"]));
  }

  /** Go once to a new stop, or to the error that ended a scenario. It is not new when an edit plays it again. */
  #notice() {
    const { state, run, view } = this.#session;
    const fatal = state.ended && state.problem ? run.problemsAt(run.last).slice(0, 1) : [];
    const causes = state.hits.length
      ? state.hits
      : fatal.map(({ actor, node, call }) => ({ actor, subject: node, call }));
    if (!causes.length || state.replaying) return;
    const who = causes.map(({ breakpoint, actor }) => [breakpoint, actor]);
    const stop = JSON.stringify([state.starts, who, run.timeOf(run.last)]);
    if (stop !== this.#seen) this.#show(causes.find(({ actor }) => actor === view.actor) ?? causes[0]);
    this.#seen = stop;
  }

  async #show({ actor: id, subject, call }) {
    const { run, view } = this.#session;
    this.#playback.toNow();
    if (id === null) return;
    const moment = await run.moment(run.last);
    const actor = moment.actors.get(id);
    const isMeant = (row) => row.id === subject && [null, row.call].includes(call);
    const way = actor ? treesOf(actor, moment, view).flatMap(({ root }) => wayTo(isMeant, root)) : [];
    for (const row of way.slice(0, -1)) if (!row.open || view.folds.has(row.key)) view.folds.set(row.key, true);
    view.select(id);
    view.set({ row: way.at(-1)?.key ?? null });
    requestAnimationFrame(() => {
      document.querySelector("#trees [aria-current]")?.scrollIntoView({ block: "nearest" });
      document.querySelector("#answers").scrollTop = 0;
    });
  }
}

/** The rows from this one down to the first that is meant, or none. */
function wayTo(isMeant, row) {
  if (isMeant(row)) return [row];
  for (const child of Array.isArray(row.children) ? row.children : []) {
    const way = wayTo(isMeant, child);
    if (way.length) return [row, ...way];
  }
  return [];
}
