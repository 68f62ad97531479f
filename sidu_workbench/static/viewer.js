// The viewer of Compare, Annotate and Review. It holds what is selected and joins the other modules.

import { Adjudication } from "./adjudication.js";
import { Annotations } from "./annotations.js";
import { call } from "./api.js";
import { element, fill } from "./dom.js";
import { keepPlace } from "./bookmark.js";
import { Editor } from "./editor.js";
import { Grid } from "./grid.js";
import { Heatmaps } from "./heatmaps.js";
import { watchKeyboard } from "./keyboard.js";
import { LabelPicker } from "./label_picker.js";
import { Leaving } from "./leaving.js";
import { Legend } from "./legend.js";
import { colourIndex, overlaps, paintMarks } from "./marks.js";
import { Minimap } from "./minimap.js";
import { Outline } from "./outline.js";
import { PageView } from "./page_view.js";
import { Panes } from "./panes.js";
import { Places } from "./places.js";
import { watchPointer } from "./pointer.js";
import { RecentLabels } from "./recent_labels.js";
import { SidePanel } from "./side_panel.js";
import { DocumentText, Units } from "./text.js";
import { Toolbar } from "./toolbar.js";
import { watchTouch } from "./touch.js";
import { WorkBar } from "./work_bar.js";

const RETRY_MS = 1500;
const TELL_PAGE_MS = 350;
const PLOT_SEEN = 0.1;
const NEAR_THE_TOP = 0.15;
const HOTKEY_LABELS = 10;
const preferences = { snap: true, label: null, onPages: false }; // they carry over to the next document
let current = null;

/** Streamlit calls this on every change of data, and again with a new parent after a reconnect. */
export function render(component) {
  const { workspace, document, me, comparison, gold } = component.data;
  const identity = JSON.stringify([workspace, document, me, !comparison, gold]);
  if (current?.identity !== identity) {
    current?.close();
    current = new Viewer(identity);
  }
  current.update(component);
}

