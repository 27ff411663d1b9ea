// Setting breakpoints: from the trees' gutter, from under the selected row, and from their list.

import { actorLink, button, counted, el, note, place } from "../replay/dom.js";
import { ask, choice, field, offer, textInput } from "./dialog.js";
import { nameOf, ROW_KINDS, rowKindOf, WHEN } from "./subjects.js";

const WITHOUT_A_ROW = [
  ["expression", "an expression becomes true"],
  ["order", "an order starts"],
  ["error", "an error is raised"],
  ["expectation", "an expectation fails"],
  ["state", "any state is entered"],
  ["transition", "any transition fires"],
];

export class Breakpoints {
  tab = { name: "Breakpoints", draw: () => this.#list(), count: () => this.#all.length };
  hooks = {
    gutter: (row) => this.#session.showsLatestAssets && this.#gutter(row),
    below: (row) => this.#session.showsLatestAssets && row.key === this.#session.view.row && this.#strip(row),
  };
  actions = {
    gutter: ({ subject, kind }) => this.#toggle(subject, ROW_KINDS[kind]),
    breakOn: ({ subject, kind }) => this.#toggle(subject, [kind]),
    breakIf: ({ subject, kind, name }) =>
      this.#edit(this.#own(subject, ROW_KINDS[kind])[0] ?? { kind: ROW_KINDS[kind][0], subject, about: { name } }),
    addBreakpoint: ({ kind }) => this.#edit({ kind, subject: null }),
    editBreakpoint: ({ id }) => this.#edit(this.#withId(id)),
    enableBreakpoint: ({ id }) =>
      this.#session.tell("debug.enable_breakpoint", { id: Number(id), enabled: !this.#withId(id).enabled }),
    removeBreakpoint: ({ id }) => this.#session.tell("debug.remove_breakpoint", { id: Number(id) }),
  };
  #session;

  constructor(session) {
    this.#session = session;
  }

  get #all() {
    return this.#session.state.breakpoints;
  }

