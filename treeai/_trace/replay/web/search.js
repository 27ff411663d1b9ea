// The search among all the actors of a run, by id, unit type, brain, team, squad or tag.

import { el, fill, seconds } from "./dom.js";

const MOST_LISTED = 100;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export class Search {
  #input = el("input#actors", {
    type: "text",
    role: "combobox",
    placeholder: "Find an actor  ( / )",
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": "Find an actor",
    "aria-controls": "found",
    "aria-expanded": "false",
  });
  #list = el("ol#found", { role: "listbox", hidden: "", tabindex: -1 });
  #found = [];
  #active = 0;

  constructor(run, view) {
    Object.assign(this, { run, view, element: el("div.search", this.#input, this.#list) });
    this.#input.addEventListener("focus", () => this.#find());
    this.#input.addEventListener("input", () => this.#find());
    this.#input.addEventListener("blur", () => this.#show(false));
    this.#input.addEventListener("keydown", (event) => this.#press(event));
    this.#list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close first
    this.#list.addEventListener("click", ({ target }) => this.#choose(target.closest("[role=option]")?.dataset.id));
  }

  focus() {
    this.#input.focus();
  }

  #press(event) {
    const move = (by) => {
      this.#active = Math.min(this.#listed.length - 1, Math.max(0, this.#active + by));
      this.#show(true);
    };
    const action = {
      ArrowDown: () => move(1),
      ArrowUp: () => move(-1),
      Enter: () => this.#choose(this.#found[this.#active]?.id),
      Escape: () => this.#input.blur(),
    }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  }

  #choose(id) {
    if (id === undefined) return;
    this.#input.value = "";
    this.#input.blur();
    this.view.select(id);
  }

  /** Those that have every word: the very id first, then ids that hold the text, and those present before the rest. */
  #find() {
    const typed = this.#input.value;
    const wanted = plain(typed).split(/\s+/);
    const matches = ({ id, words }) => wanted.every((word) => plain([id, ...words].join(" ")).includes(word));
    const rank = (actor) =>
      (actor.id === typed ? 0 : plain(actor.id).includes(plain(typed)) ? 2 : 4) + (this.#absence(actor) ? 1 : 0);
    const ranked = [...this.run.roster.values()].filter(matches).map((actor) => [rank(actor), actor]);
    this.#found = ranked.sort(([a], [b]) => a - b).map(([, actor]) => actor);
    this.#active = 0;
    this.#show(true);
  }

  get #listed() {
    return this.#found.slice(0, MOST_LISTED);
  }

  #absence({ lives }) {
    const { run, view } = this;
    const life = lives.find(({ died }) => view.frame < died);
    if (!life) return `removed at ${seconds(run.timeOf(lives.at(-1).died))}`;
    return life.born > view.frame ? `from ${seconds(run.timeOf(life.born))}` : null;
  }

  #show(isOpen) {
    const option = (actor, index) =>
      el(
        `li#found-${index}`,
        { role: "option", "data-id": actor.id, "aria-selected": String(index === this.#active) },
        el("b", actor.id),
        el("span", actor.words.join(" · ")),
        el("i", this.#absence(actor)),
      );
    const more = this.#found.length - MOST_LISTED;
    const rest = more > 0 ? `${more} more: type to narrow them down` : !this.#found.length && "No actor matches";
    fill(this.#list, isOpen && [this.#listed.map(option), rest && el("li.note", rest)]);
    this.#list.hidden = !isOpen;
    this.#input.setAttribute("aria-expanded", isOpen);
    this.#input.setAttribute("aria-activedescendant", isOpen ? `found-${this.#active}` : "");
    this.#list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }
}
