// The keys that the selected actor can see: each blackboard's, its properties, and the shared ones.

import { WATCHED } from "./calls.js";
import { actorValue, el, seconds, section } from "./dom.js";

const RECENT = 1; // second

/** The hook `value({table, key, value}, content)` gives what to show in place of a value's usual content. */
export function valuesPanel({ actor, trees, moment, hooks }) {
  const own = (name, title, table) => actor && values(name, title, actor.history, table, moment, hooks);
  const scopesOf = (wanted) =>
    trees
      .filter(({ role }) => role === wanted)
      .flatMap(({ rows }) => rows.filter((row) => row.scope))
      .map((row) => own("scope", ["In ", el("em", row.name)], `scope ${row.scope}`));
  const sections = [
    own("blackboard", "Blackboard", "blackboard"),
    own("blackboard", "Blackboard", `scope ${WATCHED}`),
    scopesOf("brain"),
    own("command-keys", "The command's blackboard", "scope command"),
    scopesOf("command"),
    own("properties", "Properties", "properties"),
    values("shared", "Shared blackboard", moment.world, "blackboard", moment, hooks),
  ];
  // A tree may have seen other values earlier in the tick. Its rows have those.
  return [sections.flat().some(Boolean) && el("p.note.sampled", "at the end of the tick"), sections];
}

/** A table of keys. Those that changed in this tick are marked, and more faintly those that changed just before. */
function values(name, title, history, table, moment, hooks) {
  const { frame, time, run } = moment;
  const row = ({ key, value, since, was }) => {
    const changed = since > history.born ? run.timeOf(since) : undefined;
    const mark = changed === undefined ? "" : since === frame ? ".changed" : time - changed <= RECENT ? ".recent" : "";
    const before = mark !== "" && was != null && el("span.was", `was ${was}`);
    const content = [el("span.value", actorValue(value, moment)), before];
    return el(
      `tr${mark}`,
      { title: changed !== undefined && `Changed at ${seconds(changed)}` },
      el("th", key),
      el("td", hooks.value?.({ table: name === "shared" ? name : table, key, value }, content) ?? content),
    );
  };
  const rows = history.entries(table, frame).map(row);
  return rows.length > 0 && section(name, title, el("table.values", el("tbody", rows)));
}