  #withId(id) {
    return this.#all.find((one) => one.id === Number(id));
  }

  #on(subject, kinds) {
    return this.#all.filter((one) => one.subject === subject && kinds.includes(one.kind));
  }

  /** Those that are for the selected actor. Another actor's are changed from the list alone. */
  #own(subject, kinds) {
    return this.#on(subject, kinds).filter(({ actor }) => [null, this.#session.view.actor].includes(actor));
  }

  /** Remove those of these kinds, or if there are none add one of the first. */
  #toggle(subject, kinds) {
    const present = this.#own(subject, kinds);
    const { version } = this.#session.state;
    for (const { id } of present) this.#session.tell("debug.remove_breakpoint", { id });
    if (!present.length) this.#session.tell("debug.set_breakpoint", { kind: kinds[0], subject, version });
    this.#showList();
  }

  #showList() {
    const { view } = this.#session;
    view.set({ tabs: { ...view.tabs, overview: this.tab.name } });
  }

  #gutter({ id, kind, name }) {
    const own = this.#own(id, ROW_KINDS[kind]);
    const active = own.filter(({ enabled }) => enabled);
    const isPlain = active.some(({ condition }) => !condition);
    return button(".stop", {
      "data-do": "gutter",
      "data-subject": id,
      "data-kind": kind,
      "data-stop": isPlain
        ? "always"
        : active.length
          ? "sometimes"
          : this.#on(id, ROW_KINDS[kind]).length
            ? "off"
            : "none",
      "aria-pressed": String(own.length > 0),
      "aria-label": `Breakpoint on ${name}`,
      title: own.length ? "Remove the breakpoint" : `Stop when it ${WHEN[ROW_KINDS[kind][0]]}. Select the row for more`,
      tabindex: -1, // the selected row's buttons do the same
    });
  }

  #strip({ id, kind: rowKind, name, location }) {
    const toggle = (kind) => {
      const pressed = String(this.#own(id, [kind]).length > 0);
      const words = { state: "enter", transition: "firing" }[kind] ?? kind;
      return button(
        ".chip",
        { "data-do": "breakOn", "data-subject": id, "data-kind": kind, "aria-pressed": pressed },
        words,
      );
    };
    const more = { "data-do": "breakIf", "data-subject": id, "data-kind": rowKind, "data-name": name };
    return el(
      "div.strip",
      "Stop on",
      ROW_KINDS[rowKind].map(toggle),
      button(".link", { ...more, title: "For one actor, or with a condition" }, "if…"),
      /\.ya?ml:\d/.test(location) && button(".link.to-editor", { "data-location": location, title: location }, "Edit"),
    );
  }

  #list() {
    const add = (kind, words) => button(".chip", { "data-do": "addBreakpoint", "data-kind": kind }, words);
    const adders = [add("expression", "an expression…"), add("order", "an order…"), add("error", "an error…")];
    const { mode, watched } = this.#session.state;
    if (watched) adders.splice(1, 1);
    if (mode === "scenario") adders.push(add("expectation", "a failed expectation…"));
    const rows = watched ? "a behaviour" : "a node, a state or a transition";
    return [
      el("div.strip", "Stop on", adders),
      el(
        "ol",
        this.#all.map((one) => this.#line(one)),
      ),
      !this.#all.length && note(`To stop on ${rows}, click at the left edge of its row.`),
    ];
  }

  #line(one) {
    const { id, kind, about, gone, actor, condition, enabled, hits, problem, holds } = one;
    const whose = [about?.tree && ` in ${about.tree}`, actor && [" for ", actorLink(actor)]];
    const does = (action, title) => ({ "data-do": action, "data-id": id, title, "aria-label": title });
    const isHit = this.#session.state.hits.some(({ breakpoint }) => breakpoint === id);
    return el(
      "li.breakpoint",
      { "aria-current": isHit && "true" },
      button(".stop", {
        ...does("enableBreakpoint", enabled ? "Disable" : "Enable"),
        "data-stop": !enabled ? "off" : condition && kind !== "expression" ? "sometimes" : "always",
      }),
      el(
        "div",
        el("span.what", el("b", nameOf(one)), ` ${WHEN[kind]}`, whose),
        condition && kind !== "expression" && [" if ", el("code", condition)],
        " ",
        gone ? el("p.refusal", `This ${about.kind} no longer exists.`) : place(about?.location),
        actor && !this.#session.run.roster.has(actor) && note("No actor of this run has had that id."),
        enabled && holds && !isHit && note("It is true now, so it must first become false."),
        problem && el("p.refusal", problem),
      ),
      el("span.hits", counted(hits, "hit")),
      button(".link", does("editBreakpoint", "Change"), "Change"),
      button(".link.remove", does("removeBreakpoint", "Remove"), "✕"),
    );
  }

  async #edit(one) {
    const { view, state } = this.#session;
    const rowKind = one.about && rowKindOf(one.kind);
    const kinds = rowKind
      ? ROW_KINDS[rowKind].map((kind) => [kind, `${nameOf(one)} ${WHEN[kind]}`])
      : WITHOUT_A_ROW.filter(([kind]) =>
          state.watched ? ["expression", "error"].includes(kind) : kind !== "expectation" || state.mode === "scenario",
        );
    const ids = [...new Set([one.actor, view.actor].filter(Boolean))];
    const commands = ((await this.#session.tell("debug.command_names")) ?? []).map((name) => [name, name]);
    ask({
      title: one.id ? "Change a breakpoint" : "Add a breakpoint",
      verb: one.id ? "Change" : "Add",
      fields: [
        field("Stop when", choice("kind", kinds, one.kind)),
        field("Command", choice("command", [["", "any"], ...commands], one.about?.name)),
        field("For", choice("actor", [["", "every actor"], ...ids.map((id) => [id, `only ${id}`])], one.actor)),
        field("Condition", textInput("condition", { value: one.condition, autofocus: "" })),
      ],
      arrange: ({ kind, command, actor, condition }) => {
        offer(actor, !state.watched);
        offer(command, kind.value === "order");
        condition.previousSibling.textContent = kind.value === "expression" ? "Expression" : "Only if";
        condition.placeholder =
          kind.value === "order" ? "target.id == 'boss'" : state.watched ? "battery.level < 20" : "self.health < 20";
      },
      submit: async ({ kind, command, actor, condition }) => {
        const subject = rowKind ? one.subject : command || null;
        await this.#session.call("debug.set_breakpoint", {
          id: one.id,
          kind,
          subject,
          actor: actor || null,
          condition,
          version: state.version,
        });
        this.#showList();
      },
    });
  }
}
