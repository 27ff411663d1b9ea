// Keys and clicks that come while the editor works. Each waits for its turn, so that it does what it would at any speed.

import { press, write } from "./keyboard.js";

const EDITING = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Arrow\w+)$/;

const isLetter = ({ key, ctrlKey, metaKey, altKey }) => [...key].length === 1 && !metaKey && (!ctrlKey || altKey);
const isInBox = () => document.activeElement.matches("input, textarea");

/** Announces `change` when it starts or stops holding. */
export class Typeahead extends EventTarget {
  /** Each has `replay()`, which gives false if that cannot be done, and the `text` that it types, if it only types. */
  #held = [];
  #isReplaying = false;
  #isInTurn = false;
  #session;

  /** `isCommand(event)` tells the editor's shortcuts from the browser's, which are never held. `paste(text)` adds rows. */
  constructor(root, session, { isShown, isCommand, paste }) {
    super();
    this.#session = session;
    const mustWait = () => !this.#isInTurn && isShown() && (session.isWorking || this.isHolding);
    const listen = (target, name, heldFor) => {
      const hear = (event) => {
        const held = heldFor(event);
        if (!held) return;
        event.preventDefault();
        event.stopImmediatePropagation();
        this.#held.push(held);
        this.#replay();
      };
      target.addEventListener(name, hear, { capture: true });
    };
    listen(window, "keydown", (event) => {
      const isOurs = isLetter(event) || EDITING.test(event.key) || isCommand(event);
      const text = isLetter(event) ? event.key : event.key === "Backspace" ? "" : null;
      return mustWait() && isOurs && !event.isComposing && { text, replay: () => press(event, isLetter(event)) };
    });
    listen(root, "beforeinput", ({ inputType, data }) => {
      return mustWait() && inputType === "insertText" && { text: data, replay: () => write(data) };
    });
    listen(window, "paste", ({ clipboardData }) => {
      const text = clipboardData.getData("text/plain");
      const replay = () => (isInBox() ? write(text) : paste(text));
      return mustWait() && { text, replay };
    });
    let pressed = null;
    root.addEventListener(
      "mousedown",
      (event) => {
        const isOnRow = event.target.closest("[draggable=true]") && !this.isHolding; // which may start a drag
        pressed = mustWait() && !isOnRow ? clickOn(event.target) : null;
        if (pressed) event.preventDefault();
      },
      { capture: true },
    );
    listen(root, "click", ({ detail }) => detail > 0 && pressed);
    session.addEventListener("busy", () => this.#replay());
    session.addEventListener("surprise", ({ detail }) => this.#giveUp(detail));
  }

  get isHolding() {
    return this.#held.length > 0 || this.#isReplaying;
  }

  async #replay() {
    if (this.#isReplaying || !this.#held.length) return;
    this.#isReplaying = true;
    this.dispatchEvent(new Event("change"));
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve)); // so that all that follows from the last one has happened
      if (this.#session.isWorking || !this.#held.length) break;
      this.#isInTurn = true;
      const isDone = this.#held.shift().replay();
      this.#isInTurn = false;
      if (isDone === false) this.#giveUp("What you clicked was no longer there", 0);
    }
    this.#isReplaying = false;
    this.dispatchEvent(new Event("change"));
  }

  /** What was typed ahead was meant for another outcome. Only what goes on with the text at the cursor is still used. */
  #giveUp(reason, count = isInBox() ? this.#held.findIndex(({ text }) => text === null) : 0) {
    const dropped = count < 0 ? [] : this.#held.splice(count);
    if (!dropped.length) return;
    const typed = dropped.map(({ text }) => text ?? " ").join("");
    this.#session.say(`${reason}. The keys that came after were not used.`, "error", typed.trim() || null);
  }
}

/** A click that is made later, if its target then still says the same. */
function clickOn(target) {
  const { textContent } = target;
  const replay = () => {
    if (!target.isConnected || target.textContent !== textContent) return false;
    target.closest("textarea, input, select, button, [tabindex]")?.focus();
    target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  };
  return { text: null, replay };
}
