// Where the text stands on one page of a PDF: from ranges to shapes, and from points to offsets.
// All positions are in the PDF's user space.

import { bisect } from "./text.js";

/** @import { TextRange } from "./text.js" */

/**
 * @typedef {object} Line as the server's `PrintedLine`
 * @property {number} turn an odd one runs along the y axis
 * @property {number} foot
 * @property {number} head
 * @property {number[]} offsets of its characters, without white space
 * @property {number[]} starts each character's first edge along the line
 * @property {number[]} ends
 */

/** @typedef {{line: Line, from: number, to: number}} Stretch a part of a line; `from` is lower */

const ACROSS_WEIGHT = 4; // the pointer is more likely beside the line it means than above it
const FARTHEST = 12; // in heights of a line

export class PrintedLines {
  #lines;
  #columns;

  /** @param {Line[]} lines in the order of the text */
  constructor(lines) {
    this.#lines = lines;
    const whole = lines.map((line) => stretchOf(line, 0, line.offsets.length));
    this.#columns = whole.map((own, index) => {
      const stacked = [whole[index - 1], whole[index + 1]].filter((x) => x && areStacked(own, x));
      const edges = [own, ...stacked].flatMap(({ from, to }) => [from, to]);
      return { own, from: Math.min(...edges), to: Math.max(...edges) };
    });
    /** From the first to the last of the page's characters. */
    this.range = {
      start: lines[0]?.offsets[0] ?? 0,
      end: (lines.at(-1)?.offsets.at(-1) ?? -1) + 1,
    };
  }

  /**
   * @param {TextRange} range
   * @returns {Stretch[]}
   */
  stretches({ start, end }) {
    const lines = this.#lines;
    const first = bisect(lines.length, (index) => (lines[index].offsets.at(-1) ?? 0) >= start);
    const stop = bisect(lines.length, (index) => lines[index].offsets[0] >= end);
    return lines.slice(first, stop).flatMap((line) => {
      const [from, to] = [start, end].map((edge) =>
        bisect(line.offsets.length, (index) => line.offsets[index] >= edge),
      );
      return from < to ? [stretchOf(line, from, to)] : [];
    });
  }

  /**
   * The caret position nearest to a point, or null far from all text. A short line counts as
   * being as wide as its neighbours, so that the space after a paragraph's end belongs to it.
   * @param {number} x
   * @param {number} y
   */
  offsetAt(x, y) {
    let [nearest, least] = [/** @type {Line | null} */ (null), Infinity];
    for (const { own, from, to } of this.#columns) {
      const { line } = own;
      const [along, across] = line.turn % 2 ? [y, x] : [x, y];
      const distance = ACROSS_WEIGHT * gap(across, line.foot, line.head) + gap(along, from, to);
      // Of lines that are equally near, as a table's cells may be, the one under the point wins.
      const rank =
        distance +
        (gap(along, own.from, own.to) + Math.abs(across - (line.foot + line.head) / 2)) / 100;
      if (distance < FARTHEST * heightOf(line) && rank < least) [nearest, least] = [line, rank];
    }
    return nearest && caretIn(nearest, nearest.turn % 2 ? y : x);
  }
}

/**
 * The rectangles of stretches, as SVG path data.
 * @param {Stretch[]} stretches
 */
export function areas(stretches) {
  return stretches.map(({ line, from, to }) => box(line, from, to, line.foot, line.head)).join("");
}

/**
 * Their feet, for underlining.
 * @param {Stretch[]} stretches
 */
export function feet(stretches) {
  return stretches
    .map(({ line, from, to }) => `M${point(line, from, line.foot)}L${point(line, to, line.foot)}`)
    .join("");
}

/**
 * Always wound the same way, or two that overlap would cancel out.
 * @param {Line} line
 * @param {number} from
 * @param {number} to
 * @param {number[]} sides
 */
function box(line, from, to, ...sides) {
  const [low, high] = [Math.min(...sides), Math.max(...sides)];
  const [left, right, bottom, top] = line.turn % 2 ? [low, high, from, to] : [from, to, low, high];
  return `M${left} ${bottom}H${right}V${top}H${left}Z`;
}

/**
 * @param {Line} line
 * @param {number} along
 * @param {number} across
 */
function point(line, along, across) {
  return line.turn % 2 ? `${across} ${along}` : `${along} ${across}`;
}

/**
 * @param {Line} line
 * @param {number} first
 * @param {number} stop
 * @returns {Stretch}
 */
function stretchOf(line, first, stop) {
  const edges = [...line.starts.slice(first, stop), ...line.ends.slice(first, stop)];
  return { line, from: Math.min(...edges), to: Math.max(...edges) };
}

/**
 * @param {Stretch} one
 * @param {Stretch} other
 */
function areStacked(one, other) {
  const apart = Math.abs(one.line.foot - other.line.foot);
  const overlap = Math.min(one.to, other.to) - Math.max(one.from, other.from);
  return one.line.turn === other.line.turn && overlap > 0 && apart < 3 * heightOf(one.line);
}

/**
 * @param {Line} line
 * @param {number} along
 */
function caretIn({ offsets, starts, ends }, along) {
  const carets = offsets.flatMap((offset, index) => [
    { offset, away: Math.abs(starts[index] - along) },
    { offset: offset + 1, away: Math.abs(ends[index] - along) },
  ]);
  return carets.reduce((best, caret) => (caret.away < best.away ? caret : best)).offset;
}

/** @param {Line} line */
function heightOf({ foot, head }) {
  return Math.abs(head - foot);
}

/**
 * How far a value lies outside two bounds, which may come in either order.
 * @param {number} value
 * @param {number[]} bounds
 */
function gap(value, ...bounds) {
  return Math.max(Math.min(...bounds) - value, value - Math.max(...bounds), 0);
}
