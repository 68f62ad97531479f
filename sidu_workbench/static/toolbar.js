// Above the text: the label for new spans, snapping, undo, search, and whether all is saved.

import { button, element, redraw, shortened } from "./dom.js";
import { HOTKEYS } from "./keyboard.js";
import { colourIndex } from "./marks.js";

const CHIPS_WIDTH = 36; // in characters; labels that need more get the picker
const CHIP_PADDING = 4;

export class Toolbar {
  /** Goes below the text, where its appearing moves no word from under the mouse. */
  unsaved = element(".sidu-unsaved");
  #labels = element(".sidu-labels", { role: "group", "aria-label": "Label for new spans" });
  #history = element(".sidu-buttons");
  #status = element("span.sidu-status", { role: "status" });
  #found = element("span.sidu-found", { "aria-live": "polite" });
  #search;

  constructor(viewer) {
    this.viewer = viewer;
    this.#search = element("input", {
      type: "search",
      placeholder: "Search the text",
      "aria-label": "Search the text",
      oninput: () => viewer.search(this.#search.value),
      onkeydown: (event) => {
        if (event.key === "Enter") viewer.stepMatch(event.shiftKey ? -1 : 1);
        if (event.key === "Escape") (event.preventDefault(), viewer.focusText());
      },
    });
    const snap = element("input", { type: "checkbox", checked: viewer.snap, onchange: () => viewer.setSnap(snap.checked) });
    const keys = element("dl", {}, HOTKEYS.map(([key, what]) => [element("dt", {}, key), element("dd", {}, what)]));
    const help = element(".sidu-popover", { popover: true, id: "sidu-hotkeys" }, element("h2", {}, "Keys"), keys);
    this.node = element(".sidu-toolbar", {},
      this.#labels,
      viewer.outline.node,
      viewer.data.mayAnnotate && [element("label", { title: "Widen a selection to whole words" }, snap, "Snap to words"), this.#history],
      element(".sidu-search", {}, this.#search, this.#found),
      button("Keys", null, { popovertarget: "sidu-hotkeys" }),
      viewer.data.mayAnnotate && this.#status,
      help);
  }

  focusSearch() {
    this.#search.select();
    this.#search.focus();
  }

  draw() {
    const { annotations, matches, match, label, data } = this.viewer;
    redraw(this.#labels, [data.labels, label], () => this.#labelChooser());
    const [canUndo, canRedo] = [annotations.undoable.length > 0, annotations.redoable.length > 0];
    redraw(this.#history, [canUndo, canRedo], () => [
      button("Undo", () => annotations.undo(), { disabled: !canUndo }),
      button("Redo", () => annotations.redo(), { disabled: !canRedo }),
    ]);
    const searching = this.#search.value.trim();
    this.#found.textContent = !searching ? "" : matches.length ? `${match + 1} of ${matches.length}` : "none";
    this.#drawSaving();
  }

  #labelChooser() {
    const { viewer } = this;
    const { data, offeredLabels: labels, label: chosen } = viewer;
    if (!data.mayAnnotate) return element("span.sidu-hint", {}, "You are reading as a guest.");
    if (!labels.length) return element("span", {}, "To mark spans, first ", element("a", { href: `settings?project=${data.project}` }, "add labels in Settings"), ".");
    const caption = element("span.sidu-hint", {}, "Mark as");
    if (labels.reduce((width, { name }) => width + name.length + CHIP_PADDING, 0) > CHIPS_WIDTH) {
      return [caption, labelButton(viewer, chosen, "Label for new spans", "F", () => viewer.pickLabelForNewSpans())];
    }
    return [caption, labels.map(({ id, name, description }) =>
      button([element("kbd", { "aria-hidden": "true" }, viewer.hotkeyOf(id)), name], () => {
        viewer.chooseLabel(id);
        viewer.focusText();
      }, { class: `sidu-chip colour-${colourIndex(data.labels, id)}`, "aria-pressed": String(id === chosen), title: description || null }))];
  }

  #drawSaving() {
    const { annotations, editor } = this.viewer;
    const { outbox, refused } = annotations;
    const waiting = outbox.waiting.length;
    const state = refused.length || (waiting && outbox.fault) ? "unsaved" : waiting || editor.isTyping ? "saving" : "saved";
    this.#status.dataset.state = state;
    this.#status.textContent = { unsaved: "Not saved", saving: "Saving…", saved: "✓ Saved" }[state];
    const fault = waiting && outbox.fault;
    redraw(this.unsaved, [fault, fault && waiting, refused.map(({ operation }) => [operation.id, this.#describeStored(operation)])], () => [
      fault && element("p", { role: "alert" },
        `${waiting} ${waiting === 1 ? "change is" : "changes are"} not saved yet: ${fault}. `,
        outbox.inMemoryOnly ? "Keep this tab open; it keeps trying." : "Your work is kept in this browser, which keeps trying."),
      refused.map((draft) => element("p", { role: "alert" },
        `Not saved, because ${draft.refusal.reason}: ${this.#describe(draft.operation)} ${this.#describeStored(draft.operation)}`,
        annotations.isOwn(draft.operation)
          ? button(draft.refusal.status === "stale" ? "Save mine anyway" : "Try again", () => annotations.insist(draft))
          : element("a", { href: `${draft.operation.gold ? "review?part=adjudicate&" : "annotate?"}doc=${draft.operation.document}` }, "Open its document"),
        button("Discard mine", () => outbox.discard(draft)))),
    ]);
  }

  /** A note that saving this draft after all would replace. */
  #describeStored({ span, note, deleted, before }) {
    const stored = this.viewer.annotations.spans.get(span)?.note;
    const wouldReplace = stored && stored !== before?.note && (deleted || (stored !== note && note !== before?.note));
    return wouldReplace ? `It now has the note “${stored}”, which yours would replace. ` : "";
  }

  #describe({ labels, label, quote, note, deleted, state }) {
    if (state) return `marking the document as ${state}.`;
    const name = (id) => this.viewer.labelName(id);
    if (labels) return `the document labels ${labels.map(name).join(", ") || "(none)"}.`;
    return `${deleted ? "deleting " : ""}“${shortened(quote, 60)}” as ${name(label)}${note ? `, with the note “${note}”` : ""}.`;
  }
}

/** Shows a label, and opens the picker. */
export function labelButton(viewer, id, title, key, open) {
  const name = viewer.labelName(id);
  return button(name, open, {
    class: `sidu-chip sidu-opens colour-${colourIndex(viewer.data.labels, id)}`,
    "aria-label": `${title}: ${name}`,
    "aria-haspopup": "dialog",
    title: `${name}. Click or press ${key} to choose another.`,
  });
}
