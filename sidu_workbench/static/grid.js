// One scroller whose rows are blocks of text and whose columns are panes, so panes always align.
// Only rows near the viewport hold text. A cell holds the text and nothing else.

import { element } from "./dom.js";
import { bisect } from "./text.js";

const FILL_MARGIN = "400px 0px";
const CHARACTER_WIDTH = 7.4;
const LINE_HEIGHT = 27;

/** Orange for, blue against: told apart under every common colour blindness. */
export function hue(share, strongest) {
  return `rgb(${share > 0 ? "240 138 24" : "56 132 222"} / ${(Math.abs(share) * strongest).toFixed(3)})`;
}

/** Behind text. It is fainter in the dark, or light text would be hard to read on it. */
export function heatColour(share) {
  return `light-dark(${hue(share, 0.72)}, ${hue(share, 0.52)})`;
}

// Thousands of words that share a few classes are styled far quicker than with a colour each.
const HEAT_LEVELS = 48;
const NOTICEABLE_LEVEL = 3; // from here, what speaks against is hatched too, so that nothing rests on the hue
const heatRules = Array.from({ length: 2 * HEAT_LEVELS + 1 }, (_, index) => index - HEAT_LEVELS)
  .map((level) => `.sidu-heat${level} { background-color: ${heatColour(level / HEAT_LEVELS)}; ${level <= -NOTICEABLE_LEVEL ? "background-image: var(--sidu-hatching);" : ""} }`);
document.head.append(element("style", {}, heatRules.join("\n")));

/** Fires "filled" when the rows that hold text have changed. */
export class Grid extends EventTarget {
  /** Per column: {units, shares}, or null for plain text. */
  heatmaps = [null];
  filled = new Set();
  #rows = [];

  constructor(text, signal) {
    super();
    this.text = text;
    this.node = element(".sidu-scroller", { tabindex: 0, role: "region", "aria-label": "Document text" });
    const observer = new IntersectionObserver((entries) => this.#follow(entries), {
      root: this.node,
      rootMargin: FILL_MARGIN,
    });
    for (let index = 0; index < text.blocks.count; index++) {
      const row = Object.assign(element(".sidu-row"), { block: text.blocks.at(index) });
      row.style.setProperty("--characters", row.block.end - row.block.start);
      this.#rows.push(row);
      this.node.append(row);
      observer.observe(row);
    }
    const resizing = new ResizeObserver(() => this.#estimateHeights());
    resizing.observe(this.node);
    signal.addEventListener("abort", () => [observer, resizing].forEach((each) => each.disconnect()));
  }

