// Building elements. Text only ever becomes a text node, so nothing in a recording can act as markup.

/** `el("td#total.number", {title}, ...children)`. The attributes are optional, and empty children are left out. */
export function el(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const [tag, id] = name.split("#");
  const element = document.createElement(tag);
  if (id) element.id = id;
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (value != null && value !== false) element.setAttribute(name, value);
    }
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** Make an element's children like these, changing as little as will do, so that clicks and focus survive playback. */
export function fill(element, ...children) {
  patch(element, el("div", ...children));
}

function patch(old, wanted) {
  const children = [...wanted.childNodes];
  while (old.childNodes.length > children.length) old.lastChild.remove();
  const existing = [...old.childNodes];
  for (const [index, child] of children.entries()) {
    const twin = existing[index];
    if (!twin) old.append(child);
    else if (twin.isEqualNode(child)) continue;
    else if (twin.nodeName !== child.nodeName || !child.attributes) twin.replaceWith(child);
    else {
      for (const { name } of [...twin.attributes]) if (!child.hasAttribute(name)) twin.removeAttribute(name);
      for (const { name, value } of child.attributes) twin.setAttribute(name, value);
      patch(twin, child);
    }
  }
}

export const button = (selector, attributes, ...children) =>
  el(`button${selector}`, { type: "button", ...attributes }, children);
export const section = (name, title, ...children) => el(`section.${name}`, el("h2", title), children);
export const note = (...children) => el("p.note", children);
export const place = (location) => location && el("span.place", { "data-location": location }, location);
export const actorLink = (id) => button(".link", { "data-select": id }, id);
export const timeLink = (frame, run) => button(".link.when", { "data-seek": frame }, seconds(run.timeOf(frame)));
/** A value, as a link if it is an actor that is present. Text cannot be taken for one, as it is in quotes. */
export const actorValue = (value, { actors }) => (actors.has(value) ? actorLink(value) : String(value));
export const isWatching = () => document.body.classList.contains("watching");
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const rounded = (value) => (typeof value === "number" ? String(Number(value.toFixed(2))) : (value ?? ""));

/** A time in words. That of a watched py_trees tree is a number of ticks. */
export function seconds(time) {
  if (isWatching()) return `tick ${Math.round(time)}`;
  const exact = time.toFixed(3);
  return `${exact.endsWith("0") ? exact.slice(0, -1) : exact} s`;
}

export function table(headings, rows) {
  const head = el(
    "tr",
    headings.map((heading) => el("th", heading)),
  );
  return el("table", el("thead", head), el("tbody", rows));
}

/** The button that folds or unfolds the part with a key. */
export const folder = (key, open, attributes, ...children) =>
  button(".fold", { "data-fold": key, "aria-expanded": String(open), ...attributes }, children);

/** A part that opens on a click. Its body is made only while it is open. */
export function fold(view, key, summary, body) {
  const open = view.folds.get(key) ?? false;
  return [folder(key, open, {}, summary), open && body()];
}

const MOST_ROWS = 24;

/** What `draw` makes of the first items, and of all of them on a click. */
export function longList(view, key, items, draw) {
  return [
    draw(view.folds.get(key) ? items : items.slice(0, MOST_ROWS)),
    items.length > MOST_ROWS && fold(view, key, `All ${items.length}`, () => null),
  ];
}

export function longTable(view, key, headings, items, row) {
  return longList(view, key, items, (shown) => table(headings, shown.map(row)));
}

/** A canvas's cleared context, in CSS pixels at the screen's own resolution. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}
