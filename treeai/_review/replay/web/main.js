// Joins the parts. A change of frame or of selection asks for a redraw, and each part draws itself from the moment.

import { actorPanel } from "./actor.js";
import { byId, counted, el, fill } from "./dom.js";
import { Field } from "./field.js";
import { legend, overview } from "./overview.js";
import { Replay } from "./replay.js";
import { lastUpTo } from "./series.js";
import { tacticsPanel } from "./tactics.js";
import { Timeline } from "./timeline.js";

class Page {
  view = { selected: null, context: null, unfolded: new Set() };
  #stale = false;
  #drawing = false;
  #moment = null; // null once the panels no longer show it
  #listed = "";
  #explained = "";

  constructor(replay) {
    const redraw = () => this.redraw();
    this.replay = replay;
    this.timeline = new Timeline(replay, redraw);
    this.field = new Field(byId("field").firstElementChild, replay, { redraw, select: (id) => this.select(id) });
    document.title = `${replay.title} · treeai replay`;
    byId("title").textContent = replay.title;
    byId("notice").textContent = replay.complete ? "" : "This recording was cut short";
    byId("tactics").hidden = !replay.marks.some(({ kind }) => kind === "evaluation");
    byId("actors").addEventListener("change", ({ target }) => this.select(target.selectedIndex ? target.value : null));
    document.addEventListener("click", ({ target }) => this.#obey(target.closest("button")?.dataset ?? {}));
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.select(null));
    window.addEventListener("hashchange", () => this.followLink());
    new ResizeObserver(redraw).observe(byId("field"));
  }

  /** `#t=12.5&actor=alpha` opens the page there. Without an actor, it picks one that has something to show. */
  async followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    const frame = link.has("t") ? Math.max(0, lastUpTo(this.replay.times, Number(link.get("t")) + 1e-6)) : 0;
    const { actors, contexts } = await this.replay.moment(frame);
    const thinkers = [...actors.values()].filter((actor) => actor.field("brains") !== null);
    const first = contexts[0] ?? thinkers.findLast((actor) => actor.isSpawner) ?? thinkers[0];
    this.timeline.seek(frame);
    this.select(link.get("actor") ?? first?.id ?? null);
  }

  select(id) {
    Object.assign(this.view, { selected: id, context: null });
    this.#refresh();
  }

  #obey({ select, context, fold, seek, jump, direction }) {
    const { view, timeline } = this;
    if (select !== undefined) this.select(select);
    if (seek) timeline.step(Number(seek) - timeline.frame);
    if (jump) timeline.jump(jump, Number(direction), view.selected);
    if (context !== undefined) view.context = context;
    if (fold && !view.unfolded.delete(fold)) view.unfolded.add(fold);
    if (fold || context !== undefined) this.#refresh();
  }

  #refresh() {
    this.#moment = null;
    this.#explained = "";
    this.redraw();
  }

  /** Requests that come while a chunk is being unpacked are answered together, at the latest frame. */
  async redraw() {
    this.#stale = true;
    if (this.#drawing) return;
    this.#drawing = true;
    document.body.ariaBusy = "true";
    try {
      while (this.#stale) {
        this.#stale = false;
        await this.#draw();
      }
    } catch (error) {
      apologize(error);
    } finally {
      this.#drawing = false;
      document.body.ariaBusy = "false";
    }
  }

  async #draw() {
    const { frame, blend, playing } = this.timeline;
    if (this.#moment?.frame !== frame) {
      this.#moment = await this.replay.moment(frame);
      this.#fillPanels(this.#moment);
    }
    this.field.draw(this.#moment, this.view.selected, blend);
    this.timeline.draw(this.#moment, this.view.selected);
    if (playing) this.replay.chunkAt(Math.min(frame + 20, this.replay.last));
  }

  #fillPanels(moment) {
    const { view } = this;
    fill(byId("actor"), actorPanel(moment, view));
    // The largest panel, and most ticks leave it as it is.
    const sessions = moment.contexts.map((it) => [
      it.id,
      it.field("session"),
      it.field("evaluation").time,
      it.field("evaluation").number,
    ]);
    const explained = JSON.stringify([sessions, [...moment.actors.keys()]]);
    if (explained !== this.#explained) fill(byId("tactics"), tacticsPanel(moment, view));
    this.#explained = explained;
    fill(byId("legend"), legend(moment));
    fill(byId("overview"), overview(moment));
    byId("census").textContent = counted(moment.actors.size, "actor");
    const ids = [...new Set([...moment.actors.keys(), view.selected ?? []].flat())];
    if (JSON.stringify(ids) !== this.#listed) {
      fill(
        byId("actors"),
        el("option", "Select an actor"),
        ids.map((id) => el("option", { value: id }, id)),
      );
    }
    this.#listed = JSON.stringify(ids);
    byId("actors").selectedIndex = ids.indexOf(view.selected) + 1;
  }
}

function apologize(error) {
  byId("notice").textContent = `This replay cannot be shown: ${error.message}`;
  reportError(error);
}

try {
  await new Page(await Replay.open()).followLink();
} catch (error) {
  apologize(error);
}
