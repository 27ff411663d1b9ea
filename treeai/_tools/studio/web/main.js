// The studio's page: a header, and under it the debugger or the editor.

import { Connection } from "./connection.js";
import { mountDebugger } from "./debug/main.js";
import { Session } from "./debug/session.js";
import { mountExplore } from "./explore/main.js";
import { mountProfile } from "./profile/main.js";
import { el } from "./replay/dom.js";
import { treesOf } from "./replay/tree.js";
import { Shell } from "./shell.js";
import { mountWhatIf } from "./what_if/main.js";

const shell = new Shell(document.body, ["Debug", "Edit", "What if", "Explore", "Profile"]);
const session = new Session();

// The editor is loaded apart, so that the debugger does not wait for it.
const hasAssets = new Promise((resolve) => session.on(["state"], () => resolve(!session.state?.watched)));
hasAssets.then((has) => has || ["Edit", "Profile"].map((pane) => shell.offer(pane, false)));
const editor = Promise.all([import("./editor/main.js"), hasAssets])
  .then(([{ mountEditor }, has]) => (has ? mountEditor(shell.panes.Edit, new Connection()) : undefined))
  .catch((error) => shell.panes.Edit.append(el("p.note", `The editor cannot be shown: ${error.message}`)));

let hasShownEditor = shell.shown === "Edit";

/** The editor starts on the tree that was being watched. After that it stays where it was left. */
shell.addEventListener("change", async () => {
  if (shell.shown !== "Edit" || hasShownEditor) return;
  hasShownEditor = true;
  (await editor)?.openTree(watchedTree);
});

async function watchedTree() {
  const { run, view } = session;
  if (!run || view.actor === null) return null;
  const moment = await run.moment(view.frame);
  const actor = moment.actors.get(view.actor);
  return actor && treesOf(actor, moment, view)[0]?.name;
}

/** Show a place, such as `ai/guard.yaml:12`, in the editor. */
async function edit(location) {
  hasShownEditor = true;
  shell.show("Edit");
  (await editor)?.open(location);
}

mountProfile(shell, session, { edit });
mountExplore(shell, session, { editor, edit });
const whatIf = mountWhatIf(shell, session, { editor, edit });
mountDebugger(shell, session, { editor, edit, hooks: whatIf.hooks }).then(whatIf.extend);
