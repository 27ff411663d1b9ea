// The graph panel: the server's picture, to pan, zoom and click.

import { button, el, fill } from "../replay/dom.js";
import { keyOf } from "./rows.js";

const MARGIN = 14;
const LARGEST_FIT = 1.25;
const SMALLEST_FIT = 0.55; // a graph that would be smaller is shown in part, at a scale that can be read
const LEGIBLE = 0.85;
const CLICK_PIXELS = 4;

export class GraphPanel {
  #picture = el("div.edit-picture");
  #note = el("p.note");
  #view = el("div.edit-view", this.#picture);
  #fit = button(".edit-fit", { title: "Show the whole graph (F)" }, "Fit");
  element = el("div.edit-panel.edit-graph", { role: "img", "aria-label": "Graph" }, this.#view, this.#note, this.#fit);
  #session;
  #subject = null;
  #size = { width: 1, height: 1 };
  #camera = { x: 0, y: 0, scale: 1 };
  #isFitted = true;

  constructor(session, onClick) {
    this.#session = session;
    session.addEventListener("graph", () => this.#draw());
    session.addEventListener("selection", () => this.#select());
    new ResizeObserver(() => this.#isFitted && this.#frame()).observe(this.#view);
    this.#fit.addEventListener("click", () => this.fit());
    this.#view.addEventListener("wheel", (event) => this.#zoom(event), { passive: false });
    this.#view.addEventListener("pointerdown", (down) => {
      if (down.button === 2) return;
      const start = this.#camera;
      const dragging = new AbortController();
      let hasMoved = false;
      const move = ({ clientX, clientY }) => {
        const [across, along] = [clientX - down.clientX, clientY - down.clientY];
        hasMoved ||= Math.hypot(across, along) > CLICK_PIXELS;
        if (hasMoved) this.#look({ ...start, x: start.x + across, y: start.y + along }, false);
      };
      const end = ({ type }) => {
        dragging.abort();
        onClick();
        if (!hasMoved && type === "pointerup") this.#click(down.target);
      };
      addEventListener("pointermove", move, dragging);
      for (const name of ["pointerup", "pointercancel"]) addEventListener(name, end, dragging);
    });
  }

  /** Show the whole graph: however small that makes it, unless it is to stay legible. */
  fit(isLegible = false) {
    const { clientWidth, clientHeight } = this.#view;
    const { width, height } = this.#size;
    const whole = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height, LARGEST_FIT);
    const scale = isLegible && whole < SMALLEST_FIT ? LEGIBLE : Math.max(whole, 0.001);
    const x = Math.max(MARGIN, (clientWidth - width * scale) / 2);
    this.#look({ x, y: (clientHeight - height * scale) / 2, scale }, isLegible && scale === whole);
  }

  /** Show the whole graph if it can be read so, and otherwise the part with the selection. */
  #frame() {
    if (!this.#view.clientWidth) return;
    this.fit(true);
    this.#select();
  }

  #draw() {
    const { svg, message, subject } = this.#session.graph ?? {};
    this.element.hidden = !subject;
    this.#note.textContent = message ?? "";
    if (!svg) return this.#picture.replaceChildren();
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    const { width, height } = picture.viewBox.baseVal;
    picture.setAttribute("width", width);
    picture.setAttribute("height", height);
    for (const title of picture.querySelectorAll("title")) title.remove();
    const isSameSize = this.#picture.firstChild && width === this.#size.width && height === this.#size.height;
    if (isSameSize)
      fill(this.#picture.firstChild, [...picture.childNodes]); // which lays out only what differs
    else this.#picture.replaceChildren(picture);
    this.#size = { width, height };
    this.#isFitted ||= subject !== this.#subject;
    this.#subject = subject;
    if (this.#isFitted) this.#frame();
    else this.#select();
  }

  /** Mark the selected row, or the nearest above it that is drawn, and bring it into view. */
  #select() {
    const { graph, row, file, document } = this.#session;
    this.#picture.querySelector(".is-selected")?.classList.remove("is-selected");
    if (!graph?.elements || graph.subject !== keyOf([file, document])) return;
    graph.ids ??= new Map(
      Object.entries(graph.elements)
        .map(([id, { path }]) => [keyOf(path), id])
        .reverse(),
    );
    let drawn = row;
    while (drawn && !graph.ids.has(drawn.key)) drawn = drawn.parent;
    const id = graph.ids.get(drawn?.key);
    const element = id && this.#picture.querySelector(`#${id}, #a_${id}`);
    if (!element) return;
    element.classList.add("is-selected");
    if (this.#isFitted) return;
    const [inner, outer] = [element, this.#view].map((one) => one.getBoundingClientRect());
    const shift = (start, end) => {
      const isInView = inner[start] >= outer[start] && inner[end] <= outer[end];
      const isLarge = inner[end] - inner[start] > outer[end] - outer[start];
      if (isInView) return 0;
      return isLarge
        ? outer[start] + MARGIN - inner[start]
        : (outer[start] + outer[end] - inner[start] - inner[end]) / 2;
    };
    const { x, y, scale } = this.#camera;
    this.#look({ x: x + shift("left", "right"), y: y + shift("top", "bottom"), scale }, false);
  }

  #click(target) {
    const session = this.#session;
    const id = target.closest("[id^=part], [id^=a_part]")?.id.replace("a_", "");
    const { path, location } = session.graph?.elements?.[id] ?? {};
    const row = path && session.graph.rows.find(({ key }) => key === keyOf(path));
    if (row) session.run(() => session.select(row));
    if (location) session.run(() => session.openLocation(location));
  }

  #zoom(event) {
    event.preventDefault();
    const { left, top } = this.#view.getBoundingClientRect();
    const [across, down] = [event.clientX - left, event.clientY - top];
    const { x, y, scale } = this.#camera;
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const factor = Math.min(Math.max(scale * Math.exp(-pixels / 500), Math.min(scale, 0.02)), 4) / scale;
    this.#look({ x: across - (across - x) * factor, y: down - (down - y) * factor, scale: scale * factor }, false);
  }

  #look(camera, isFitted) {
    this.#camera = camera;
    this.#isFitted = isFitted;
    this.#picture.style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.scale})`;
  }
}
