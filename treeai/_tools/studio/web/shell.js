// The frame of the page: the header, and panes of which one is shown. A hidden pane keeps its state and its size.

import { button, el } from "./replay/dom.js";

/** Announces `change` when another pane is shown. */
export class Shell extends EventTarget {
  /** Each pane's element, by its name. */
  panes = {};
  /** The part of the header that is there for every pane. */
  toolbar = el("div#shell-toolbar");
  /** Where messages go that concern every pane. */
  messages = el("div#messages");
  #tabs = {};

  constructor(root, names) {
    super();
    for (const [index, name] of names.entries()) {
      const id = name.toLowerCase().replaceAll(" ", "-");
      this.panes[name] = el(`div#${id}-pane.pane`);
      this.#tabs[name] = button(`#show-${id}`, { title: `${name} (Alt+${index + 1})` }, name);
      this.#tabs[name].addEventListener("click", () => this.show(name));
    }
    const tabs = el("nav", Object.values(this.#tabs));
    this.header = el("header#shell", el("span.brand", "treeai studio"), tabs, this.toolbar);
    root.append(el("div#top", this.header, this.messages), el("div#panes", Object.values(this.panes)));
    document.addEventListener("keydown", (event) => {
      if (!/\d/.test(event.key) && event.target.matches("input, textarea")) return; // Option+3 types # on a Mac
      const name = event.altKey && !event.ctrlKey && names[event.code.replace("Digit", "") - 1];
      if (!name || this.#tabs[name].hidden) return;
      event.preventDefault();
      this.show(name);
    });
    this.show(names.find((name) => name === sessionStorage.pane) ?? names[0]);
  }

  /** Say whether a pane can be chosen. */
  offer(name, isOffered) {
    this.#tabs[name].hidden = !isOffered;
    if (!isOffered && this.shown === name) this.show(Object.keys(this.panes)[0]);
  }

  show(name) {
    this.shown = name;
    sessionStorage.pane = name;
    document.body.dataset.pane = name;
    for (const [other, pane] of Object.entries(this.panes)) {
      pane.inert = other !== name;
      this.#tabs[other].ariaPressed = String(other === name);
    }
    this.dispatchEvent(new Event("change"));
  }
}
