// Pressing a key for the person. A browser gives a made-up key press to the listeners, but does not act on it itself.

import { spelled } from "./commands.js";

/** What a key does in a text box, as the browser's editing commands are named. */
export const EDITS = {
  Backspace: "delete",
  Delete: "forwardDelete",
  "Ctrl+A": "selectAll",
  "Ctrl+C": "copy",
  "Ctrl+X": "cut",
  "Ctrl+Z": "undo",
  "Ctrl+Y": "redo",
};

/** Press the key of an earlier event, wherever the focus is now. */
export function press(event, isLetter) {
  const target = document.activeElement;
  if (!target.dispatchEvent(new KeyboardEvent("keydown", event))) return;
  const key = spelled(event);
  if (event.key === "Tab") tab(target, event.shiftKey ? -1 : 1);
  else if (target.matches("button") && ["Enter", " "].includes(key)) target.click();
  else if (target.form && key === "Enter") target.form.requestSubmit();
  else if (target.matches("select")) chooseOption(target, key);
  else if (!target.matches("input, textarea")) return;
  else if (isLetter || event.key === "Enter") write(isLetter ? event.key : "\n");
  else if (key in EDITS) document.execCommand(EDITS[key]);
  else moveCursor(target, event);
}

/** Type a text at the cursor. Unlike setting a box's value, this keeps the box's own undo. */
export function write(text) {
  document.execCommand("insertText", false, text);
}

function tab(from, step) {
  const all = (from.closest("dialog") ?? document).querySelectorAll("textarea, input, select, button, [tabindex]");
  const stops = [...all].filter((one) => one === from || (one.tabIndex >= 0 && !one.disabled && one.offsetParent));
  const next = stops.at((stops.indexOf(from) + step) % stops.length);
  next.focus();
  if (next.matches("input")) next.select();
}

function chooseOption(select, key) {
  const step = { "↓": 1, "↑": -1 }[key];
  const options = [...select.options];
  const onward = [...options.slice(select.selectedIndex + 1), ...options];
  const option = step ? options[select.selectedIndex + step] : onward.find(({ text }) => text[0].toUpperCase() === key);
  if (!option) return;
  option.selected = true;
  select.dispatchEvent(new Event("input"));
}

function moveCursor(box, { key, shiftKey }) {
  const { selectionStart: start, selectionEnd: end, value } = box;
  const step = start === end || shiftKey ? 1 : 0;
  const to = { ArrowLeft: Math.max(0, start - step), ArrowRight: end + step, Home: 0, End: value.length }[key];
  if (to === undefined) return;
  box.setSelectionRange(shiftKey ? Math.min(start, to) : to, shiftKey ? Math.max(end, to) : to);
}
