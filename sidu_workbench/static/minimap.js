// The whole document at a glance: a strip per pane, rationales on the left, matches on the right.

import { element } from "./dom.js";
import { hue } from "./grid.js";
import { Units } from "./text.js";

const EDGE = 5;
const BAND = 2;
const UNREAD = "rgb(128 128 128 / 0.22)";

export class Minimap {
  #canvas = element("canvas");
  #window = element(".sidu-window");
  #bands = new WeakMap();
  #last = [[], [], new Units([])];
  #drawn = {};

  constructor(grid, signal) {
    this.grid = grid;
    this.node = element(".sidu-minimap", { "aria-hidden": "true", title: "The whole document. Click to jump." }, this.#canvas, this.#window);
    const jump = (event) => {
      if (event.buttons !== 1) return;
      this.node.setPointerCapture(event.pointerId);
      const { top, height } = this.node.getBoundingClientRect();
      const share = Math.min(Math.max((event.clientY - top) / height, 0), 1);
      grid.scrollTo(Math.floor(share * (grid.text.length - 1)), 0.5);
    };
    this.node.addEventListener("pointerdown", jump);
    this.node.addEventListener("pointermove", jump);
    grid.node.addEventListener("scroll", () => this.#moveWindow(), { passive: true });
    grid.addEventListener("filled", () => this.#moveWindow());
    const resizing = new ResizeObserver(() => {
      this.draw(...this.#last);
      this.#moveWindow();
    });
    resizing.observe(this.node);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  draw(rationales, matches, unread) {
    this.#last = [rationales, matches, unread];
    const { clientWidth: width, clientHeight: height } = this.node;
    const state = JSON.stringify([width, height, [...rationales, ...matches].map(({ start, end }) => [start, end]), matches.length, unread.flat]);
    if (!height || (state === this.#drawn.state && this.grid.heatmaps === this.#drawn.heatmaps)) return;
    this.#drawn = { state, heatmaps: this.grid.heatmaps };
    Object.assign(this.#canvas, { width, height });
    const context = this.#canvas.getContext("2d");
    const strip = (width - 2 * EDGE) / this.grid.heatmaps.length;
    this.grid.heatmaps.forEach((heatmap, column) => {
      for (const [band, share] of heatmap ? this.#bandsOf(heatmap, height).entries() : []) {
        context.fillStyle = hue(share, 1);
        context.fillRect(EDGE + column * strip + 0.5, band * BAND, strip - 1, BAND);
      }
    });
    const scale = height / this.grid.text.length;
    context.fillStyle = UNREAD;
    for (const { start, end } of unread.within({ start: 0, end: Infinity })) context.fillRect(EDGE, start * scale, width - 2 * EDGE, (end - start) * scale);
    for (const [ranges, x, colour] of [[rationales, 0, getComputedStyle(this.node).color], [matches, width - EDGE + 1, "#c2399b"]]) {
      context.fillStyle = colour;
      for (const { start, end } of ranges) context.fillRect(x, start * scale, EDGE - 1, Math.max(2, (end - start) * scale));
    }
  }

  /** Each band's mean score, stretched so that the strongest band is at full colour. */
  #bandsOf(heatmap, height) {
    const count = Math.ceil(height / BAND);
    if (this.#bands.get(heatmap)?.length === count) return this.#bands.get(heatmap);
    const [sums, sizes] = [new Float64Array(count), new Float64Array(count)];
    const scale = count / this.grid.text.length;
    const { shares, units: { flat } } = heatmap;
    for (let index = 0; index < shares.length; index++) {
      for (let band = Math.floor(flat[2 * index] * scale); band < Math.min(flat[2 * index + 1] * scale, count); band++) {
        sums[band] += shares[index] || 0;
        sizes[band]++;
      }
    }
    const means = sums.map((sum, band) => sum / (sizes[band] || 1));
    const peak = Math.max(...means.map(Math.abs)) || 1;
    this.#bands.set(heatmap, means.map((mean) => mean / peak));
    return this.#bands.get(heatmap);
  }

  #moveWindow() {
    const { start, end } = this.grid.visibleRange();
    const percent = (offset) => `${(100 * offset) / this.grid.text.length}%`;
    Object.assign(this.#window.style, { top: percent(start), height: percent(end - start) });
  }
}
