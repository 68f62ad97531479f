// Which of the shown words a passage covers, as the indices of its first and its last.

/** @import { TextRange } from "./text.js" */

/** @typedef {TextRange & {text: string, opensLine: boolean, opensSentence: boolean}} Word */
/** @typedef {{first: number, last: number}} Extent */

/**
 * @param {Word[]} words
 * @param {TextRange} range
 * @returns {Extent}
 */
export function extentOf(words, { start, end }) {
  return {
    first: words.findIndex((word) => word.end > start),
    last: words.findLastIndex((word) => word.start < end),
  };
}

/**
 * Moves an edge to the next boundary between sentences, unless nothing would be left.
 * @param {Word[]} words
 * @param {Extent} extent
 * @param {keyof Extent} edge
 * @param {1 | -1} direction
 * @returns {Extent}
 */
export function moved(words, extent, edge, direction) {
  /** @param {number} index */
  const isBoundary = (index) =>
    edge === "first"
      ? index === 0 || words[index].opensSentence
      : index === words.length - 1 || words[index + 1].opensSentence;
  for (let index = extent[edge] + direction; words[index]; index += direction) {
    const next = { ...extent, [edge]: index };
    if (next.first > next.last) break;
    if (isBoundary(index)) return next;
  }
  return extent;
}
