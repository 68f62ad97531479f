// The toolbar's buttons that say which section and page are in view, and the outline that opens.

import { button, element, fill } from "./dom.js";

const DEEPEST = 6;
const NOTES = "How the text differs from its file";

const unspaced = (words) => words.toLowerCase().replace(/\s/g, "");

export class Outline {
  node = element(".sidu-buttons.sidu-places");
  #toggle;
  #pageButton;
  #popover;
  #filter = element("input", { type: "search", placeholder: "Find a section", "aria-label": "Find a section" });
  #list = element("ol");

  constructor(viewer) {
    this.viewer = viewer;
    const { sections, pages, notes, removed, hasOriginal } = viewer.places;
    this.#popover = element("nav.sidu-popover.sidu-outline", { popover: true, id: "sidu-outline", "aria-label": "Outline" }, this.#filter, this.#list);
    this.#toggle = button("Outline", null, { popovertarget: "sidu-outline", class: "sidu-section", "aria-label": "Outline" });
    this.#pageButton = hasOriginal ? button("", () => viewer.showPage(), { title: "View the original page", class: "sidu-page" }) : element("span.sidu-page");
    const about = [
      button("i", null, { class: "sidu-info", popovertarget: "sidu-notes", "aria-label": NOTES, title: NOTES }),
      element(".sidu-popover", { popover: true, id: "sidu-notes" }, element("h2", {}, NOTES), notes.map((note) => element("p", {}, note)),
        removed.length > 0 && element("details", {}, element("summary", {}, "Removed from the text"), element(".sidu-removed", { tabindex: "0" }, removed.join("\n")))),
    ];
    fill(this.node, sections.length > 0 && [this.#toggle, this.#popover], pages.length > 0 && this.#pageButton, notes.length > 0 && about);
    this.node.hidden = !this.node.children.length;
    this.#filter.addEventListener("input", () => this.#drawList());
    this.#popover.addEventListener("keydown", (event) => this.#move(event));
    this.#popover.addEventListener("beforetoggle", ({ newState }) => newState === "open" && this.#prepare());
    this.#popover.addEventListener("toggle", ({ newState }) => {
      if (newState !== "open") return;
      this.#list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "center" });
      this.#filter.focus();
    });
    viewer.grid.node.addEventListener("scroll", () => this.draw(), { passive: true });
    viewer.grid.addEventListener("filled", () => this.draw());
  }

  open() {
    if (this.#popover.isConnected) this.#popover.showPopover();
  }

  draw() {
    if (this.node.hidden) return;
    const [{ places }, here] = [this.viewer, this.viewer.placeInView()];
    const title = places.sectionAt(here)?.title;
    this.#toggle.textContent = title ? `☰ ${title}` : "☰ Outline";
    this.#toggle.title = title ?? "";
    this.#pageButton.textContent = `Page ${places.pageAt(here)}`;
  }

  #prepare() {
    const { left, bottom } = this.#toggle.getBoundingClientRect();
    this.#popover.style.setProperty("--left", `${left}px`);
    this.#popover.style.setProperty("--top", `${bottom + 4}px`);
    this.#filter.value = "";
    this.#drawList();
  }

  #drawList() {
    const { places } = this.viewer;
    const [wanted, current] = [unspaced(this.#filter.value), places.sectionAt(this.viewer.placeInView())];
    const items = places.sections.filter(({ title }) => unspaced(title).includes(wanted)).map((section) =>
      element("li", { style: `--level: ${Math.min(section.level, DEEPEST)}` },
        button([element("span", {}, section.title), element("small", {}, String(places.pageAt(section.start) ?? ""))], () => {
          this.#popover.hidePopover();
          this.viewer.goTo(section.start);
        }, { "aria-current": String(section === current) })));
    fill(this.#list, items.length ? items : element("li.sidu-hint", {}, "No section has that in its title."));
  }

  #move(event) {
    const buttons = [...this.#list.querySelectorAll("button")];
    const place = buttons.indexOf(event.target);
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) (buttons[place + by] ?? (by < 0 ? this.#filter : event.target)).focus();
    else if (event.key === "Enter" && place < 0) buttons[0]?.click();
    else return;
    event.preventDefault();
  }
}
