// Hotkeys, and a cursor that moves by word so that a span can be made without a mouse.

export const HOTKEYS = [
  ["← →", "Move the cursor by a word (by a character with snapping off)"],
  ["↑ ↓", "Move the cursor by a sentence"],
  ["Shift + arrows", "Extend the selection"],
  ["S", "Select the cursor's sentence"],
  ["Enter", "Make the selection a span"],
  ["1 … 9, 0", "Choose the label for new spans; + and - step through all"],
  ["Shift + 1 … 0", "Relabel the selected span"],
  ["F, Shift + F", "Find a label for new spans, or for the selected span"],
  ["D", "Find a label to give the document, or to take away"],
  ["L", "Give the document the chosen label, or take it away"],
  ["J, K", "Select the next or the previous span"],
  ["Q, W and E, R", "Move the selected span's start, and its end"],
  ["M", "Write a note on the selected span"],
  ["Delete", "Delete the selected span"],
  ["Ctrl + Z, Ctrl + Y", "Undo, redo"],
  ["Ctrl + C", "Copy the selected span's text"],
  ["N, P, T", "The next document, the previous one, the next one to do"],
  ["Ctrl + Enter", "Submit an assigned document, or finish the gold"],
  ["A, G", "On Review: accept the selected span; merge it with those that overlap it"],
  ["/", "Search"],
  ["O, V", "Open the outline; open or close the PDF's original pages"],
  ["Esc", "Deselect"],
];

export function watchKeyboard(viewer, signal) {
  const cursor = new Cursor(viewer);
  const { annotations } = viewer;
  const plain = {
    s: () => cursor.selectSentence(),
    l: () => viewer.label && !viewer.data.comparison && annotations.toggleLabel(viewer.label),
    f: (event) => (event.shiftKey ? viewer.pickLabelOfSelected() : viewer.pickLabelForNewSpans()),
    d: () => viewer.side && viewer.pickDocumentLabel(),
    j: () => viewer.stepSpan(1),
    k: () => viewer.stepSpan(-1),
    q: () => viewer.moveEdge("start", -1),
    w: () => viewer.moveEdge("start", 1),
    e: () => viewer.moveEdge("end", -1),
    r: () => viewer.moveEdge("end", 1),
    m: () => viewer.editor.focusNote(),
    n: () => viewer.go("next"),
    p: () => viewer.go("previous"),
    t: () => viewer.go("to-do"),
    a: () => viewer.adjudication?.accept(viewer.selected),
    g: () => viewer.adjudication?.merge(viewer.selected),
    o: () => viewer.outline.open(),
    v: () => (viewer.pageView?.isOpen ? viewer.pageView.close() : viewer.showPage()),
    "+": () => viewer.stepLabel(1),
    "-": () => viewer.stepLabel(-1),
    "/": () => viewer.toolbar.focusSearch(),
    delete: () => viewer.changeSelected({ deleted: true }),
    backspace: () => viewer.changeSelected({ deleted: true }),
    escape: () => (cursor.collapse(), viewer.select(null)),
  };
  const withControl = {
    z: (event) => (event.shiftKey ? annotations.redo() : annotations.undo()),
    y: () => annotations.redo(),
    enter: () => viewer.work?.submit(),
  };
  const inText = {
    arrowleft: (event) => cursor.step(-1, event.shiftKey),
    arrowright: (event) => cursor.step(1, event.shiftKey),
    arrowup: (event) => cursor.stepSentence(-1, event.shiftKey),
    arrowdown: (event) => cursor.stepSentence(1, event.shiftKey),
    enter: () => cursor.record(),
  };

  /** Arrows work from the viewer's buttons too, but Enter must still press those. */
  function isAtText(target, key) {
    return target === viewer.grid.node || target.contains(viewer.node) || (key !== "enter" && viewer.node.contains(target));
  }

  function actionFor(event) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey) return withControl[key];
    if (viewer.pageView?.isOpen && (inText[key] || key === "s" || (key === "escape" && !viewer.reselecting))) return null;
    if (plain[key]) return plain[key];
    if (inText[key]) return isAtText(event.target, key) && inText[key];
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const label = digit && viewer.offeredLabels[(Number(digit) + 9) % 10];
    return label && (() => (event.shiftKey ? viewer.changeSelected({ label: label.id }) : viewer.chooseLabel(label.id)));
  }

  const isForViewer = ({ target }) =>
    viewer.node.isConnected && !target.closest?.("input:not([type=checkbox]), textarea, select, dialog:not(.sidu-original), nav[popover], [role=dialog], [role=listbox]");
  addEventListener("keydown", (event) => {
    const action = isForViewer(event) && !event.altKey && actionFor(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // Streamlit has hotkeys of its own
    if (!viewer.leaving.isUnderWay) action(event);
  }, { signal, capture: true });
  addEventListener("copy", (event) => {
    if (!isForViewer(event) || !viewer.selected || !getSelection().isCollapsed) return;
    event.clipboardData.setData("text/plain", viewer.text.slice(viewer.selected));
    event.preventDefault();
  }, { signal });
  return cursor;
}

/** Covers everything from its anchor to its head, both of which are ranges. */
class Cursor {
  #anchor = null;
  #head = null;

  constructor(viewer) {
    this.viewer = viewer;
    this.text = viewer.text;
    viewer.grid.node.addEventListener("mousedown", () => this.drop());
  }

  drop() {
    this.#anchor = this.#head = null;
  }

  step(by, extend) {
    if (this.#isLost(extend)) return this.#begin();
    const edge = by > 0 ? "end" : "start";
    const reached = this.text.moveEdge(this.#head, edge, by, this.viewer.snap)[edge];
    const character = by > 0 ? { start: reached - 1, end: reached } : { start: reached, end: reached + 1 };
    this.#moveTo(this.text.fit(character, this.viewer.snap), extend);
  }

  /** To the next sentence's first word; when extending downward, to a sentence's last. */
  stepSentence(by, extend) {
    if (this.#isLost(extend)) return this.#begin();
    const { sentence, word } = this.text;
    if (by > 0 && extend) return this.#moveTo(word.at(word.before(sentence.at(sentence.from(this.#head.end)).end)), true);
    const index = by > 0 ? sentence.from(this.#head.start) + 1 : sentence.before(this.#head.start);
    if (index < sentence.count) this.#moveTo(word.at(word.from(sentence.at(index).start)), extend);
  }

  selectSentence() {
    if (this.#isLost(false)) this.#begin();
    const { sentence, word } = this.text;
    const { start, end } = sentence.at(sentence.from(this.#head.start));
    this.#anchor = word.at(word.from(start));
    this.#moveTo(word.at(word.before(end)), true);
  }

  record() {
    if (!this.#head) return;
    this.viewer.record(this.#range());
    this.collapse();
  }

  collapse() {
    this.#anchor = this.#head;
    this.viewer.preview(this.#head);
  }

  /** After scrolling away, the cursor starts again in what is shown, unless it is extending. */
  #isLost(extend) {
    return !this.#head || (!extend && !this.viewer.grid.isInView(this.#head.start));
  }

  #begin() {
    const { word } = this.text;
    this.#moveTo(word.at(word.from(this.viewer.placeToResume())), false);
  }

  #range() {
    return { start: Math.min(this.#anchor.start, this.#head.start), end: Math.max(this.#anchor.end, this.#head.end) };
  }

  #moveTo(head, extend) {
    this.#head = head;
    if (!extend) this.#anchor = head;
    this.viewer.grid.node.focus({ preventScroll: true });
    this.viewer.grid.reveal(head.start);
    this.viewer.preview(this.#range());
  }
}
