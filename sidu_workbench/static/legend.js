// What the colours and underlines mean, and the scores under the pointer.

import { button, element, fill, redraw } from "./dom.js";
import { heatColour } from "./grid.js";
import { percent } from "./metrics.js";

const CEILING = "Each annotator's marks, scored like a heatmap against the others', by word. It is the level to hope for, and no hard limit.";

export class Legend {
  node = element(".sidu-legend");
  tooltip = element(".sidu-tooltip", { hidden: true, role: "tooltip" });

  constructor(viewer) {
    this.viewer = viewer;
    viewer.grid.node.addEventListener("mousemove", (event) => this.#hover(event));
    for (const type of ["mouseleave", "mousedown", "scroll"]) {
      viewer.grid.node.addEventListener(type, () => (this.tooltip.hidden = true));
    }
  }

  draw(spans) {
    const { panes, data } = this.viewer;
    const { labels } = data.comparison.measuring;
    const shown = panes.shown;
    const signed = shown.some((pane) => pane.signed);
    const unread = this.viewer.unread.count > 0 || data.comparison.panes.some((pane) => pane.unread?.length) || shown.some(({ heatmap }) => (heatmap.hasUnread ??= heatmap.shares.includes(NaN)));
    const { leftOut, people: ceiling } = panes;
    const isMeasured = (span) => labels.includes(span.label) && data.comparison.authors.includes(span.author);
    const authors = (model) => [...new Set(spans.filter((span) => isMeasured(span) && !!(span.model || span.suggested) === model).map((span) => span.author + (span.suggested && !span.model ? " (model-suggested)" : "")))].sort();
    const [people, models, others] = [authors(false), authors(true), labels.length > 0 && !spans.every(isMeasured)];
    const name = labels.map((label) => this.viewer.labelName(label)).join(" or ");
    const hint = !people.length && !models.length && this.viewer.label && !this.viewer.annotations.isLocked && "Select text to mark a rationale.";
    redraw(this.node, [shown.length, signed, unread, leftOut, ceiling, people, models, others, name, panes.feet.hidden, hint], () => {
      const ramp = element("i.sidu-ramp");
      ramp.style.background = `linear-gradient(to right, ${(signed ? [-1, 0, 1] : [0, 1]).map((share) => heatColour(share)).join()})`;
      return [
        shown.length > 0 && element("span", { title: "Each pane is scaled to its own strongest score." }, signed ? element("span.sidu-against", {}, "speaks against") : "low", ramp, signed ? "speaks for" : "high"),
        hint && element("span.sidu-hint", {}, hint),
        people.length > 0 && element("span", {}, element("u.gold", {}, `${name} rationale`), ` by ${people.join(", ")}`),
        models.length > 0 && element("span", {}, element("u.model", {}, `${name} rationale`), ` by ${models.join(", ")}`),
        others && element("span", {}, element("u.other", {}, "another label or layer"), ", not measured"),
        ceiling && element("span.sidu-ceiling", { title: CEILING }, element("b", {}, "Ceiling: "),
          `${ceiling.annotators} annotators reach an avg. precision of ${ceiling.average_precision.toFixed(2)} against each other (word F1 ${ceiling.token_f1.toFixed(2)})`),
        unread && element("span.sidu-left-out", { title: "Shares count words and punctuation marks." }, element("span.unread", {}, "grey"), " was not read by the model",
          leftOut && `: ${percent(leftOut.words)} of the text`,
          leftOut?.evidence != null && [", ", element(leftOut.evidence ? "b" : "span", {}, `${percent(leftOut.evidence)} of the evidence`)]),
        shown.length > 0 && !panes.feet.hidden && button("Top hits", ({ target }) => target.setAttribute("aria-pressed", panes.feet.classList.toggle("whole")), { class: "sidu-more", "aria-pressed": String(panes.feet.classList.contains("whole")) }),
        shown.length > 0 && button(panes.feet.hidden ? "Show metrics" : "Hide metrics", () => {
          panes.feet.hidden = !panes.feet.hidden;
          this.draw(this.viewer.spans);
        }),
      ];
    });
  }

  #hover({ target, buttons, clientX, clientY }) {
    const { offset } = target;
    this.tooltip.hidden = offset === undefined || buttons !== 0;
    if (this.tooltip.hidden) return;
    const scores = this.viewer.panes.shown.map(({ title, heatmap: { units, shares, peak, preview } }) => {
      const share = shares[units.from(offset)];
      const cells = share === undefined || Number.isNaN(share) ? ["not read", ""] : [(share * peak).toPrecision(3), `${Math.round(100 * share)}%`];
      return element("tr", {}, element("th", {}, title, preview && " (preview)"), cells.map((cell) => element("td", {}, cell)));
    });
    const spans = this.viewer.spans.filter(({ start, end }) => start <= offset && offset < end);
    fill(this.tooltip,
      element("table", {}, element("tr.sidu-hint", {}, ["", "score", "of peak"].map((title) => element("td", {}, title))), scores),
      spans.map((span) => element("p", {}, `${this.viewer.labelName(span.label)} ${span.model && span.provenance ? span.provenance : `by ${span.author}`}`)));
    const { offsetWidth: width, offsetHeight: height } = this.tooltip;
    const top = clientY + 20 + height > innerHeight ? clientY - 14 - height : clientY + 20;
    Object.assign(this.tooltip.style, { left: `${Math.min(clientX + 12, innerWidth - width - 8)}px`, top: `${top}px` });
  }
}
