// The header's controls: which scenario is played and with which seed, and what the world is doing.

import { el, fill } from "../replay/dom.js";

export function scenarioControls(session) {
  const picker = el("select#scenario", { "aria-label": "Scenario", title: "Scenario" });
  const seed = el("input#seed", {
    type: "text",
    inputmode: "numeric",
    pattern: "\\s*\\d{0,15}\\s*",
    autocomplete: "off",
  });
  const restart = el(
    "button#restart",
    { title: "Play the scenario as it is written, from the start and with this seed (R)" },
    "Restart",
  );
  const form = el("form#scenario-controls", { hidden: "" }, picker, el("label", "seed", seed), restart);
  seed.title = "A whole number, or nothing for the scenario's own";
  const start = (given) => {
    session.start(picker.value, given.trim() ? Number(given) : null);
    document.activeElement.blur();
  };
  picker.addEventListener("change", () => start(""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    start(seed.value);
  });
  let shown = "";
  session.on(["state"], () => {
    const { scenarios = [], scenario, seed: used } = session.state ?? {};
    const wanted = JSON.stringify([scenarios, scenario, used]);
    if (wanted === shown) return; // or it would overwrite what is being typed
    shown = wanted;
    form.hidden = !scenarios.length;
    picker.replaceChildren(...scenarios.map((name) => el("option", { value: name }, name)));
    picker.value = scenario;
    seed.value = used ?? "";
  });
  session.on(["run"], () => {
    seed.value = session.state.seed ?? "";
  });
  return form;
}

export function statusLight(session) {
  const element = el("span#status", { role: "status" });
  const draw = () => {
    const [tone, words] = statusOf(session);
    fill(element, el("span.dot", { style: `background: var(--${tone})` }), words);
    element.title = words;
  };
  session.on(["state", "run"], draw);
  draw();
  return element;
}

function statusOf({ state, isLost, run }) {
  if (isLost) return ["error", "Not connected"];
  if (!state) return ["dim", "Connecting"];
  if (state.silent) return ["error", `The ${state.watched ? "program" : state.mode} does not answer`];
  if (state.problem) return ["error", state.problem.title];
  if (state.replaying) return ["link", "Catching up"];
  if (!run || state.scenario === null) return ["dim", "Nothing is running"];
  if (state.hits.length) return ["error", "At a breakpoint"];
  if (state.ended) return ["dim", "Ended"];
  return state.paused ? ["ring", "Paused"] : ["health-high", "Running"];
}
