// The colours that are drawn on a canvas.

export const INK = "#e6ebf5";
export const DIM = "#93a0b8";
export const GROUND = "#121926";
export const GRID = "#1d2738";
export const SELECTED = "#ffd866";
export const SPAWNERS = { left: "#2fd673", right: "#2f8bff" };
export const SIDES = { left: "#8cc4ff", right: "#ff9a90" };
export const MARKS = {
  transition: "#c49bff",
  evaluation: "#4fd1c5",
  removal: DIM,
  warning: "#ffb454",
  error: "#ff6b6b",
};

const NAMED = new Map([
  ["blue", "#5aa9ff"],
  ["red", "#ff7a70"],
  ["green", "#5fd38d"],
  ["yellow", "#f2d15c"],
]);
const OTHERS = ["#ffa657", "#4fd1c5", "#c49bff", "#ff8fc7", "#b5d96a", "#d9b38c"];

export function teamColour(team, replay) {
  const unnamed = replay.teams.filter((name) => !NAMED.has(name));
  const colours = unnamed.length === replay.teams.length ? [NAMED.get("blue"), NAMED.get("red"), ...OTHERS] : OTHERS;
  return NAMED.get(team) ?? colours[unnamed.indexOf(team) % colours.length];
}

export function colourOf(actor, replay) {
  if (replay.lane_count && actor.isSpawner) return SPAWNERS[actor.side];
  return SIDES[actor.side] ?? (actor.team ? teamColour(actor.team, replay) : DIM);
}

export const healthColour = (share) => (share > 0.5 ? "#5fd38d" : share > 0.25 ? "#ffb454" : "#ff6b6b");

/** Blue at 0, through purple, to red at 1. */
export const balanceColour = (balance) =>
  `rgb(${Math.round(24 + 126 * balance)} ${Math.round(48 - 20 * balance)} ${Math.round(160 - 124 * balance)})`;
