// What one tab knows of the project, and its requests. They run in turn, so each sees what the last one left.

import { keyOf, linked } from "./rows.js";

const POLL_MS = 100;

/**
 * The open asset and the selected row go by the ids that the server gives them. If someone else removes either, nothing
 * takes its place: `asset`, or `row` and `form`, are null until it is back or the person chooses another.
 *
 * Announces `assets`, `rows`, `selection`, `form`, `graph` and `busy` when those have changed, `message` with something
 * to tell the person, and `surprise` when things are not as keys that were typed ahead would expect.
 */
export class Session extends EventTarget {
  project = { version: null, files: [], kinds: [], notices: [] };
  file = null;
  document = null;
  /** The open asset as it was last listed, even if it is gone. */
  lastAsset = null;
  rows = [];
  row = null;
  /** Where among the rows the selected one is, or last was. */
  index = 0;
  /** The ids of the folded rows. */
  folded = new Set();
  form = null;
  /** Goes up when the person goes to another row. */
  visit = 0;
  graph = null;
  /** `{text}` of the last copy that this tab has put on the clipboard. */
  copied = null;
  /** Goes up when someone else has changed the open file. */
  foreignChanges = 0;
  #at = JSON.parse(sessionStorage.edited ?? null) ?? { file: null }; // a reload of the page keeps the open asset
  #revision = null;
  #queue = Promise.resolve();
  #waiting = 0;
  #awaited = 0;
  #drawn = null;
  #isDrawing = false;
  #isAsking = false;

