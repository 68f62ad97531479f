// A PDF's original pages, in a dialog over the text. While it is open it borrows the viewer's
// toolbar, editor and side panel, so that annotating works there as it does in the text.

import { aboutSpan } from "./cited_pages.js";
import { button, element, redraw } from "./dom.js";
import { PageDialog } from "./page_dialog.js";
import { watchPointer } from "./pointer.js";
import { watchTouch } from "./touch.js";

const NO_HEATMAP = "";

export class PageView {
  #chooser = element("label.sidu-buttons");
  #toText = button("Go to its text", () => this.#leave());
  #dialog;
  #lent = new Map();
  #pane = null;
  #marks = [];
  #selectedBefore;
  #revealed = 0;

  constructor(viewer, signal) {
    this.viewer = viewer;
    this.#dialog = new PageDialog(viewer, { key: this.#chooser, controls: this.#toText, wanted: async () => ({ authors: await this.#authors() }) });
    const { node, stack } = this.#dialog;
    this.node = node;
    node.addEventListener("close", () => this.isOpen || this.#closed());
    stack.addEventListener("change", () => {
      this.#toText.disabled = this.place === undefined;
      viewer.outline.draw();
    });
    watchPointer(viewer, stack);
    watchTouch(viewer, stack);
    addEventListener("click", ({ target }) => {
      const [start, end] = target.closest?.("[data-cites]")?.dataset.cites.split(" ").map(Number) ?? [];
      if (!end || !viewer.node.isConnected) return;
      // Close Streamlit's popover around it, which would take the Esc that is meant for the pages.
      target.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
      viewer.cite({ start, end });
    }, { signal, capture: true });
  }

  get isOpen() {
    return this.#dialog.isOpen;
  }

  get place() {
    const { places } = this.viewer;
    const { number } = this.#dialog.stack;
    return places.pageAt(this.#revealed) === number ? this.#revealed : places.startOf(number);
  }

  open(range, { isPassage = true, pane = this.#pane, before } = {}) {
    if (!this.isOpen) this.#dialog.prefetch(range);
    if (!this.#lent.size) this.#borrow();
    before?.();
    this.#pane = pane;
    this.#revealed = range.start;
    this.#dialog.open(range, isPassage);
    this.paint(this.#marks);
  }

  follow(range, isPassage = true) {
    if (this.isOpen) this.open(range, { isPassage });
  }

  close() {
    this.node.close();
    this.#closed();
  }

  resume() {
    this.#dialog.resume();
  }

  focus() {
    this.#dialog.focus();
  }

  paint(marks) {
    this.#marks = marks;
    if (!this.node.open) return;
    const { viewer } = this;
    const shown = viewer.panes?.shown ?? [];
    const pane = this.#pane === NO_HEATMAP ? null : (shown.find(({ key }) => key === this.#pane) ?? shown[0]);
    redraw(this.#chooser, [shown.map(({ key, heatmap }) => [key, heatmap.preview]), pane?.key], () => shown.length > 0 && [`Heatmap of ${viewer.data.comparison.label}:`, this.#heatmapChooser(shown, pane)]);
    const unread = [...viewer.unread.flat, ...(pane?.unread ?? [])].flatMap((start, index, flat) => (index % 2 ? [] : [{ start, end: flat[index + 1] }]));
    const ranges = (name) => (marks.find(([own]) => own === name)?.[1] ?? []).filter(Boolean);
    const plain = (name, kind = name) => ranges(name).map(({ start, end }) => ({ start, end, kind }));
    const spans = marks.filter(([name]) => /^(label-\d|gold|model|other)$/.test(name)).flatMap(([name, own]) => own.map((span) => ({
      start: span.start,
      end: span.end,
      kind: name.replace("label-", span.mine || !viewer.data.gold ? "span colour-" : "underlined colour-"),
      about: aboutSpan(viewer.labelName(span.label), span.author, span.note),
    })));
    this.#dialog.paint({ marks: [...plain("selected"), ...plain("pointed", "cited"), ...spans, ...plain("match"), ...plain("preview")], heatmap: pane?.heatmap, unread });
  }

  #heatmapChooser(shown, chosen) {
    const onchange = ({ target }) => {
      this.#pane = target.value;
      this.paint(this.#marks);
    };
    return element("select", { onchange },
      shown.map(({ key, title, heatmap }) => element("option", { value: key, selected: key === chosen?.key }, title, heatmap.preview && " (preview)")),
      element("option", { value: NO_HEATMAP, selected: !chosen }, "None"));
  }

  async #authors() {
    const { annotations, data: { gold, comparison, me } } = this.viewer;
    await annotations.outbox.send();
    if (annotations.outbox.waiting.some(({ operation }) => annotations.isOwn(operation))) throw new Error("some of your changes are not saved yet");
    return gold ? null : [me, ...(comparison?.authors ?? [])];
  }

  // A stand-in of the same size keeps the text behind from flowing anew.
  #borrow() {
    const { toolbar, editor, side, legend, picker, leaving, selected } = this.viewer;
    const { body } = this.#dialog;
    const below = [toolbar.unsaved, editor.node, legend?.node, picker.node, leaving.node].filter(Boolean);
    for (const node of [toolbar.node, side?.node, ...below].filter(Boolean)) {
      this.#lent.set(node, element("", { style: `flex: none; width: ${node.offsetWidth}px; height: ${node.offsetHeight}px` }));
    }
    for (const [node, standIn] of this.#lent) node.replaceWith(standIn);
    body.before(toolbar.node);
    if (side) body.append(side.node);
    body.after(...below);
    this.#selectedBefore = selected?.span;
  }

  #closed() {
    if (!this.#lent.size) return;
    const { viewer } = this;
    for (const [node, standIn] of this.#lent) standIn.replaceWith(node);
    this.#lent.clear();
    if (viewer.selected && viewer.selected.span !== this.#selectedBefore) viewer.grid.reveal(viewer.selected.start);
    viewer.outline.draw();
    viewer.focusText();
  }

  #leave() {
    const { place } = this;
    this.close();
    this.viewer.goTo(place);
  }
}
