// A small form over the page, which stays open with the reason if what it asks for is refused.

import { button, el } from "../replay/dom.js";

export const field = (label, control, help) => el("label.field", el("span", label), control, help && el("small", help));

export const textInput = (name, attributes = {}) =>
  el("input", { type: "text", name, autocomplete: "off", spellcheck: "false", ...attributes });

/** `options` are pairs of a value and its words. */
export function choice(name, options, chosen) {
  const option = ([value, words]) => el("option", { value, selected: value === chosen && "" }, words);
  return el("select", { name }, options.map(option));
}

/** `submit` takes the fields' values by name. `arrange` takes the form's controls, at first and after each change. */
export function ask({ title, fields, verb, submit, arrange = () => {} }) {
  const refusal = el("p.refusal", { role: "alert" });
  const cancel = button("", {}, "Cancel");
  const form = el("form", el("h1", title), fields, refusal, el("div.choices", cancel, el("button.primary", verb)));
  const dialog = el("dialog.ask", form);
  cancel.addEventListener("click", () => dialog.close());
  form.addEventListener("change", () => arrange(form.elements));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      refusal.textContent = error.message;
    }
  });
  arrange(form.elements);
  open(dialog);
}

/** Show something that needs more room than a panel has. */
export function show(title, content) {
  const close = el("div.choices", el("button.primary", { autofocus: "" }, "Close"));
  const dialog = el("dialog.ask.wide", el("form", el("h1", title), content, close));
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
  });
  open(dialog);
}

function open(dialog) {
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // the page's keys would step the world
  document.body.append(dialog);
  dialog.showModal();
}

/** Show or hide a control with its label. A hidden one gives no value. */
export function offer(control, isOffered) {
  control.disabled = !isOffered;
  control.closest("label").hidden = !isOffered;
}
