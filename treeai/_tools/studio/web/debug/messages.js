// What keeps the debugger from its work. Each message goes away when its cause does.

import { button, el, fill } from "../replay/dom.js";

// At the start of a diagnostic, a file's name may have spaces.
const LOCATION = /(^\S.*?\.ya?ml:\d+(?=(?::\d+)?: (?:error|warning))|[^\s"'(]+\.ya?ml:\d+)/m;
const PROJECT_FILE = /(^|[/\\])treeai\.yaml:/; // which the editor does not open

export function showMessages(element, session) {
  session.on(["state", "run"], () => fill(element, messagesOf(session)));
}

function messagesOf({ state, isLost, run }) {
  if (isLost) {
    const advice =
      "This page keeps trying. If the studio or the game was started again, open the address that it printed.";
    return message("lost", "error", "The connection to the studio is lost", el("p", advice));
  }
  const { problem, failure, mode, scenario } = state;
  if (state.watched && (state.silent || !run)) {
    const advice = "It answers as its tree ticks, or as its loop calls studio.poll().";
    return message("waiting", "link", "Waiting for the program", el("p", advice));
  }
  if (state.silent && run) {
    const cause = mode === "game" ? "it hangs, or its loop is not calling studio.poll()" : "a task or a plugin hangs";
    return message("silent", "error", `The ${mode} does not answer`, el("p", `Either it is busy, or ${cause}.`));
  }
  if (problem) return message("problem", "error", problem.title, el("pre", withLinks(problem.text)));
  if (failure) return message("failure", "error", failure);
  if (mode === "scenario" && scenario === null && !state.scenarios.length) {
    const advice = [
      "A scenario says who is in the world and for how long. Add one in ",
      editLink(),
      ", and it is played here.",
    ];
    return message("empty", "link", "This project has no scenario", el("p", advice));
  }
  if (mode === "game" && !run) {
    const advice = "It shows here once it has an actor, and its loop calls studio.poll().";
    return message("waiting", "link", "Waiting for the game", el("p", advice));
  }
}

function message(name, tone, title, body) {
  return el(`div.message.${name}`, { role: "alert", style: `--tone: var(--${tone})` }, el("h3", title), body);
}

const editLink = () => button(".link", { "data-location": "" }, "Edit");

function withLinks(text) {
  const link = (location) => button(".link", { "data-location": location }, location);
  return text.split(LOCATION).map((part, index) => (index % 2 && !PROJECT_FILE.test(part) ? link(part) : part));
}
