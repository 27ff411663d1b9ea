// What if: a pane with the report, and a notice of it above the other panes. A game has neither.

import { el, fill } from "../replay/dom.js";
import { Expecting } from "./expecting.js";
import { frameOf, goTo, next } from "./moments.js";
import { drawNotice, drawPane } from "./report.js";

const PANE = "What if";

/**
 * `editor` is a promise of what `mountEditor` gives. Gives the `hooks` for the debugger's screen, and `extend`, which
 * is to be called with that screen.
 */
export function mountWhatIf(shell, session, { editor, edit }) {
  document.head.append(el("link", { rel: "stylesheet", href: new URL("what_if.css", import.meta.url) }));
  const pane = el("div#what-if");
  const notice = el("div#what-if-notice", { role: "status" });
  const expecting = new Expecting(shell, session, editor);
  let report = null;
  let number = null; // of that report

  const draw = () => {
    const { what_if: bare, by_hand: changes } = session.state ?? {};
    const without = changes?.some(({ enabled }) => enabled) ? ", without your changes by hand" : "";
    const status = bare && { ...bare, about: bare.about && bare.about + without };
    if (session.state) shell.offer(PANE, Boolean(status));
    notice.dataset.phase = status?.phase;
    fill(pane, status && drawPane(status, report, session.state.scenario));
    fill(notice, status && drawNotice(status, report));
  };
  session.on(["state"], async () => {
    const wanted = session.state?.what_if?.report ?? null;
    if (wanted !== number) {
      number = wanted;
      const found = wanted && (await session.tell("what_if.report"));
      if (number === wanted) report = found ?? null;
      session.view.set({});
    }
    draw();
  });

  const actions = {
    open: () => shell.show(PANE),
    accept: () => session.tell("what_if.accept"),
    stop: () => session.tell("what_if.stop"),
    again: () => session.tell("what_if.again"),
    go: async ({ time, actor }) => {
      shell.show("Debug");
      await asCompared(session, Number(time));
      await goTo(session, Number(time));
      if (actor) session.view.select(actor);
    },
  };
  for (const element of [pane, notice]) {
    element.addEventListener("click", ({ target, detail: clicks }) => {
      if (clicks > 1) return; // the second click on Details would fall on Accept
      const pressed = target.closest("button")?.dataset;
      if (target.dataset.location) edit(target.dataset.location);
      else actions[pressed?.do]?.(pressed);
    });
  }
  shell.offer(PANE, shell.shown === PANE); // until it is known that this is no game
  shell.panes[PANE].append(pane);
  shell.messages.after(notice);

  const extend = (screen) => {
    expecting.extend(screen);
    const mark = ({ run }) => {
      const frame = frameOf(run, report?.difference?.time);
      const share = (frame - run.first) / (run.last - run.first || 1);
      return frame !== null && el("span", { style: `--at: ${share}` }, "differs");
    };
    screen.root.querySelector("#timeline").append(screen.panel("div#parting", mark));
    session.view.set({});
  };
  return { hooks: expecting.hooks, extend };
}

/** Neither of the compared runs has the changes by hand, so a run that has one by then is started again without. */
async function asCompared(session, time) {
  if (!session.state.by_hand.some((one) => one.enabled && one.time <= time + 1e-6)) return;
  const started = next(session, "run");
  await session.start();
  await started;
}
