// Which of theme.css's colours each thing has. A colour goes by the name of its variable, without the dashes.

const NAMED_TEAMS = ["blue", "red", "green", "yellow"];
const OTHER_TEAMS = ["orange", "teal", "violet", "pink", "lime", "sand"];

const scheme = matchMedia("(prefers-color-scheme: dark)");
const known = new Map();
scheme.addEventListener("change", () => known.clear());

export const onThemeChange = (listener) => scheme.addEventListener("change", listener);

/** A colour as `#rrggbb`, for a canvas. */
export function colour(name) {
  if (!known.has(name))
    known.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
  return known.get(name);
}

export function teamColour(team, run) {
  if (NAMED_TEAMS.includes(team)) return `team-${team}`;
  const unnamed = run.teams.filter((name) => !NAMED_TEAMS.includes(name));
  const colours = unnamed.length === run.teams.length ? ["blue", "red", ...OTHER_TEAMS] : OTHER_TEAMS;
  return `team-${colours[unnamed.indexOf(team) % colours.length]}`;
}

export function actorColour(actor, run) {
  if (run.lane_count && actor.isSpawner) return `spawner-${actor.side}`;
  return actor.side ? `side-${actor.side}` : actor.team ? teamColour(actor.team, run) : "dim";
}

export const healthColour = (share) => `health-${share > 0.5 ? "high" : share > 0.25 ? "low" : "critical"}`;

/** The colour itself: the left side's at 0, and the right side's at 1. */
export function balanceColour(balance) {
  const channel = (side, index) => Number.parseInt(colour(`balance-${side}`).slice(index, index + 2), 16);
  const mixed = [1, 3, 5].map((index) => channel("left", index) * (1 - balance) + channel("right", index) * balance);
  return `rgb(${mixed.map(Math.round).join(" ")})`;
}
