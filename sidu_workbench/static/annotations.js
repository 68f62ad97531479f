// One document's spans and labels: what the server has, with the waiting drafts laid over it.

import { call } from "./api.js";
import { newId, outboxOf } from "./outbox.js";

const LABELS = "labels"; // stands beside the span ids, for the document's own labels

/** Fires "change" when what is shown should change, and "stored" when the server's state has. */
export class Annotations extends EventTarget {
  spans = new Map();
  labels = [];
  undoable = [];
  redoable = [];
  #revisions = new Map();
  #edits = 0;

  constructor(data, text, signal) {
    super();
    this.data = data;
    this.text = text;
    this.outbox = outboxOf(data.workspace);
    this.outbox.addEventListener("change", () => this.#announce("change"), { signal });
    this.outbox.addEventListener("settled", () => this.#settled(), { signal });
  }

  /** The user's refused drafts, of every document: none may go unnoticed. */
  get refused() {
    return this.outbox.drafts.filter((draft) => draft.author === this.data.me && draft.refusal);
  }

  /** False if an edit or a save overtook the answer, which is then out of date and not used. */
  async load() {
    const { token, me, document, comparison } = this.data;
    const edits = ++this.#edits;
    const layers = await call(token, "layers", { document, only_mine: !comparison });
    if (edits !== this.#edits) return false;
    const known = new Map(this.#revisions);
    this.spans.clear();
    this.labels = [];
    for (const { author, mine, model, spans, labels, labelRevision } of layers) {
      for (const span of spans) {
        this.spans.set(span.span, { ...span, author, mine, model });
        this.#revisions.set(span.span, span.revision);
      }
      if (mine) {
        this.labels = labels;
        this.#revisions.set(LABELS, labelRevision);
      }
    }
    for (const { author, operation } of this.outbox.waiting) {
      if (author === me && operation.document === document) this.#show(operation);
    }
    // Undoing a step on something that another tab has changed since would wipe that change out.
    const isOwn = ({ after: { span = LABELS } }) => known.get(span) === this.#revisions.get(span);
    this.undoable = this.undoable.filter(isOwn);
    this.redoable = this.redoable.filter(isOwn);
    this.#announce("change");
    return true;
  }

  /** If the server is away, what is shown stays as it is. */
  refresh() {
    this.load().catch(() => {});
  }

  create({ start, end }, label) {
    const same = (span) => span.mine && span.start === start && span.end === end && span.label === label;
    const twin = [...this.spans.values()].find(same);
    if (twin) return twin.span;
    const state = { kind: "span", span: newId(), start, end, label, note: "", deleted: false };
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

  /** Choosing a label of an exclusive group drops the group's other one. */
  toggleLabel(id) {
    const groupOf = (labelId) => this.data.labels.find((label) => label.id === labelId)?.group;
    const others = this.labels.filter((other) => other !== id && !(groupOf(id) && groupOf(other) === groupOf(id)));
    const labels = this.labels.includes(id) ? others : [...others, id];
    this.#edit({ kind: LABELS, labels: this.labels }, { kind: LABELS, labels });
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
    if (key !== LABELS && !this.spans.has(key)) this.#revisions.set(key, draft.refusal.current);
    this.#send(draft.operation);
    this.outbox.discard(draft);
  }

  #replay(from, to, side) {
    const step = from.pop();
    if (!step) return;
    to.push(step);
    this.#send(step[side]);
  }

  #edit(before, after) {
    this.undoable.push({ before, after });
    this.redoable = [];
    this.#send(after);
  }

  #send(state) {
    const { me, token, document } = this.data;
    const base = this.#revisions.get(state.span ?? LABELS) ?? null;
    const operation = { ...state, id: newId(), document, base };
    if (state.span) operation.quote = this.text.slice(state);
    this.#edits++;
    this.#show(operation);
    this.outbox.add(me, token, operation);
  }

  #show(operation) {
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
