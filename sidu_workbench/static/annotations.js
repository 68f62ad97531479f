// One document's spans and labels: what the server has, with the waiting drafts laid over it.

import { call } from "./api.js";
import { mergeLabels, mergeSpan } from "./merging.js";
import { newId, outboxOf } from "./outbox.js";

const LABELS = "labels"; // stands beside the span ids, for the document's own labels

/** Fires "change" when what is shown should change, and "stored" when the server's state has. */
export class Annotations extends EventTarget {
  spans = new Map();
  labels = [];
  layers = [];
  state = null; // in the work queue
  reason = "";
  undoable = [];
  redoable = [];
  #revisions = new Map();
  #edits = 0;

  constructor(data, text, signal) {
    super();
    this.data = data;
    this.text = text;
    this.outbox = outboxOf(data);
    this.outbox.addEventListener("change", () => this.#announce("change"), { signal });
    this.outbox.addEventListener("settled", () => this.#settled(), { signal });
  }

  /** The user's refused drafts, of every document: none may go unnoticed. */
  get refused() {
    return this.outbox.drafts.filter((draft) => draft.author === this.data.me && draft.refusal);
  }

  get isEmpty() {
    return !this.labels.length && ![...this.spans.values()].some((span) => span.mine);
  }

  /** The exclusive groups from which no label is chosen. */
  get undecidedGroups() {
    const groups = Map.groupBy(this.data.labels.filter(({ group, is_retired, id }) => group && (!is_retired || this.labels.includes(id))), ({ group }) => group);
    return [...groups].filter(([, labels]) => !labels.some(({ id }) => this.labels.includes(id))).map(([group]) => group);
  }

  /** What the page counts this document by. */
  get standing() {
    return this.state ?? `${this.isEmpty} ${this.undecidedGroups.length > 0}`;
  }

  get isHandingIn() {
    return this.outbox.waiting.some(({ author, operation }) => author === this.data.me && operation.kind === "work" && this.isOwn(operation));
  }

  get isLocked() {
    return !this.data.mayAnnotate || this.state === "submitted" || this.isHandingIn;
  }

  /** Whether an operation is for the layer that is being edited here. */
  isOwn({ document, gold = false }) {
    return document === this.data.document && gold === this.data.gold;
  }

  /** False if an edit or a save overtook the answer, which is then out of date and not used. */
  async load() {
    const { token, me, document, comparison, gold } = this.data;
    const edits = ++this.#edits;
    const layers = await call(token, "layers", { document, only_mine: !comparison && !gold });
    if (edits !== this.#edits) return false;
    const known = new Map(this.#revisions);
    this.#revisions.delete(LABELS); // a refused one must not be built on
    for (const span of this.spans.keys()) this.#revisions.delete(span); // it may be gone
    this.spans.clear();
    Object.assign(this, { layers, labels: [], state: null });
    for (const layer of layers) {
      const { author, model, spans, labels, labelRevision, state, reason } = layer;
      const mine = gold ? layer.gold : layer.mine;
      for (const span of spans) {
        this.spans.set(span.span, { ...span, author, mine, model });
        this.#revisions.set(span.span, span.revision);
      }
      if (mine) {
        Object.assign(this, { labels, state, reason });
        this.#revisions.set(LABELS, labelRevision);
      }
    }
    for (const { author, operation } of this.outbox.waiting) {
      if (author === me && this.isOwn(operation)) this.#show(operation);
    }
    // Undoing a step on something that another tab has changed since would wipe that change out.
    const isCurrent = ({ after: { span = LABELS } }) => (known.get(span) ?? null) === (this.#revisions.get(span) ?? null);
    this.undoable = this.undoable.filter(isCurrent);
    this.redoable = this.redoable.filter(isCurrent);
    this.#announce("change");
    return true;
  }

  /** If the server is away, what is shown stays as it is. */
  refresh() {
    this.load().catch(() => {});
  }

  twinOf({ start, end }, label) {
    return [...this.spans.values()].find((span) => span.mine && span.start === start && span.end === end && span.label === label);
  }

  /** A span of the gold names the revisions that it takes up. */
  create({ start, end }, label, sources = []) {
    const twin = this.twinOf({ start, end }, label);
    if (twin) return twin.span;
    const state = { kind: "span", span: newId(), start, end, label, note: "", deleted: false, sources };
    this.#edit({ ...state, deleted: true }, state);
    return state.span;
  }

  /** A span that has gone meanwhile is still sent, so that the change is kept as a draft. */
  change(shown, changes) {
    const span = this.spans.get(shown?.span) ?? shown;
    if (!span?.mine || Object.entries(changes).every(([field, value]) => span[field] === value)) return;
    const { start, end, label, note } = span;
    const before = { kind: "span", span: span.span, start, end, label, note, deleted: false };
    this.#edit(before, { ...before, ...changes });
  }

  excludes(one, other) {
    const groupOf = (id) => this.data.labels.find((label) => label.id === id)?.group;
    return Boolean(groupOf(one)) && groupOf(one) === groupOf(other);
  }

  /** Choosing a label of an exclusive group drops the group's other one. */
  toggleLabel(id) {
    const others = this.labels.filter((other) => other !== id && !this.excludes(id, other));
    this.setLabels(this.labels.includes(id) ? others : [...others, id]);
  }

  setLabels(labels) {
    this.#edit({ kind: LABELS, labels: this.labels }, { kind: LABELS, labels });
  }

  /** Resolves once the server has answered, with whether it agreed. */
  handIn(state, reason) {
    const id = this.#send({ kind: "work", state, reason });
    return new Promise((resolve) => {
      const look = () => {
        const draft = this.outbox.drafts.find(({ operation }) => operation.id === id);
        if (draft && !draft.refusal) return;
        this.outbox.removeEventListener("change", look);
        if (!draft) Object.assign(this, { state, reason });
        this.#announce("change");
        resolve(!draft);
      };
      this.outbox.addEventListener("change", look);
    });
  }

  /** Makes one step of a span's creation and the change that followed it. */
  joinWithCreation() {
    const [creation, change] = this.undoable.slice(-2);
    if (change && creation.before.deleted && creation.after.span === change.after.span) {
      this.undoable.splice(-2, 2, { before: creation.before, after: change.after });
    }
  }

  undo() {
    this.#replay(this.undoable, this.redoable, "before");
  }

  redo() {
    this.#replay(this.redoable, this.undoable, "after");
  }

  /** Save a refused draft after all, over the change that it had not seen. */
  insist(draft) {
    const key = draft.operation.span ?? LABELS;
    if (draft.refusal.status === "refused") return this.#retry(draft);
    if (key !== LABELS && !this.spans.has(key)) this.#revisions.set(key, draft.refusal.current);
    this.#sendOverStored(draft.operation);
    this.outbox.discard(draft);
  }

  /** What refused it may have passed, as when a reviewer has reopened the document. */
  #retry(draft) {
    const key = draft.operation.span ?? LABELS;
    const stored = this.spans.get(key)?.revision ?? null;
    if (key !== LABELS) this.#revisions.set(key, stored);
    this.#sendOverStored(draft.operation);
    this.outbox.discard(draft);
  }

  /** What the draft did not change keeps the value that was saved meanwhile. */
  #sendOverStored(operation) {
    const { before, labels, span } = operation;
    const theirs = span ? this.spans.get(span) : { labels: this.labels };
    if (!before || !theirs) return void this.#send(operation, before);
    const merged = span ? mergeSpan(before, operation, theirs) : { labels: mergeLabels(before.labels, labels, theirs.labels, (one, other) => this.excludes(one, other)) };
    this.#send({ ...operation, ...merged }, theirs);
  }

  #replay(from, to, side) {
    const step = !this.isLocked && from.pop();
    if (!step) return;
    to.push(step);
    this.#send(step[side], step[side === "before" ? "after" : "before"]);
  }

  #edit(before, after) {
    if (this.isLocked) return;
    this.undoable.push({ before, after });
    this.redoable = [];
    this.#send(after, before);
  }

  #send(state, before) {
    const { me, token, document, gold } = this.data;
    const base = this.#revisions.get(state.span ?? LABELS) ?? null;
    const operation = { ...state, id: newId(), document, gold, base, before };
    if (state.span) operation.quote = this.text.slice(state);
    this.#edits++;
    this.#show(operation);
    this.outbox.add(me, token, operation);
    return operation.id;
  }

  #show(operation) {
    if (operation.kind === "work") return; // it is shown once it is saved
    const { id, span, start, end, label, note, deleted, labels } = operation;
    this.#revisions.set(span ?? LABELS, id);
    if (!span) this.labels = labels;
    else if (deleted) this.spans.delete(span);
    else this.spans.set(span, { span, start, end, label, note, author: this.data.me, mine: true });
  }

  #settled() {
    this.#edits++; // an answer that is under way may be from before this save
    this.#announce("stored");
  }

  #announce(type) {
    this.dispatchEvent(new Event(type));
  }
}
