// Keys and clicks that come while the editor works. Each waits for its turn, so that it does what it would at any speed.

import { press, write } from "./keyboard.js";

const EDITING = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Arrow\w+)$/;
const PAUSE_MS = 700; // someone who stops typing for this long has looked at the screen

const isLetter = ({ key, ctrlKey, metaKey, altKey }) => [...key].length === 1 && !metaKey && (!ctrlKey || altKey);

/** Announces `change` when it starts or stops holding. */
export class Typeahead extends EventTarget {
  /** Each has `replay()`, which gives false if that can no longer be done, and the `text` that it types, if any. */
  #held = [];
  /** After a surprise: its `reason`, what has been `typed` ahead of it, and `until` when more of that may come. */
  #dropping = null;
  #isReplaying = false;
  #isInTurn = false;
  #session;
  #isShown;

  /** `isCommand(event)` tells the editor's shortcuts from the browser's, which are never held. `paste(text)` adds rows. */
  constructor(root, session, { isShown, isCommand, paste }) {
    super();
    this.#session = session;
    this.#isShown = isShown;
    this.#intercept(window, "keydown", (event) => {
      if (event.key === "Escape") this.#dropping = null;
      const isOurs = !event.isComposing && (isLetter(event) || EDITING.test(event.key) || isCommand(event));
      const replay = () => press(event, isLetter(event));
      return this.#mustWait && isOurs && { text: isLetter(event) ? event.key : null, replay };
    });
    this.#intercept(root, "beforeinput", ({ inputType, data }) => {
      return this.#mustWait && inputType === "insertText" && { text: data, replay: () => write(data) };
    });
    this.#intercept(window, "paste", ({ clipboardData }) => {
      const given = clipboardData.getData("text/plain");
      const { copied } = session;
      const replay = () => {
        const text = session.copied === copied ? given : session.copied.text; // an earlier key may have copied since
        return document.activeElement.matches("input, textarea") ? write(text) : paste(text);
      };
      return this.#mustWait && { replay };
    });
    let click = null;
    const onMouseDown = (event) => {
      this.#dropping = null;
      const mayStartDrag = event.target.closest("[draggable=true]") && !this.isHolding;
      click = this.#mustWait && !mayStartDrag && clickOn(event.target);
      if (click) event.preventDefault();
    };
    root.addEventListener("mousedown", onMouseDown, { capture: true });
    this.#intercept(root, "click", ({ detail }) => detail > 0 && click);
    session.addEventListener("busy", () => this.#replay());
    session.addEventListener("surprise", ({ detail }) => this.#held.length > 0 && this.#drop(detail));
  }

  get isHolding() {
    return this.#held.length > 0 || this.#isReplaying;
  }

  get #isDropping() {
    return performance.now() < this.#dropping?.until;
  }

  get #mustWait() {
    return !this.#isInTurn && this.#isShown() && (this.#session.isWorking || this.isHolding || this.#isDropping);
  }

  /** Keep an event from the page, if `heldFor(event)` gives something to hold. */
  #intercept(target, name, heldFor) {
    const hear = (event) => {
      const held = heldFor(event);
      if (!held) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      this.#held.push(held);
      if (this.#isDropping) this.#drop(this.#dropping.reason, this.#dropping.typed);
      else this.#replay();
    };
    target.addEventListener(name, hear, { capture: true });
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
      if (isDone === false) this.#drop("What you clicked was no longer there");
    }
    this.#isReplaying = false;
    this.dispatchEvent(new Event("change"));
  }

  /** What was typed ahead was meant for another outcome, and so is what follows it without a pause. */
  #drop(reason, earlier = "") {
    const typed = this.#held.splice(0).reduce((all, { text }) => all + (text ?? " "), earlier);
    this.#dropping = { reason, typed, until: performance.now() + PAUSE_MS };
    this.#session.say(`${reason}. The keys that came after were not used.`, "error", typed.trim() || null);
    this.dispatchEvent(new Event("change"));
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
  return { replay };
}
