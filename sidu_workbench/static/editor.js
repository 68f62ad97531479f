// The bar in which the selected span is relabelled, resized, given a note or deleted.

import { button, element, fill, redraw, shortened } from "./dom.js";
import { citation } from "./page_dialog.js";
import { labelButton } from "./toolbar.js";

const NOTE_PAUSE_MS = 800;
const MAX_NOTE_LENGTH = 10_000;

export class Editor {
  node = element(".sidu-editor", { role: "group", "aria-label": "Selected span" });
  #about = element("span.sidu-about");
  #controls = element(".sidu-buttons");
  #note;
  #noteOf = null;
  #typing = null;

  constructor(viewer, signal) {
    this.viewer = viewer;
    this.#note = element("input", {
      placeholder: "Note",
      "aria-label": "Note",
      maxlength: MAX_NOTE_LENGTH,
      oninput: () => {
        clearTimeout(this.#typing);
        this.#typing = setTimeout(() => this.#saveNote(), NOTE_PAUSE_MS);
        viewer.toolbar.draw();
      },
      onblur: () => this.#saveNote(),
      onkeydown: (event) => ["Enter", "Escape"].includes(event.key) && !event.isComposing && (event.preventDefault(), viewer.focusText()),
    });
    fill(this.node, this.#about, this.#note, this.#controls);
    addEventListener("pagehide", () => this.#saveNote(), { signal });
    signal.addEventListener("abort", () => this.#saveNote());
  }

  get isTyping() {
    return this.#typing !== null;
  }

  focusNote() {
    this.#note.focus();
  }

  draw() {
    const { selected: span, data, reselecting, annotations, adjudication } = this.viewer;
    const isEditable = span?.mine && !annotations.isLocked;
    if (this.#noteOf?.span !== span?.span) this.#saveNote();
    this.#noteOf = span;
    this.#note.hidden = !isEditable;
    this.node.hidden = Boolean(data.comparison) && !span;
    if (this.#typing === null && this.#note.value !== (span?.note ?? "")) this.#note.value = span?.note ?? "";
    redraw(this.#about, [span, reselecting, data.labels, annotations.isLocked], () => this.#describe(span));
    this.#about.title = this.#about.textContent;
    if (span && !span.mine && adjudication && !annotations.isLocked) {
      redraw(this.#controls, adjudication.overlapping(span).map(({ revision }) => revision).concat(span.span), () => adjudication.actions(span));
    } else {
      redraw(this.#controls, isEditable ? [span.label, data.labels, reselecting] : null, () => isEditable && this.#buttons(span));
    }
  }

  #describe(span) {
    if (this.viewer.reselecting) return "Select the span's new extent.";
    if (!span) return element("span.sidu-hint", {}, this.#hint());
    const { places } = this.viewer;
    const page = places.cite(span);
    const facts = [
      !places.hasOriginal && page,
      shortened(places.citationAt(span.start), 40),
      (!span.mine || this.viewer.annotations.isLocked) && this.viewer.labelName(span.label),
      span.provenance ?? span.author,
      span.savedAt && new Date(span.savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
      span.sawHeatmap && "after seeing a heatmap",
      (!span.mine || this.viewer.annotations.isLocked) && span.note,
    ];
    const original = places.hasOriginal && citation(page, () => this.viewer.showPage(span));
    return [original && [original, " "], element("q", {}, shortened(this.viewer.text.slice(span), 36)), element("span.sidu-hint", {}, ` ${facts.filter(Boolean).join(" · ")}`)];
  }

  #hint() {
    if (this.viewer.annotations.isLocked) return "Nothing can be changed here. Click a marked passage to see it.";
    if (!this.viewer.label) return "This project has no labels yet.";
    if (this.viewer.adjudication) return "Click an annotator's span to accept or merge it, or select text to mark it as gold.";
    if (matchMedia("(pointer: coarse)").matches) return "Hold a finger on a word and move it to mark a rationale. Tap a marked passage to change it.";
    return "Select text to mark a rationale. Click a marked passage to see or change it.";
  }

  #buttons(span) {
    const { viewer } = this;
    const nudge = (edge, by) => {
      const title = `Move the ${edge} ${by < 0 ? "left" : "right"}`;
      return button(by < 0 ? "‹" : "›", () => viewer.moveEdge(edge, by), { title, "aria-label": title });
    };
    return [
      labelButton(viewer, span.label, "Label of this span", "Shift + F", () => viewer.pickLabelOfSelected()),
      ["start", "end"].map((edge) => element("span.sidu-nudge", {}, nudge(edge, -1), edge, nudge(edge, 1))),
      button("Reselect", () => viewer.toggleReselecting(), { "aria-pressed": String(viewer.reselecting), title: "The next selection becomes this span's extent" }),
      button("Delete", () => viewer.changeSelected({ deleted: true })),
    ];
  }

  #saveNote() {
    if (this.#typing === null) return;
    clearTimeout(this.#typing);
    this.#typing = null;
    this.viewer.annotations.change(this.#noteOf, { note: this.#note.value.toWellFormed() });
    this.viewer.toolbar.draw();
  }
}
