// The debugger: the replay's screen, live, with breakpoints, watches and ways to change the world.

import { el } from "../replay/dom.js";
import { Screen } from "../replay/screen.js";
import { Banner } from "./banner.js";
import { Breakpoints } from "./breakpoints.js";
import { ByHand } from "./by_hand.js";
import { Changes } from "./changes.js";
import { Expectations } from "./expectations.js";
import { scenarioControls, statusLight } from "./header.js";
import { showMessages } from "./messages.js";
import { LivePlayback } from "./playback.js";
import { Selection } from "./selection.js";
import { Watches } from "./watches.js";

const NOTICE_MS = 6000;
const BANNER_HEADROOM = 44; // pixels
const TITLES = {
  start: "To the earliest moment that is kept (Home)",
  play: "Pause or resume (Space)",
  forward: "Step one tick (→)",
  end: "Back to now (End)",
};

/**
 * `editor` is a promise of what `mountEditor` gives, and `edit(location)` opens a place there. `hooks` are further ones
 * for the screen. Gives a promise of the screen, which is made once there is a frame to show.
 */
export function mountDebugger(shell, session, { editor, edit, hooks = {} }) {
  shell.toolbar.append(scenarioControls(session), statusLight(session));
  showMessages(shell.messages, session);
  for (const element of [shell.messages, shell.panes.Debug]) {
    element.addEventListener("click", ({ target }) => {
      const { location } = target.dataset;
      if (location === "") shell.show("Edit");
      else if (/\.ya?ml:\d/.test(location)) edit(location);
    });
  }
  // A button that kept the focus after a click would take the Space that is meant for the world.
  const release = ({ target, detail }) => detail > 0 && target.closest("button")?.blur();
  for (const element of [shell.header, shell.panes.Debug])
    element.addEventListener("click", release, { capture: true });
  return new Promise((resolve) => {
    session.addEventListener("run", () => resolve(showScreen(shell, session, editor, hooks)), { once: true });
  });
}

function showScreen(shell, session, editor, hooks) {
  const root = shell.panes.Debug;
  const playback = new LivePlayback(session);
  const breakpoints = new Breakpoints(session);
  const watches = new Watches(session);
  const changes = new Changes(session, playback, root);
  const selection = new Selection(session);
  const expectations = new Expectations(session);
  const byHand = new ByHand(session, editor);
  const banner = new Banner(session, playback, expectations);
  const screen = new Screen(root, session.run, session.view, {
    tabs: session.run.watched ? [watches.tab] : [watches.tab, byHand.tab],
    overview: [expectations.tab, breakpoints.tab],
    hooks: {
      ...hooks,
      marks: (run) => [...expectations.marks(run), ...byHand.marks(run)],
      failures: () => expectations.failures(),
      gutter: breakpoints.hooks.gutter,
      below: (row) => [breakpoints.hooks.below(row), hooks.below?.(row)],
      value: (entry, content) => changes.hooks.value(entry, hooks.value?.(entry, content) ?? content),
    },
    playback,
  });
  shell.toolbar.append(el("div#screen-header", ...screen.header.querySelectorAll("#census, .search")));
  root.append(screen.header.querySelector("#notice"));
  screen.header.remove();
  screen.field.camera.headroom = BANNER_HEADROOM;
  root.querySelector("#field").append(screen.panel("div#banner", (scene) => banner.draw(scene)));
  root.querySelector("#summary").after(
    screen.panel("div#changes.strip", (scene) => changes.draw(scene)),
    screen.panel("div#untraced", (scene) => selection.draw(scene)),
  );
  for (const [id, title] of Object.entries(TITLES))
    Object.assign(root.querySelector(`#${id}`), { title, ariaLabel: title });
  obey(
    root,
    Object.assign({}, ...[breakpoints, watches, changes, banner, expectations, byHand].map(({ actions }) => actions)),
  );
  obeyKeys(root);
  root.querySelector("#speed").addEventListener("change", ({ target }) => target.blur()); // or it would take Space
  showNotices(screen, session);
  session.on(["state"], () => session.view.set({}));
  session.view.addEventListener("change", () => {
    root.querySelector("#speed").disabled = session.state.mode === "game" && playback.isNow; // a game sets its own pace
  });
  const noticeWorld = () => {
    const title = `${session.run.title} · treeai studio`;
    if (title !== document.title) screen.field.camera.reset();
    document.title = title;
  };
  session.on(["run"], noticeWorld);
  noticeWorld();
  return screen;
}

/** Panels are redrawn in place, so a button or a form names its action in `data-do`. */
function obey(root, actions) {
  root.addEventListener("click", ({ target, detail: clicks }) => {
    const pressed = target.closest("button");
    actions[pressed?.dataset.do]?.({ ...pressed.dataset }, clicks);
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    actions[event.target.dataset.do]?.(event.target.dataset, event.target);
  });
}

function obeyKeys(root) {
  document.addEventListener("keydown", ({ key, target, altKey, ctrlKey, metaKey }) => {
    const isTyping = target.matches("input:not([type=range]), textarea, select, [contenteditable]");
    if (root.inert || isTyping || altKey || ctrlKey || metaKey) return;
    const selector = { b: "#trees [aria-current] .gutter button", r: "form:not([hidden]) > #restart" }[key];
    if (selector) document.querySelector(selector)?.click();
  });
}

function showNotices(screen, session) {
  let timer = 0;
  session.on(["notice"], ({ detail }) => {
    screen.notify(detail);
    clearTimeout(timer);
    timer = setTimeout(() => screen.notify(""), NOTICE_MS);
  });
}
