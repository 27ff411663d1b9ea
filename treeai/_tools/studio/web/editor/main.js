// The editor: the project's assets, and one of them as an outline, a form and a graph.

import { button, el, fill } from "../replay/dom.js";
import { Actions } from "./actions.js";
import { assetList } from "./assets.js";
import { commandsFor, spelled } from "./commands.js";
import { inform } from "./dialogs.js";
import { FormPanel } from "./form.js";
import { GraphPanel } from "./graph.js";
import { EDITS } from "./keyboard.js";
import { Session } from "./session.js";
import { TreePanel } from "./tree.js";
import { Typeahead } from "./typeahead.js";

const STYLES = ["editor.css", "form.css"];
const NOTE_MS = 4000;

/** Build the editor in an element. Its `open` shows the row at a "file:line". */
export function mountEditor(root, connection) {
  for (const name of STYLES)
    document.head.append(el("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
  const editor = el("div.editor", { "aria-busy": "true" });
  const isShown = () => !root.closest("[inert]") && !document.hidden;
  const session = new Session(connection, isShown);
  const panels = {};
  const actions = new Actions(editor, session, panels);
  const toTree = () => panels.tree.focus();
  panels.tree = new TreePanel(session, (...where) => session.run(() => actions.move(...where)));
  panels.form = new FormPanel(session, (slot) => actions.addTo(slot), toTree);
  panels.graph = new GraphPanel(session, toTree);
  const commands = commandsFor(session, actions, panels);
  const byKey = (key) => commands.find(({ keys }) => keys.includes(key));
  const isCommand = (event) => byKey(spelled(event))?.run || spelled(event) in EDITS;
  const paste = (text) => session.run(() => session.row && actions.paste(text));
  const typeahead = new Typeahead(editor, session, { isShown, isCommand, paste });
  const perform = ({ run, when }) => session.run(() => when(session) && run());
  const showKeys = () => inform(editor, "Keys", keyTable(commands)).then(toTree);
  const buttonFor = (command, label = command.label) => {
    const element = button("", { title: `${command.help} (${command.keys[0]})` }, label);
    element.addEventListener("click", () => {
      toTree();
      perform(command);
    });
    const enable = () => {
      element.disabled = !(command.isOffered ?? command.when)(session);
    };
    session.addEventListener("form", enable);
    enable();
    return element;
  };
  const keys = button("", { title: "All the keys (?)" }, "Keys");
  keys.addEventListener("click", showKeys);
  const title = el("div.edit-title");
  const notices = el("div.edit-notices");
  const empty = el(
    "div.edit-empty",
    { hidden: "" },
    el("h3", "This project has no assets yet"),
    el("p.note", "Start with a behavior tree or a state tree. Each change is written to its YAML file at once."),
    buttonFor(byKey("N"), "New asset"),
  );
  const tools = commands.filter(({ label }) => label).map((command) => buttonFor(command));
  editor.append(
    el("div.edit-bar", el("h2", "Assets"), buttonFor(byKey("O"), "Find"), buttonFor(byKey("N"), "New")),
    el("div.edit-bar.edit-tools", title, tools, keys),
    el("div.edit-panel.edit-list", assetList(session, toTree)),
    el(
      "div.edit-work",
      el("div.edit-panel.edit-outline", notices, empty, panels.tree.element),
      panels.form.element,
      panels.graph.element,
    ),
    messageBar(session),
  );
  root.append(editor);

  const showBusy = () => editor.setAttribute("aria-busy", session.isBusy || typeahead.isHolding);
  session.addEventListener("busy", showBusy);
  typeahead.addEventListener("change", showBusy);
  session.addEventListener("assets", () => {
    const { lastAsset, listedFile, project } = session;
    fill(title, lastAsset && el("h1", lastAsset.name), listedFile && el("span.place", listedFile.label));
    fill(notices, noticeLines(session));
    empty.hidden = project.files.some(({ assets, problems }) => assets.length || problems.length);
    editor.classList.toggle("is-empty", !lastAsset);
  });

  const isTyping = ({ target }) => Boolean(target.closest("textarea, input, select, dialog"));
  const onKey = (event) => {
    if (!isShown() || event.defaultPrevented) return;
    const key = spelled(event);
    const isHistory = ["Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+Z"].includes(key) && event.target.matches("textarea");
    if (isTyping(event) && !(isHistory && !panels.form.hasDraft)) return;
    if (key === "Enter" && event.target.matches("button")) return;
    if (key === "Ctrl+C" && !getSelection().isCollapsed) return;
    if (key === "?") showKeys();
    else if (key === "Escape") toTree();
    else if (byKey(key)?.run) perform(byKey(key));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.body.addEventListener("keydown", onKey);
  document.body.addEventListener("paste", (event) => {
    if (!isShown() || isTyping(event)) return;
    paste(event.clipboardData.getData("text/plain"));
  });
  addEventListener("beforeunload", (event) => panels.form.hasDraft && event.preventDefault());

  // Another pane shows the errors of its own requests.
  const inTurn = (task) => new Promise((resolve, reject) => session.run(() => task().then(resolve, reject)));
  const changes = [];
  return {
    open: (location) => session.run(() => session.openLocation(location)).then(toTree),
    openTree: (findName) => session.run(async () => session.openTree(await findName())),
    change: (method, params) => inTurn(async () => changes.push(await session.change(method, params))),
    undo: () => inTurn(() => session.change("revert", { change: changes.pop() })),
  };
}

function noticeLines(session) {
  const { listedFile: file, asset, lastAsset, project } = session;
  const problems = file?.problems ?? [];
  const isGone = lastAsset && !asset && problems.length === 0;
  return [
    isGone &&
      el(
        "p.edit-problem.warning",
        `${session.whyGone(lastAsset.kind.replace("_", " "))}. Choose an asset in the list.`,
      ),
    problems.length > 0 && el("p.edit-problem.error", el("b", `${file.label} has errors to mend in a text editor.`)),
    problems.map(({ severity, line, message }) =>
      el(`p.edit-problem.${severity}`, line > 0 && `Line ${line}: `, message),
    ),
    project.notices.map((notice) => el("p.edit-problem.warning", notice)),
  ];
}

/** A note goes by itself. An error stays until the next change, and one that keeps a text until it is closed. */
function messageBar(session) {
  const latest = el("p");
  const keeping = el("p", { "data-severity": "error" });
  const close = button(".edit-small", { "aria-label": "Close the message" }, "×");
  const element = el("div.edit-message", { role: "status", hidden: "" }, el("div", keeping, latest), close);
  let timer;
  const write = (line, ...content) => {
    line.replaceChildren(...content.filter(Boolean));
    element.hidden = !latest.textContent && !keeping.textContent;
  };
  close.addEventListener("click", () => {
    write(latest);
    write(keeping);
  });
  session.addEventListener("message", ({ detail: { text, severity, kept } }) => {
    clearTimeout(timer);
    latest.dataset.severity = severity;
    write(latest, kept ? "" : text);
    if (kept) write(keeping, text, " ", el("code", kept));
    if (severity !== "error") timer = setTimeout(() => write(latest), NOTE_MS + 40 * text.length);
  });
  return element;
}

function keyTable(commands) {
  const line = ({ keys, help }) => el("div", el("kbd", keys[0]), el("span", help));
  return el("div.edit-keys", commands.map(line));
}