  show(heatmaps) {
    const same = (heatmap, index) => heatmap === this.heatmaps[index];
    const sameColumns = heatmaps.length === this.heatmaps.length;
    if (sameColumns && heatmaps.every(same)) return;
    const top = this.filled.size ? this.visibleRange().start : 0; // asking lays out every row
    const changed = [...heatmaps.keys()].filter((column) => !same(heatmaps[column], column));
    this.heatmaps = heatmaps;
    if (sameColumns) {
      for (const row of this.filled) for (const column of changed) row.children[column].replaceWith(this.#cell(row.block, heatmaps[column], column));
    } else {
      this.filled.forEach((row) => this.#fill(row));
      for (const row of this.#rows) row.style.removeProperty("height");
      this.#estimateHeights();
      this.scrollTo(top, 0);
    }
    this.dispatchEvent(new Event("filled"));
  }

  visibleRange() {
    const { top, bottom } = this.node.getBoundingClientRect();
    return { start: this.#offsetNear(top), end: this.#offsetNear(bottom) };
  }

  /** From the first to the last row that holds text. */
  filledRange() {
    const blocks = [...this.filled].map((row) => row.block);
    return { start: Math.min(...blocks.map((block) => block.start)), end: Math.max(...blocks.map((block) => block.end)) };
  }

  /** Bring an offset to this share of the viewport's height. */
  scrollTo(offset, place = 0.35) {
    const index = Math.min(this.text.blocks.from(offset), this.#rows.length - 1);
    for (const row of this.#rows.slice(Math.max(0, index - 4), index + 5)) {
      if (!this.filled.has(row)) this.#fill(row);
    }
    const box = this.node.getBoundingClientRect();
    this.node.scrollTop += offset ? this.#boxOf(offset).top - box.top - place * box.height : -this.node.scrollTop;
    this.dispatchEvent(new Event("filled"));
  }

  isInView(offset) {
    const [own, box] = [this.#boxOf(offset), this.node.getBoundingClientRect()];
    return own !== null && own.top >= box.top && own.bottom <= box.bottom;
  }

  reveal(offset) {
    if (!this.isInView(offset)) this.scrollTo(offset);
  }

  /** The caret position nearest to a point, within one column. */
  offsetAt(x, y, column) {
    const box = this.node.getBoundingClientRect();
    const within = (value, low, high) => Math.min(Math.max(value, low), high);
    const inView = within(y, Math.max(box.top, 0) + 2, Math.min(box.bottom, innerHeight) - 2);
    const row = this.#rowAt(inView);
    const cell = row.children[column];
    if (!cell) return row.block.start;
    const area = cell.getBoundingClientRect();
    const caret = caretAt(within(x, area.left + 1, area.right - 2), within(inView, area.top + 1, area.bottom - 1));
    const piece = cell.pieces.find(({ node }) => node === caret?.node);
    return piece ? this.text.toPoints(piece.units + caret.offset) : null;
  }

  /** DOM ranges that cover a range of text, in its column or else in all, in the rows that are filled. */
  *domRanges({ start, end, column }) {
    for (const row of this.filled) {
      if (row.block.start >= end || row.block.end <= start) continue;
      const [from, to] = [Math.max(start, row.block.start), Math.min(end, row.block.end)];
      for (const cell of column === undefined ? row.children : [row.children[column]].filter(Boolean)) {
        const [startContainer, startOffset] = this.#point(cell, from);
        const [endContainer, endOffset] = this.#point(cell, to);
        yield new StaticRange({ startContainer, startOffset, endContainer, endOffset });
      }
    }
  }

  #point(cell, offset) {
    const units = this.text.toUnits(offset);
    const piece = cell.pieces[bisect(cell.pieces.length, (index) => cell.pieces[index].units > units) - 1];
    return [piece.node, units - piece.units];
  }

  #boxOf(offset) {
    const start = Math.min(offset, this.text.length - 1);
    const [found] = this.domRanges({ start, end: start + 1 });
    if (!found) return null;
    const range = new Range();
    range.setStart(found.startContainer, found.startOffset);
    range.setEnd(found.endContainer, found.endOffset);
    return range.getBoundingClientRect();
  }

  #rowAt(y) {
    const index = bisect(this.#rows.length, (each) => this.#rows[each].getBoundingClientRect().bottom > y);
    return this.#rows[Math.min(index, this.#rows.length - 1)];
  }

  #offsetNear(y) {
    const row = this.#rowAt(y);
    const { top, height } = row.getBoundingClientRect();
    const share = Math.min(Math.max((y - top) / (height || 1), 0), 1);
    return Math.round(row.block.start + share * (row.block.end - row.block.start));
  }

  #estimateHeights() {
    const perLine = Math.max(10, (this.node.clientWidth / this.heatmaps.length - 30) / CHARACTER_WIDTH);
    this.node.style.setProperty("--height-per-character", `${LINE_HEIGHT / perLine}px`);
  }

  #follow(entries) {
    const leaving = entries.filter((entry) => !entry.isIntersecting && this.filled.has(entry.target));
    for (const [row, height] of leaving.map(({ target }) => [target, target.getBoundingClientRect().height])) {
      if (height) row.style.height = `${height}px`;
      row.replaceChildren();
      this.filled.delete(row);
    }
    // Of several entries for one row, the last is current.
    for (const [row, isNear] of new Map(entries.map((entry) => [entry.target, entry.isIntersecting]))) {
      if (isNear && !this.filled.has(row)) this.#fill(row);
    }
    this.dispatchEvent(new Event("filled"));
  }

  #fill(row) {
    row.style.removeProperty("height");
    row.replaceChildren(...this.heatmaps.map((heatmap, column) => this.#cell(row.block, heatmap, column)));
    this.filled.add(row);
  }

  #cell(block, heatmap, column) {
    // Screen readers get the text once.
    const cell = element(".sidu-cell", { "data-column": column, "aria-hidden": column > 0 && "true", dir: "auto" });
    cell.pieces = [];
    let reached = block.start;
    const append = (parent, end) => {
      if (end <= reached) return;
      const node = new Text(this.text.slice({ start: reached, end }));
      cell.pieces.push({ node, units: this.text.toUnits(reached) });
      parent.append(node);
      reached = end;
    };
    const [first, last] = heatmap ? [heatmap.units.from(block.start), heatmap.units.before(block.end)] : [0, -1];
    for (let index = first; index <= last; index++) {
      const [{ start, end }, share] = [heatmap.units.at(index), heatmap.shares[index]];
      append(cell, start);
      const unit = cell.appendChild(document.createElement("span"));
      unit.offset = reached;
      unit.className = Number.isNaN(share) ? "unread" : `sidu-heat${Math.round(share * HEAT_LEVELS)}`;
      append(unit, Math.min(end, block.end));
    }
    append(cell, block.end);
    return cell;
  }
}

function caretAt(x, y) {
  if (document.caretPositionFromPoint) {
    const position = document.caretPositionFromPoint(x, y);
    return position && { node: position.offsetNode, offset: position.offset };
  }
  const range = document.caretRangeFromPoint(x, y);
  return range && { node: range.startContainer, offset: range.startOffset };
}
