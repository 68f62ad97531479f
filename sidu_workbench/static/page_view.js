// A PDF's original page, in a dialog over the text.

import { call } from "./api.js";
import { button, element, fill } from "./dom.js";

export class PageView {
  #number = element("input", { type: "number", min: 1, "aria-label": "Page number" });
  #count = element("span");
  #sheet = element(".sidu-sheet", { tabindex: 0, autofocus: true });
  #back = button("‹", () => this.#show(this.#page - 1), { "aria-label": "Previous page" });
  #forward = button("›", () => this.#show(this.#page + 1), { "aria-label": "Next page" });
  #toText = button("Go to its text", () => this.#leaveFor(this.#page));
  #page = 1;
  #last = Infinity;

  constructor(viewer) {
    this.viewer = viewer;
    this.#number.addEventListener("change", () => this.#show(Math.round(this.#number.valueAsNumber) || this.#page));
    const head = element("header", {}, this.#back, element("label", {}, "Page ", this.#number), this.#count, this.#forward, this.#toText, button("Close", () => this.node.close()));
    this.node = element("dialog.sidu-original", {
      "aria-label": "Original page",
      onclick: ({ target }) => target === this.node && this.node.close(),
      onkeydown: ({ key, target }) => target !== this.#number && ({ ArrowLeft: this.#back, ArrowRight: this.#forward })[key]?.click(),
    }, head, this.#sheet);
  }

  open(page) {
    if (!this.node.open) this.node.showModal();
    fill(this.#sheet, element("p.sidu-hint", {}, "Drawing the page…"));
    this.#show(page);
  }

  async #show(wanted) {
    const page = (this.#page = Math.min(Math.max(wanted, 1), this.#last));
    const { token, document } = this.viewer.data;
    this.#drawControls();
    try {
      const { picture, pages } = await call(token, "page", { document, page });
      if (page !== this.#page) return;
      this.#last = pages;
      fill(this.#sheet, element("img", { src: `data:image/png;base64,${picture}`, alt: `Page ${page} of the PDF` }));
      this.#sheet.scrollTop = 0;
      this.#drawControls();
    } catch (error) {
      if (page === this.#page) fill(this.#sheet, element("p.sidu-failure", { role: "alert" }, `The page cannot be shown: ${error.message}.`));
    }
  }

  #drawControls() {
    this.#number.value = this.#page;
    this.#count.textContent = this.#last < Infinity ? `of ${this.#last}` : "";
    this.#back.disabled = this.#page === 1;
    this.#forward.disabled = this.#page === this.#last;
    this.#toText.disabled = this.viewer.places.startOf(this.#page) === undefined;
    if (document.activeElement.disabled) this.#sheet.focus();
  }

  #leaveFor(page) {
    this.node.close();
    this.viewer.goTo(this.viewer.places.startOf(page));
  }
}
