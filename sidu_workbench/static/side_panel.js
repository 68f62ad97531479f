// Beside the text on Annotate: the document's labels, and a list of the user's spans.

import { button, element, redraw, shortened } from "./dom.js";
import { colourIndex } from "./marks.js";

export class SidePanel {
  #labels = element("");
  #heading = element("h2");
  #spans = element("ol.sidu-spans");
  #items = new Map();

  constructor(viewer) {
    this.viewer = viewer;
    this.node = element("aside.sidu-side", { "aria-label": "Your annotations" }, element("h2", {}, "Document labels"), this.#labels, this.#heading, this.#spans);
  }

  draw(spans) {
    const { annotations, data } = this.viewer;
    redraw(this.#labels, [data.labels, annotations.labels], () =>
      [...Map.groupBy(data.labels, (label) => label.group)].map(([group, labels]) => {
        const title = group ? `${group}: one of` : "Any of";
        return element(".sidu-group", { role: "group", "aria-label": title },
          element("span.sidu-hint", {}, title),
          labels.map(({ id, name, description }) =>
            button(name, () => annotations.toggleLabel(id), { "aria-pressed": String(annotations.labels.includes(id)), title: description || null })));
      }));
    this.#heading.textContent = `Your spans (${spans.length})`;
    this.#drawSpans(spans);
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
      redraw(item, [span.start, span.end, name, span.note, isSelected], () =>
        button([element("b", {}, name, element("span.sidu-cited", {}, viewer.places.cite(span))), shortened(viewer.text.slice(span), 90), span.note && element("i", {}, shortened(span.note, 90))], () => viewer.visit(span.span), {
          class: `colour-${colourIndex(viewer.data.labels, span.label)}`,
          "aria-current": String(isSelected),
        }));
    }
  }
}
