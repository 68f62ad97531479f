// A column for each annotator beside one for the gold, and the ways from their spans into it.

import { button, element, redraw } from "./dom.js";

const TAGS_SHOWN = 2;
const STATES = { open: "not submitted", skipped: "skipped", withdrawn: "withdrawn" };

export class Adjudication {
  heads = element(".sidu-heads.sidu-layers");

  constructor(viewer) {
    this.viewer = viewer;
  }

  /** The gold's column comes after these. */
  get layers() {
    return this.viewer.annotations.layers.filter(({ gold, state, spans, labels }) => !gold && (state === "submitted" || spans.length || labels.length));
  }

  /** Gives each span its column. */
  arrange(spans) {
    const authors = this.layers.map((layer) => layer.author);
    for (const span of spans) span.column = span.mine ? authors.length : authors.indexOf(span.author);
    this.viewer.grid.show(Array(authors.length + 1).fill(null));
    this.viewer.node.style.setProperty("--panes", authors.length + 1);
    this.viewer.node.dataset.panes = authors.length + 1;
  }

  accept(span) {
    if (span && !span.mine) this.#take(span, this.#alike(span));
  }

  /** All that overlap it, or overlap those, and have its label. */
  overlapping(span) {
    const same = this.viewer.spans.filter((other) => !other.mine && other.model === span.model && other.label === span.label);
    let [group, reach] = [[], -1];
    for (const other of same) {
      if (other.start >= reach && group.some((one) => one.span === span.span)) break;
      group = other.start < reach ? [...group, other] : [other];
      reach = Math.max(reach, other.end);
    }
    return group;
  }

  merge(span) {
    if (!span || span.mine) return;
    const group = this.overlapping(span);
    this.#take({ ...span, start: group[0].start, end: Math.max(...group.map(({ end }) => end)) }, group);
  }

  sharedPart(span) {
    const group = this.overlapping(span);
    return this.viewer.text.fit({ start: group.at(-1).start, end: Math.min(...group.map(({ end }) => end)) }, false);
  }

  /** The buttons for an annotator's span. */
  actions(span) {
    const canMerge = this.overlapping(span).length > this.#alike(span).length;
    const shared = canMerge && this.sharedPart(span);
    return [
      button("Accept", () => this.accept(span), { title: "A. Copy it into the gold, where it can be edited" }),
      button("Merge", () => this.merge(span), { disabled: !canMerge, title: "G. One span over all that overlap it and have its label" }),
      button("Shared part", () => this.#take({ ...span, ...shared }, this.overlapping(span)), { disabled: !shared, title: "Only what all of those cover" }),
    ];
  }

  draw() {
    const { annotations, spans } = this.viewer;
    const gold = spans.filter((span) => span.mine);
    const isMet = (span) => gold.some((own) => own.label === span.label && own.start < span.end && span.start < own.end);
    const columns = this.layers.map(({ author, state, labels, spans: own }) => ({ author, state, labels, count: own.length, met: own.filter(isMet).length }));
    const unanimous = this.#unanimous().filter((span) => !isMet(span));
    redraw(this.heads, [columns, unanimous.map(({ span }) => span), annotations.isLocked, annotations.labels, this.viewer.data.labels], () => [
      columns.map((column) => this.#head(column.author, STATES[column.state], column.labels, [
        button("Accept all", () => this.#acceptAll(column), { disabled: annotations.isLocked, "aria-label": `Accept all of ${column.author}` }),
        element("span.sidu-hint", {}, `${column.met} of ${column.count} met by the gold`),
      ])),
      this.#head("Gold", null, annotations.labels, [
        button(`Accept what all agree on (${unanimous.length})`, () => unanimous.forEach((span) => this.accept(span)), { disabled: annotations.isLocked || !unanimous.length }),
      ]),
    ]);
  }

  #head(title, state, labels, controls) {
    const tags = labels.map((label) => element("span.sidu-tag", {}, this.viewer.labelName(label)));
    const id = `sidu-labels-of-${title}`;
    const names = tags.length <= TAGS_SHOWN ? tags : [button(`${tags.length} labels`, null, { popovertarget: id }), element(".sidu-popover", { popover: true, id }, element("h2", {}, title), tags)];
    return element(".sidu-head", {},
      element(".sidu-title", {}, element("h2", { title }, title), state && element("span.sidu-preview", {}, state), names),
      element(".sidu-job", {}, controls));
  }

  #alike(span) {
    return this.viewer.spans.filter((other) => !other.mine && other.model === span.model && ["start", "end", "label"].every((field) => other[field] === span[field]));
  }

  #unanimous() {
    const people = this.layers.filter(({ model, state, spans }) => !model && !STATES[state] && (state || spans.length)).map(({ author }) => author);
    const theirs = this.viewer.spans.filter((span) => !span.mine && people.includes(span.author));
    const alike = [...Map.groupBy(theirs, ({ start, end, label }) => `${start} ${end} ${label}`).values()];
    return alike.filter((group) => people.length > 1 && new Set(group.map(({ author }) => author)).size === people.length).map(([first]) => first);
  }

  #acceptAll({ author, labels }) {
    const { annotations, spans } = this.viewer;
    for (const span of spans.filter((one) => !one.mine && one.author === author)) this.accept(span);
    if (!annotations.labels.length && labels.length) annotations.setLabels(labels);
  }

  #take(range, sources) {
    const { annotations } = this.viewer;
    if (!annotations.isLocked) this.viewer.select(annotations.create(range, range.label, sources.map(({ revision }) => revision)));
  }
}
