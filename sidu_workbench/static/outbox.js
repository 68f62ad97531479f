// Edits wait here, in the browser's storage, until the server has committed them.
// Each has an id made here, so sending one twice is harmless.

import { call } from "./api.js";

const RETRY_MS = 1000;
const BATCH = 50;
const outboxes = new Map();

/** Under a sign-in, other people's drafts in this browser wait for their own. */
export function outboxOf({ workspace, me, signedIn }) {
  if (!outboxes.has(workspace)) outboxes.set(workspace, new Outbox(workspace, signedIn && me));
  return outboxes.get(workspace);
}

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Fires "change" whenever its drafts do, and "settled" when the server has answered for some. */
class Outbox extends EventTarget {
  /** {order, author, token, operation, refusal}; a refused draft stays until its author decides. */
  drafts = [];
  fault = "";
  mayLeave = false;
  #prefix;
  #sending = null;
  #retry;

  constructor(workspace, onlyAuthor) {
    super();
    // A key per draft, so that two tabs never overwrite each other's.
    this.#prefix = `sidu-draft:${workspace}:`;
    this.#stored((storage) => {
      const keys = Object.keys(storage).filter((key) => key.startsWith(this.#prefix));
      this.drafts = keys.map((key) => JSON.parse(storage.getItem(key))).filter(({ author }) => !onlyAuthor || author === onlyAuthor);
    });
    this.drafts.sort((one, other) => one.order - other.order);
    addEventListener("beforeunload", (event) => this.waiting.length && !this.mayLeave && event.preventDefault());
    this.send();
  }

  get waiting() {
    return this.drafts.filter((draft) => !draft.refusal);
  }

  add(author, token, operation) {
    const order = Math.max(Date.now(), (this.drafts.at(-1)?.order ?? 0) + 1);
    const draft = { order, author, token, operation };
    this.drafts.push(draft);
    this.#keep(draft);
    this.dispatchEvent(new Event("change"));
    this.send();
  }

  discard(draft) {
    this.#forget(draft);
    this.dispatchEvent(new Event("change"));
  }

  /** Resolves when all is sent, or the attempt has failed and another is scheduled. */
  send() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      clearTimeout(this.#retry);
      if (this.waiting.length) this.#retry = setTimeout(() => this.send(), this.fault ? RETRY_MS : 0);
    });
    return this.#sending;
  }

  async #sendAll() {
    while (this.waiting.length) {
      const { token } = this.waiting[0];
      const batch = this.waiting.filter((draft) => draft.token === token).slice(0, BATCH);
      try {
        const outcomes = await call(token, "save", { operations: batch.map((draft) => draft.operation) });
        batch.forEach((draft, index) => this.#settle(draft, outcomes[index]));
        this.fault = "";
      } catch (error) {
        this.fault = error.message;
        return;
      } finally {
        this.dispatchEvent(new Event("change"));
      }
      this.dispatchEvent(new Event("settled"));
    }
  }

  #settle(draft, outcome) {
    if (outcome.status === "saved") return this.#forget(draft);
    // An operation holds the whole new state, so the latest of a refused chain says it all.
    const earlier = this.drafts.find((other) => other.operation.id === draft.operation.base);
    if (earlier) this.#forget(earlier);
    draft.operation.before = earlier?.operation.before ?? draft.operation.before;
    draft.operation.sources ??= earlier?.operation.sources;
    draft.refusal = earlier?.refusal?.status === "refused" ? { ...outcome, reason: earlier.refusal.reason } : outcome;
    this.#keep(draft);
  }

  #keep(draft) {
    this.#stored((storage) => storage.setItem(this.#prefix + draft.operation.id, JSON.stringify(draft)));
  }

  #forget(draft) {
    this.drafts = this.drafts.filter((other) => other !== draft);
    this.#stored((storage) => storage.removeItem(this.#prefix + draft.operation.id));
  }

  #stored(use) {
    try {
      use(localStorage);
    } catch {
      this.inMemoryOnly = true; // storage is blocked or full
    }
  }
}
