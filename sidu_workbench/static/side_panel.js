// Beside the text on Annotate and Review: the document's labels, the guidelines and the spans.

import { button, element, redraw, shortened } from "./dom.js";
import { colourIndex } from "./marks.js";
import { citation } from "./page_dialog.js";

const BUTTONS_SHOWN = 8;
let guidelinesAreOpen = true; // from one document to the next

export class SidePanel {
  #labels = element(".sidu-given");
  #guidelines = element("details.sidu-guidelines", { open: guidelinesAreOpen, ontoggle: ({ target }) => (guidelinesAreOpen = target.open) });
  #heading = element("h2");
  #spans = element("ol.sidu-spans");
  #items = new Map();
  #revealed;

  constructor(viewer) {
    this.viewer = viewer;
    this.node = element("aside.sidu-side", { "aria-label": viewer.data.gold ? "The gold" : "Your annotations" },
      element("section", {}, viewer.work.node, element("h2", {}, "Document labels"), this.#labels, this.#guidelines),
      element("section", {}, this.#heading, this.#spans));
  }

  draw(spans) {
    const { annotations, data } = this.viewer;
    redraw(this.#labels, [data.labels, annotations.labels, annotations.isLocked], () => this.#labelButtons());
    const { offeredLabels, label: chosen } = this.viewer;
    const described = offeredLabels.filter(({ id, description }) => description && (offeredLabels.length <= BUTTONS_SHOWN || id === chosen));
    this.#guidelines.hidden = !data.guidelines && !described.length;
    redraw(this.#guidelines, [data.guidelines, described], () => [
      element("summary", {}, "Guidelines"),
      element("", { tabindex: 0 }, data.guidelines && element("p", {}, data.guidelines), described.map(({ name, description }) => element("p", {}, element("b", {}, name), ` ${description}`))),
    ]);
    this.#heading.textContent = `${data.gold ? "Gold" : "Your"} spans (${spans.length})`;
    this.#drawSpans(spans);
  }

  /** Small groups are shown whole. Of the others only the given labels are, and the picker has the rest. */
  #labelButtons() {
    const { viewer } = this;
    const { labels: given, isLocked } = viewer.annotations;
    const known = viewer.data.labels.filter(({ id, is_retired }) => !is_retired || given.includes(id));
    let room = BUTTONS_SHOWN;
    const groups = [...Map.groupBy(known, (label) => label.group)].map(([group, labels]) => {
      const isWhole = labels.length <= room;
      if (isWhole) room -= labels.length;
      return { title: group ? `${group}: one of` : "Any of", isWhole, labels: isWhole ? labels : labels.filter(({ id }) => given.includes(id)) };
    });
    const add = button("+ Add a label", () => viewer.pickDocumentLabel(), { title: "D", "aria-haspopup": "dialog", disabled: isLocked });
    return [
      groups.some(({ isWhole }) => !isWhole) && element(".sidu-group", {}, add),
      groups.filter(({ labels }) => labels.length).map(({ title, isWhole, labels }) =>
        element(".sidu-group", { role: "group", "aria-label": title },
          isWhole && element("span.sidu-hint", {}, title),
          labels.map(({ id, name, description }) =>
            button(name, () => viewer.annotations.toggleLabel(id), { "aria-pressed": String(given.includes(id)), title: description || null, disabled: isLocked })))),
    ];
  }

  /** Items are kept and moved, so that the 500th span costs no more than the first. */
  #drawSpans(spans) {
    const { viewer } = this;
    const kept = new Map(spans.map(({ span }) => [span, this.#items.get(span) ?? element("li")]));
    for (const [id, item] of this.#items) if (!kept.has(id)) item.remove();
    this.#items = kept;
    let place = this.#spans.firstChild;
    for (const span of spans) {
      const item = kept.get(span.span);
      if (item === place) place = place.nextSibling;
      else this.#spans.insertBefore(item, place);
      const [name, isSelected] = [viewer.labelName(span.label), span === viewer.selected];
      redraw(item, [span.start, span.end, name, span.note, span.provenance, isSelected], () => [
        button([element("b", {}, name, !viewer.pageView && element("span.sidu-cited", {}, viewer.places.cite(span))), shortened(viewer.text.slice(span), 90), span.note && element("i", {}, shortened(span.note, 90)), span.provenance && element("i.sidu-hint", {}, span.provenance)], () => viewer.visit(span.span), {
          class: `colour-${colourIndex(viewer.data.labels, span.label)}`,
          "aria-current": String(isSelected),
        }),
        viewer.pageView && citation(viewer.places.cite(span), () => viewer.showPage(span))]);
    }
    const selected = kept.get(viewer.selected?.span);
    if (selected && selected !== this.#revealed) requestAnimationFrame(() => selected.scrollIntoView({ block: "nearest" }));
    this.#revealed = selected;
  }
}
