// The selected actor: it outlasts a reload, and the server is told of it, since in a crowd only that one is traced.

import { mostTelling } from "../replay/address.js";
import { note } from "../replay/dom.js";

export class Selection {
  #session;
  #told;
  #since = new Map(); // each actor that is traced in a crowd, with the time after which it has been

  constructor(session) {
    this.#session = session;
    session.view.addEventListener("change", () => this.#tell());
    session.on(["state"], () => this.#noteFollowing());
    session.on(["run"], () => this.#start());
    session.view.select(sessionStorage.actor || null);
    this.#start();
  }

  /** Keep the actor if it may be in this run too, though later. Otherwise take one that has something to show. */
  async #start() {
    const { run, view, state } = this.#session;
    const isSameWorld = sessionStorage.world === run.title;
    sessionStorage.world = run.title;
    this.#since.clear();
    this.#noteFollowing();
    if (state.hits.length || (isSameWorld && view.actor !== null)) return;
    view.select(mostTelling(await run.moment(run.last))?.id ?? null);
  }

  #tell() {
    const { view, isLost } = this.#session;
    if (isLost) this.#told = undefined;
    if (isLost || view.actor === this.#told) return;
    this.#told = view.actor;
    sessionStorage.actor = view.actor ?? "";
    this.#session.tell("debug.select", { actor: view.actor });
  }

  #noteFollowing() {
    const { state, run } = this.#session;
    this.#since = new Map(state.following?.map((id) => [id, this.#since.get(id) ?? run.timeOf(run.last)]));
  }

  /** Why the selected actor's trees are missing or blank, if the crowd is why. */
  draw({ actor, trees, moment, run }) {
    if (!actor || this.#session.state.following === null || moment.time > this.#since.get(actor.id)) return null;
    if (trees.some(({ rows }) => rows.some(({ kind, status }) => kind === "node" && status))) return null;
    const advice = moment.frame === run.last && " Step or resume to see its tree run.";
    return note(`In a crowd only the selected actor is traced, and ${actor.id} was not at this moment.`, advice);
  }
}
