// The one list from which labels are chosen, by typing or by pointing, however many there are.

import { element, fill } from "./dom.js";
import { searchLabels } from "./label_search.js";

/** @import { Label } from "./label_search.js" */

/**
 * @typedef {object} Question
 * @property {string} title what the label is wanted for
 * @property {Label[]} labels
 * @property {number[]} recent ids, the latest first
 * @property {number[]} ticked
 * @property {(id: number) => string} keyOf a label's hotkey, if it has one
 * @property {(id: number) => void} choose
 */

const PAGE_OF_OPTIONS = 10;
const STEPS = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["PageDown", PAGE_OF_OPTIONS],
  ["PageUp", -PAGE_OF_OPTIONS],
]);

export class LabelPicker {
  #title = element("h2", { id: "sidu-picker-title" });
  #input = /** @type {HTMLInputElement} */ (
    element("input", {
      role: "combobox",
      placeholder: "Type to find a label",
      autocomplete: "off",
      "aria-label": "Find a label",
      "aria-controls": "sidu-picker-list",
      "aria-expanded": "true",
    })
  );
  #list = element("ul", { id: "sidu-picker-list", role: "listbox", "aria-label": "Labels" });
  #about = element("p.sidu-hint", { "aria-live": "polite" });
  /** @type {Question | null} */
  #question = null;
  /** @type {Label[]} */
  #shown = [];
  #active = 0;
  #done;

  /** @param {() => void} done gives the keyboard back to the text */
  constructor(done) {
    this.#done = done;
    this.node = element(
      ".sidu-popover.sidu-picker",
      { popover: true, role: "dialog", "aria-labelledby": "sidu-picker-title" },
      [this.#title, this.#input, this.#list, this.#about],
    );
    this.#input.addEventListener("input", () => this.#drawList());
    this.node.addEventListener("keydown", (event) => this.#press(event));
    // The input keeps the focus, so that typing goes on after a click on the scroll bar.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /**
   * @param {Question} question
   * @param {Element} anchor what the list opens beside
   */
  open(question, anchor) {
    this.#question = question;
    this.#title.textContent = question.title;
    this.#input.value = "";
    const { left, top, bottom } = anchor.getBoundingClientRect();
    this.node.classList.toggle("upward", top > innerHeight / 2);
    this.node.style.setProperty("--left", `${left}px`);
    this.node.style.setProperty(
      "--edge",
      `${4 + (top > innerHeight / 2 ? innerHeight - top : bottom)}px`,
    );
    this.node.showPopover();
    this.#drawList();
    this.#input.focus();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = STEPS.get(event.key);
    if (event.isComposing) return;
    if (step) this.#activate(Math.min(Math.max(this.#active + step, 0), this.#shown.length - 1));
    else if (event.key === "Enter") this.#choose(this.#shown[this.#active]);
    else if (event.key === "Escape" || event.key === "Tab") this.#close();
    else return;
    event.preventDefault();
  }

  /** @param {Label | undefined} label */
  #choose(label) {
    if (!label) return;
    this.#close();
    this.#question?.choose(label.id);
  }

  #close() {
    this.node.hidePopover();
    this.#done();
  }

  #drawList() {
    if (!this.#question) return;
    const { labels, recent, ticked, keyOf } = this.#question;
    this.#shown = searchLabels(labels, this.#input.value, recent);
    const options = this.#shown.map((label, index) =>
      element(
        "li",
        {
          id: `sidu-option-${label.id}`,
          role: "option",
          "aria-label": label.name,
          "aria-checked": String(ticked.includes(label.id)),
          onclick: () => this.#choose(label),
          onmousemove: () => this.#activate(index),
        },
        element("span", {}, label.name),
        element("small", {}, recent.includes(label.id) ? "recent" : label.group),
        element("kbd", {}, keyOf(label.id)),
      ),
    );
    fill(this.#list, options);
    this.#activate(0);
  }

  /** @param {number} index */
  #activate(index) {
    this.#list.querySelector(".active")?.classList.remove("active");
    this.#active = index;
    const option = this.#list.children[index];
    option?.classList.add("active");
    option?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", option?.id ?? "");
    this.#about.textContent = this.#shown[index]?.description ?? "No label fits.";
  }
}