class Viewer {
  node = element(".sidu-viewer", {}, element("p.sidu-hint", {}, "Loading the text…"));
  spans = [];
  matches = [];
  match = 0;
  reselecting = false;
  unread = new Units([]);
  heatmaps = new Heatmaps(this);
  textArrived;
  #closing = new AbortController();
  #selectedId = null;
  #previewed = null;
  #pointedAt = null;
  #place = null;
  #explainedLabel;
  #focus; // the explained label's strongest sentence
  #opening;
  #telling;
  #toldStanding;
  #followedLabels = [];
  leaving = new Leaving(this.node, this.#closing.signal);
  #isPlaced = false;
  #scrollTop = 0;
  #plotWatcher = new IntersectionObserver((entries) => {
    if (entries.at(-1).intersectionRatio < PLOT_SEEN) return;
    this.#plotWatcher.disconnect();
    this.tellPage(0);
  }, { threshold: PLOT_SEEN });

  constructor(identity) {
    this.identity = identity;
  }

  get snap() {
    return preferences.snap;
  }

  /** The label for new spans. */
  get label() {
    const ids = this.offeredLabels.map(({ id }) => id);
    return [preferences.label, ...this.recent.ids].find((id) => ids.includes(id)) ?? ids[0];
  }

  get offeredLabels() {
    return this.data.labels.filter((label) => !label.is_retired);
  }

  get selected() {
    return this.spans.find(({ span }) => span === this.#selectedId) ?? null;
  }

  async update({ data, parentElement, setTriggerValue }) {
    Object.assign(this, { data, trigger: setTriggerValue });
    this.recent ??= new RecentLabels(data);
    this.leaving.follow(data.moves);
    if (this.node.parentNode !== parentElement) {
      if (!this.node.isConnected) this.leaving.end();
      parentElement.append(this.node);
      if (this.grid) this.grid.node.scrollTop = this.#scrollTop;
      if (this.grid) this.annotations.refresh();
      this.pageView?.resume();
    }
    await (this.#opening ??= this.#open());
    if (!this.grid || data !== this.data) return;
    if (data.state !== this.annotations.data.state) this.annotations.refresh();
    this.annotations.data = data;
    const explained = data.comparison?.measuring.labels[0];
    if (explained && explained !== this.#explainedLabel) preferences.label = this.#explainedLabel = explained;
    const before = this.unread.flat.join();
    this.unread = new Units(data.comparison?.unread ?? []);
    this.panes?.update();
    this.#draw();
    if (!this.#isPlaced) keepPlace(this, this.#closing.signal);
    if (!this.#isPlaced && preferences.onPages) this.showPage();
    this.#isPlaced = true;
    if (this.unread.count && this.unread.flat.join() !== before) this.#showReadText();
    const focus = data.comparison?.focus;
    if (focus && focus.join() !== this.#focus) this.grid.reveal(focus[0]);
    this.#focus = focus?.join();
  }

  close() {
    if (this.grid) preferences.onPages = Boolean(this.pageView?.isOpen);
    this.#closing.abort();
    this.#plotWatcher.disconnect();
    clearTimeout(this.#telling);
    this.node.remove();
  }

  /** Ask Streamlit for a rerun, which redraws the plot and the counts around the viewer. */
  tellPage(delay = TELL_PAGE_MS) {
    clearTimeout(this.#telling);
    this.#telling = setTimeout(() => this.node.isConnected && !this.leaving.isUnderWay && this.trigger("changed", Date.now()), delay);
  }

  /** After handing in. A rerun for the counts would get in the way. */
  goOn() {
    this.go("to-do");
  }

  go(where) {
    this.leaving.begin();
    this.trigger("go", where);
  }

  focusText() {
    if (this.pageView?.isOpen) this.pageView.focus();
    else this.grid.node.focus({ preventScroll: true });
  }

  labelName(id) {
    return this.data.labels.find((label) => label.id === id)?.name ?? "";
  }

  chooseLabel(id) {
    preferences.label = id;
    this.recent.add(id);
    this.#draw();
  }

  hotkeyOf(id) {
    const index = this.offeredLabels.findIndex((label) => label.id === id);
    return index >= 0 && index < HOTKEY_LABELS ? String((index + 1) % 10) : "";
  }

  pickLabelForNewSpans() {
    this.#pick("Label for new spans", this.toolbar.node, [this.label], (id) => this.chooseLabel(id));
  }

  pickLabelOfSelected() {
    const span = this.selected;
    if (span?.mine) this.#pick("Label of this span", this.editor.node.lastChild, [span.label], (label) => this.annotations.change(span, { label }));
  }

  pickDocumentLabel(anchor = this.side.node.querySelector("h2")) {
    this.#pick("Give the document a label, or take it away", anchor, this.annotations.labels, (id) => this.annotations.toggleLabel(id));
  }

  #pick(title, anchor, ticked, use) {
    if (this.annotations.isLocked || !this.label) return;
    const choose = (id) => {
      preferences.label = this.label; // or it would follow the recent ones
      this.recent.add(id);
      use(id);
    };
    this.picker.open({ title, labels: this.offeredLabels, recent: this.recent.ids, ticked, keyOf: (id) => this.hotkeyOf(id), choose }, anchor);
  }

  /** Whoever gives a document its class will mark evidence for that class, not for its rival. */
  #followDocumentClass() {
    const { annotations } = this;
    const gained = annotations.labels.filter((id) => !this.#followedLabels.includes(id));
    this.#followedLabels = annotations.labels;
    preferences.label = gained.find((id) => annotations.excludes(id, this.label)) ?? preferences.label;
  }

  stepLabel(by) {
    const labels = this.offeredLabels;
    if (labels.length) preferences.label = labels.at((labels.findIndex(({ id }) => id === this.label) + by) % labels.length).id;
    this.#draw();
  }

  setSnap(snap) {
    preferences.snap = snap;
  }

  record(range) {
    if (!range || !this.label || this.annotations.isLocked) return;
    if (this.reselecting) this.resizeSelected(range);
    else {
      this.recent.add(this.label);
      this.select(this.annotations.create(range, this.label));
    }
  }

  select(id) {
    this.#selectedId = id;
    this.reselecting = false;
    this.#draw();
    this.#place = this.selected?.start ?? this.#place;
  }

  /** Clicking again goes through the spans that overlap there, shortest first. */
  selectAt(offset, column) {
    const here = this.spans.filter((span) => span.start <= offset && offset <= span.end && (column === undefined || (span.column ?? column) === column));
    here.sort((one, other) => one.end - one.start - (other.end - other.start));
    if (!this.reselecting) this.select(here[(here.indexOf(this.selected) + 1) % here.length]?.span ?? null);
    this.#place = offset;
    this.outline.draw();
  }

  visit(id) {
    this.select(id);
    if (this.selected) this.grid.reveal(this.selected.start);
    if (this.selected) this.pageView?.follow(this.selected);
    this.#dropCursor();
  }

  stepSpan(by) {
    const index = this.spans.indexOf(this.selected);
    this.visit(this.spans.at(index < 0 && by < 0 ? -1 : (index + by) % this.spans.length)?.span ?? null);
  }

  changeSelected(changes) {
    this.annotations.change(this.selected, changes);
  }

  resizeSelected(range) {
    this.reselecting = false;
    if (range) this.changeSelected({ start: range.start, end: range.end });
    this.#draw();
  }

  moveEdge(edge, by) {
    if (this.selected) this.resizeSelected(this.text.moveEdge(this.selected, edge, by, this.snap));
  }

  toggleReselecting() {
    this.reselecting = !this.reselecting;
    this.#draw();
  }

  /** Where the keyboard's cursor starts: at the last click or hit, if that is in view. */
  placeToResume() {
    return this.#place !== null && this.grid.isInView(this.#place) ? this.#place : this.grid.visibleRange().start;
  }

  /** Where the reader is: at the last click, hit or jump if that is in view, else near the top. */
  placeInView() {
    if (this.pageView?.isOpen && this.pageView.place !== undefined) return this.pageView.place;
    if (this.#place !== null && this.grid.isInView(this.#place)) return this.#place;
    const { start, end } = this.grid.visibleRange();
    return this.grid.node.scrollTop ? Math.round(start + NEAR_THE_TOP * (end - start)) : 0;
  }

  goTo(offset) {
    this.#place = offset;
    this.#dropCursor();
    this.grid.scrollTo(offset, 0.03);
    this.pageView?.follow({ start: offset, end: this.text.length }, false);
    this.focusText();
  }

  showPage(span) {
    this.pageView?.open(span ?? { start: this.placeInView(), end: this.text.length }, { isPassage: Boolean(span), before: () => span && this.select(span.span) });
    if (span) this.#dropCursor();
  }

  cite(range, pane) {
    this.pageView?.open(range, { pane, before: () => this.point(range) });
  }

  preview(range) {
    this.#previewed = range;
    this.#paint();
  }

  point(range) {
    this.#pointedAt = range;
    this.#place = range.start;
    this.#dropCursor();
    this.grid.scrollTo(range.start);
    this.pageView?.follow(range);
  }

  /** After a jump, the keyboard's cursor starts again at the place that was jumped to. */
  #dropCursor() {
    this.cursor.drop();
    this.preview(null);
  }

  search(query) {
    this.matches = this.text.search(query);
    const top = this.grid.visibleRange().start;
    this.match = Math.max(0, this.matches.findIndex(({ end }) => end > top));
    this.#pointedAt = null;
    this.stepMatch(0);
  }

  stepMatch(by) {
    if (this.matches.length) {
      this.match = (this.match + by + this.matches.length) % this.matches.length;
      this.point(this.matches[this.match]);
    }
    this.#draw();
  }

  showHeatmaps(heatmaps) {
    const before = this.grid.heatmaps;
    this.node.style.setProperty("--panes", heatmaps.length);
    this.node.dataset.panes = heatmaps.length;
    this.grid.show(heatmaps);
    if (this.grid.heatmaps !== before) this.#draw();
  }

  /** A reading may leave all that is on the screen grey. */
  #showReadText() {
    const seen = this.grid.visibleRange();
    const [grey] = this.unread.within(seen);
    if (!grey || grey.start > Math.max(seen.start, this.text.word.at(0).start) || grey.end < seen.end) return;
    this.grid.scrollTo(grey.end < this.text.word.at(Infinity).end ? grey.end : grey.start);
  }

  /** Redrawing the plot would hold up the next span, so it waits until it is scrolled into view. */
  #tellPageIfSeen() {
    const plot = document.querySelector(".st-key-scores");
    this.#plotWatcher.disconnect();
    if (plot) this.#plotWatcher.observe(plot);
    else this.tellPage();
  }

  /** Without heatmaps, the page around the viewer only counts documents. A rerun per span would slow a team's saves. */
  #tellPageIfCounted() {
    const { standing } = this.annotations;
    if (standing !== this.#toldStanding) this.tellPage();
    this.#toldStanding = standing;
  }

  async #open() {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        this.textArrived = this.#fetchText();
        this.heatmaps.prefetch();
        await this.textArrived;
        this.annotations ??= new Annotations(this.data, this.text, signal);
        if (await this.annotations.load()) break;
      } catch (error) {
        fill(this.node, element("p.sidu-failure", { role: "alert" }, `The document is not here yet: ${error.message}. Trying again…`));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    if (!signal.aborted) this.#build(signal);
  }

  async #fetchText() {
    if (this.text) return;
    const answer = await call(this.data.token, "document", { document: this.data.document });
    [this.text, this.places] = [new DocumentText(answer), new Places(answer)];
  }

  #build(signal) {
    this.grid = new Grid(this.text, signal);
    this.outline = new Outline(this);
    if (this.data.original) this.pageView = new PageView(this, signal);
    this.picker = new LabelPicker(() => this.focusText());
    this.toolbar = new Toolbar(this);
    this.editor = new Editor(this, signal);
    this.minimap = new Minimap(this.grid, signal);
    if (this.data.comparison) [this.panes, this.legend] = [new Panes(this, signal), new Legend(this)];
    else this.work = new WorkBar(this);
    if (this.work) this.side = new SidePanel(this);
    if (this.data.gold) this.adjudication = new Adjudication(this);
    const body = element(".sidu-body", {}, this.grid.node, this.minimap.node, this.side?.node);
    fill(this.node, this.toolbar.node, (this.panes ?? this.adjudication)?.heads, body, this.toolbar.unsaved, this.editor.node, this.legend?.node, this.panes?.feet, this.legend?.tooltip, this.pageView?.node, this.picker.node, this.leaving.node);
    this.node.dataset.document = this.data.document;
    this.#fillWindow(signal);
    watchPointer(this);
    watchTouch(this);
    this.cursor = watchKeyboard(this, signal);
    this.grid.addEventListener("filled", () => this.#paint());
    this.grid.node.addEventListener("scroll", () => (this.#scrollTop = this.grid.node.scrollTop), { passive: true });
    if (!this.annotations.outbox.waiting.length) this.#toldStanding ??= this.annotations.standing;
    this.annotations.addEventListener("change", () => this.#draw());
    this.annotations.addEventListener("stored", async () => {
      await this.panes?.measure();
      this.annotations.refresh(); // only now, since it would hold up the metrics
      if (this.panes) this.#tellPageIfSeen();
      else this.#tellPageIfCounted();
    });
    if (this.side && !document.activeElement.closest("input:not([aria-expanded=false]), textarea")) this.grid.node.focus({ preventScroll: true });
  }

  /** Notices come and go above the viewer, whose lower edge should stay on the screen. */
  #fillWindow(signal) {
    const page = this.node.closest(".block-container");
    const resizing = new ResizeObserver(() => requestAnimationFrame(() => {
      this.node.style.setProperty("--above", `${Math.round(this.node.getBoundingClientRect().top - page.getBoundingClientRect().top)}px`);
    }));
    if (page) resizing.observe(page);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  #draw() {
    const { comparison, gold } = this.data;
    if (!comparison) this.#followDocumentClass();
    this.spans = [...this.annotations.spans.values()]
      .filter((span) => gold || span.mine || comparison?.authors.includes(span.author))
      .sort((one, other) => one.start - other.start || one.end - other.end);
    this.adjudication?.arrange(this.spans);
    this.adjudication?.draw();
    this.work?.draw();
    this.toolbar.draw();
    this.editor.draw();
    this.side?.draw(this.spans.filter((span) => span.mine));
    this.legend?.draw(this.spans);
    this.minimap.draw(this.spans.filter(({ label }) => !comparison?.measuring.labels.length || comparison.measuring.labels.includes(label)), this.matches, this.unread);
    this.#paint();
  }

  #paint() {
    const { comparison, labels } = this.data;
    const measured = comparison?.measuring.labels.length ? comparison.measuring.labels : null;
    const styleOf = ({ label, model, suggested, author }) => {
      if (!measured) return `label-${colourIndex(labels, label)}`;
      return !measured.includes(label) || !comparison.authors.includes(author) ? "other" : model || suggested ? "model" : "gold";
    };
    const filled = this.grid.filledRange();
    const unreadByPane = (comparison?.panes ?? []).flatMap(({ unread = [] }, column) => new Units(unread).within(filled).map((range) => ({ ...range, column })));
    const marks = [
      ...Map.groupBy(this.spans, styleOf),
      ["unread", [...this.unread.within(filled), ...unreadByPane]],
      ["overlap", measured ? [] : overlaps(this.spans)],
      ["selected", [this.selected]],
      ["match", this.matches],
      ["pointed", [this.#pointedAt]],
      ["preview", [this.#previewed]],
    ];
    paintMarks(this.grid, marks);
    this.pageView?.paint(marks);
  }
}
