// Requests to the studio's server. Those on one connection are answered in turn. It reconnects by itself.

const RETRY_MS = 500;

/** Announces `online` and `offline`. */
export class Connection extends EventTarget {
  online = false;
  #socket;
  #count = 0;
  #waiting = new Map();
  #unsent = [];

  constructor() {
    super();
    this.#open();
  }

  /** The method's result. It rejects with the server's message, or with an error whose `offline` is true. */
  call(method, params = {}) {
    return new Promise((resolve, reject) => {
      const id = ++this.#count;
      this.#waiting.set(id, { resolve, reject });
      const message = JSON.stringify({ id, method, params });
      if (this.online) this.#socket.send(message);
      else this.#unsent.push(message);
    });
  }

  #open() {
    this.#socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
    this.#socket.onopen = () => {
      this.online = true;
      for (const message of this.#unsent.splice(0)) this.#socket.send(message);
      this.dispatchEvent(new Event("online"));
    };
    this.#socket.onmessage = ({ data }) => {
      const { id, result, error } = JSON.parse(data);
      const { resolve, reject } = this.#waiting.get(id) ?? {};
      this.#waiting.delete(id);
      if (error === undefined) resolve?.(result);
      else reject?.(new Error(error));
    };
    this.#socket.onclose = ({ code }) => {
      const message = code === 1009 ? "That is too large: the limit is 1 MiB" : "The connection to the studio is lost";
      for (const { reject } of this.#waiting.values()) reject(Object.assign(new Error(message), { offline: true }));
      this.#waiting.clear();
      this.#unsent.length = 0;
      this.online = false;
      this.dispatchEvent(new Event("offline"));
      setTimeout(() => this.#open(), RETRY_MS);
    };
  }
}