  constructor(connection, isShown) {
    super();
    this.call = (method, params) => connection.call(`edit.${method}`, params);
    const poll = async () => {
      if (!this.#waiting && isShown()) {
        const version = await this.call("version").catch(() => this.project.version);
        if (version !== this.project.version && !this.#waiting) await this.runAside(() => this.#load());
      }
      setTimeout(poll, POLL_MS);
    };
    poll();
  }

  /** Whether something is under way that decides what the next key means. */
  get isWorking() {
    return this.#awaited > 0 && !this.#isAsking;
  }

  get isBusy() {
    return (this.#waiting > 0 && !this.#isAsking) || this.#isDrawing;
  }

  get asset() {
    return this.listedFile?.assets[this.document] ?? null;
  }

  get listedFile() {
    return this.project.files.find(({ name }) => name === this.file);
  }

  /** Do something once all that was asked for earlier is done. An error becomes a message. */
  run(task) {
    return this.#enqueue(task, 1);
  }

  /** As `run`, for a task that never moves the focus, so that typing need not wait for it. */
  runAside(task) {
    return this.#enqueue(task, 0);
  }

  #enqueue(task, awaited) {
    this.#waiting++;
    this.#awaited += awaited;
    this.#announce("busy");
    this.#queue = this.#queue
      .then(() => this.project.version === null && this.#load()) // a key may come before the first poll
      .then(task)
      .catch(({ message }) => {
        this.say(message, "error");
        this.surprise(message);
      })
      .finally(() => {
        this.#waiting--;
        this.#awaited -= awaited;
        this.#draw();
        this.#announce("busy");
      });
    return this.#queue;
  }

  /** Wait, within a task, for the person's answer. */
  async waitingFor(answer) {
    this.#isAsking = true;
    this.#announce("busy");
    const given = await answer;
    this.#isAsking = false;
    this.#announce("busy");
    return given;
  }

  say(text, severity = "note", kept = null) {
    this.dispatchEvent(new CustomEvent("message", { detail: { text, severity, kept } }));
  }

  surprise(reason) {
    this.dispatchEvent(new CustomEvent("surprise", { detail: reason }));
  }

  whyGone(noun) {
    const file = this.listedFile;
    if (file?.problems.length) return `${file.label} cannot be edited until its YAML is mended`;
    return `This ${noun} has been removed or replaced in another editor`;
  }

  /** A row that was on the screen, as it is now. It throws if that is gone. */
  current({ id, noun }) {
    const row = this.rows.find((one) => one.id === id);
    if (!row) throw new Error(this.whyGone(noun));
    return row;
  }

  /** Ask about the open file, as it is shown. Only for use within `run`. */
  ask(method, params) {
    return this.#request(method, { file: this.file, revision: this.#revision, ...params });
  }

  /** Make a change to the open file, and show the result. Only for use within `run`. */
  edit(method, params) {
    return this.change(method, { file: this.file, revision: this.#revision, ...params });
  }

  /** It gives the number of the change. */
  async change(method, params) {
    const { change, at, renamed, notices = [] } = await this.#request(method, params);
    // A null says that the change has left nothing to show in its file.
    await this.#load(at === null ? { file: null } : at, true);
    this.say([...(renamed > 1 ? [`Renamed in ${renamed} places.`] : []), ...notices].join(" "));
    return change;
  }

  async #request(method, params) {
    return this.call(method, params).catch(async (error) => {
      if (!error.offline) await this.#load();
      throw error;
    });
  }

  async select(wanted) {
    if (!wanted || wanted.id === this.row?.id) return;
    const row = this.current(wanted);
    this.#at = { ...this.#at, row: row.id };
    Object.assign(this, { row, index: row.index });
    if (this.#unfold()) this.#announce("rows");
    this.#announce("selection");
    const params = { file: this.file, revision: this.#revision, path: row.path };
    this.form = await this.call("form", params).catch(() => null);
    this.visit++;
    this.#announce("form");
    if (!this.form) await this.#load();
  }

  /** Show an asset that was listed. */
  async open(file, { kind, name, document }) {
    const isIt = (asset) => asset?.kind === kind && asset.name === name;
    const { assets = [] } = this.project.files.find((one) => one.name === file) ?? {};
    const index = isIt(assets[document]) || !assets.length ? document : assets.findIndex(isIt);
    if (index < 0) throw new Error(this.whyGone("asset"));
    const { version } = this.project;
    await this.#load({ file, document: index });
    if (version !== this.project.version && !isIt(this.asset)) await this.open(file, { kind, name, document });
  }

  /** Show the row that a "file:line" is in. */
  async openLocation(location) {
    const [, name, digits] = location.match(/^(.*?)(?::(\d+))?$/s);
    const line = Number(digits ?? 1);
    const file = this.project.files.find((one) => [one.name, one.label].includes(name));
    if (!file) throw new Error(`${name} is not one of the project's asset files`);
    await this.#load({ file: file.name, document: Math.max(0, lastFrom(file.assets, line)) });
    // The row that started last, and of several that start on one line, the outermost.
    const start = Math.max(...this.rows.map((row) => row.line).filter((one) => one <= line));
    await this.select(this.rows.find((row) => row.line === start));
  }

  /** Show the tree or the command of this name, if there is one. */
  async openTree(name) {
    if (!name) return;
    await this.#load();
    const isIt = (asset) => asset.name === name && (asset.kind.endsWith("_tree") || asset.kind === "command");
    const file = this.project.files.find(({ assets }) => assets.some(isIt));
    if (file) await this.#load({ file: file.name, document: file.assets.findIndex(isIt) });
  }

  /** Fetch all anew: for a `file` and either its `document` or the ids of an `asset` and a `row`, or else as it was. */
  async #load(wanted = null, isOwnChange = false) {
    const at = wanted ?? this.#at;
    const { project, document = null, revision = null, rows = [], form = null } = await this.call("view", at);
    this.project = project;
    const isNowhere = !at.asset && !project.files.some(({ name }) => name === at.file);
    const first = isNowhere && firstFile(project.files);
    if (first) return this.#load({ file: first.name, document: 0 });
    const was = this.row;
    this.rows = linked(rows);
    // A file that cannot be read has no ids yet, and is asked for by its document until it has.
    const isNamed = "document" in at && rows.length > 0;
    const now = isNamed ? { file: at.file, asset: rows[0].id, row: rows[0].id } : at;
    if (now.file !== this.#at.file || now.row !== this.#at.row) this.visit++;
    if (!isOwnChange && revision !== this.#revision) this.foreignChanges++;
    this.#at = now;
    this.#revision = revision;
    if (document !== null) sessionStorage.edited = JSON.stringify({ file: at.file, document });
    Object.assign(this, { file: at.file, document, form, row: this.rows.find(({ id }) => id === now.row) ?? null });
    this.lastAsset = this.asset ?? (wanted ? null : this.lastAsset);
    this.index = this.row?.index ?? this.index;
    this.#draw(1);
    this.#unfold();
    this.#announce("assets", "rows", "selection", "form");
    if (was && !this.row && !wanted) this.surprise(this.whyGone(was.noun));
  }

  #unfold() {
    const count = this.folded.size;
    for (let above = this.row?.parent; above; above = above.parent) this.folded.delete(above.id);
    return count !== this.folded.size;
  }

  /** Ask for the graph, unless it is current, or more is waiting that may change it again. */
  async #draw(running = 0) {
    const { file, document, asset, rows } = this;
    const wanted = keyOf([file, document, this.project.version]);
    if (this.#isDrawing || this.#waiting > running || wanted === this.#drawn) return;
    this.#isDrawing = true;
    const graph = asset && (await this.call("graph", { file, document }).catch(({ message }) => ({ message })));
    this.#isDrawing = false;
    this.#drawn = wanted;
    if (wanted === keyOf([this.file, this.document, this.project.version])) {
      this.graph = graph && { ...graph, rows, subject: keyOf([file, document]) };
      this.#announce("graph");
    }
    this.#draw();
    this.#announce("busy");
  }

  #announce(...names) {
    for (const name of names) this.dispatchEvent(new Event(name));
  }
}

const lastFrom = (assets, line) => assets.findLastIndex((asset) => asset.line <= line);

/** The file to start with. A broken one will do, for the sake of its message. */
const firstFile = (files) =>
  files.find(({ assets }) => assets[0]?.kind.endsWith("_tree")) ??
  files.find(({ assets, problems }) => assets.length || problems.length);
