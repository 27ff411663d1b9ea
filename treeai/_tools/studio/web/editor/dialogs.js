// The palette, and the dialogs that ask for a name or for a yes.

import { button, el, fill } from "../replay/dom.js";
import { prose } from "./elements.js";

const MOST_LISTED = 200;

/** Show a modal dialog until it is closed. It gives the function that closes it. */
function show(root, name, onClose, ...children) {
  const dialog = el("dialog.edit-dialog", { "aria-label": name }, el("div", el("h2", name), children));
  const close = () => {
    if (!dialog.isConnected) return;
    dialog.close();
    dialog.remove();
    onClose();
  };
  dialog.addEventListener("close", close);
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    close(); // at once, and also for a key that was typed ahead
  });
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && close());
  root.append(dialog);
  dialog.showModal();
  document.activeElement.select?.();
  return close;
}

/** Let the person search among entries, each with a `name`, a `tag` and `help`. It gives the chosen one, or null. */
export function choose(root, title, entries) {
  return new Promise((resolve) => {
    const search = el("input", { type: "text", placeholder: "Search", "aria-label": "Search", role: "combobox" });
    const list = el("ol.edit-choices", { role: "listbox" });
    const help = el("div.edit-help");
    let found = [];
    let index = 0;
    let chosen = null;
    const close = show(root, title, () => resolve(chosen), search, list, help);
    const draw = () => {
      const line = ({ name, tag, help }, at) =>
        el(
          "li",
          { role: "option", "aria-selected": String(at === index) },
          el("b", name),
          el("span", prose(help)),
          el("i", tag),
        );
      fill(list, found.length ? found.map(line) : el("p.note", "Nothing matches."));
      list.children[index].scrollIntoView({ block: "nearest" });
      const { help: words, parameters } = found[index] ?? {};
      fill(
        help,
        words && el("p", prose(words)),
        parameters?.length > 0 && el("p", el("b", "Takes "), parameters.join(", ")),
      );
    };
    const filter = () => {
      found = matching(entries, search.value).slice(0, MOST_LISTED);
      index = 0;
      draw();
    };
    const take = (at) => {
      chosen = found[at];
      if (chosen) close();
    };
    search.addEventListener("input", filter);
    search.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step && found.length) {
        index = (index + step + found.length) % found.length;
        draw();
      } else if (event.key === "Enter" && !event.isComposing) take(index);
      else return;
      event.preventDefault();
    });
    list.addEventListener("click", ({ target }) => take([...list.children].indexOf(target.closest("li"))));
    filter();
  });
}

/** The entries that have every word of a query: those with it in their name first, and then in their help. */
function matching(entries, query) {
  const plain = (text) => text.toLowerCase().replace(/[\s_]/g, "");
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rank = ({ name, tag, help }) => {
    const tests = [
      name === query,
      plain(name) === plain(query),
      plain(name).startsWith(plain(query)),
      words.every((word) => plain(name).includes(plain(word))),
      words.every((word) => `${name} ${tag} ${help}`.toLowerCase().includes(word)),
    ];
    return tests.indexOf(true);
  };
  const ranked = entries.map((entry) => [rank(entry), entry]).filter(([one]) => one >= 0);
  return ranked.sort(([one], [other]) => one - other).map(([, entry]) => entry);
}

/** Ask for some values in labelled inputs. It stays open, with the reason, until `submit()` succeeds. */
export function ask(root, title, inputs, action, submit, ...more) {
  return new Promise((resolve) => {
    const problem = el("p.edit-problem.error", { role: "alert" });
    const cancel = button("", {}, "Cancel");
    const lines = Object.entries(inputs).map(([name, input]) => el("label.edit-field", el("span", name), input));
    const buttons = el("div.edit-buttons", cancel, el("button.is-primary", { type: "submit" }, action));
    const form = el("form", lines, more, problem, buttons);
    let isDone = false;
    let isSending = false;
    const close = show(root, title, () => resolve(isDone), form);
    cancel.addEventListener("click", close);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (isSending) return;
      isSending = true;
      const reason = await submit();
      isSending = false;
      problem.textContent = reason ?? "";
      isDone = !reason;
      if (isDone) close();
    });
  });
}

/** Ask whether to do something. The focus is on Cancel, so that a stray Enter does no harm. */
export function confirm(root, title, action, ...children) {
  return new Promise((resolve) => {
    const cancel = button("", { autofocus: "" }, "Cancel");
    const yes = button(".is-primary", {}, action);
    const close = show(root, title, () => resolve(false), children, el("div.edit-buttons", cancel, yes));
    cancel.addEventListener("click", close);
    yes.addEventListener("click", () => {
      resolve(true);
      close();
    });
  });
}

export function inform(root, title, ...children) {
  return new Promise((resolve) => {
    const done = button("", {}, "Close");
    done.addEventListener("click", show(root, title, resolve, children, el("div.edit-buttons", done)));
  });
}
