// The document's text. Every offset is in code points, as on the server; JavaScript's UTF-16
// units appear only in `toUnits` and `toPoints`.

import { unpack } from "./api.js";

/** The first index in 0..count for which `reached` is true. */
export function bisect(count, reached) {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Disjoint ranges in reading order, from a flat list of starts and ends. */
export class Units {
  constructor(flat) {
    this.flat = flat;
    this.count = flat.length / 2;
  }

  at(index) {
    const within = Math.min(Math.max(index, 0), this.count - 1);
    return { start: this.flat[2 * within], end: this.flat[2 * within + 1] };
  }

  /** The unit that holds this offset, or else the next one. */
  from(offset) {
    return bisect(this.count, (index) => this.flat[2 * index + 1] > offset);
  }

  /** The units that overlap a range. */
  within({ start, end }) {
    const first = this.from(start);
    return Array.from({ length: Math.max(0, this.before(end) + 1 - first) }, (_, index) => this.at(first + index));
  }

  /** The last unit that starts before this offset. */
  before(offset) {
    return bisect(this.count, (index) => this.flat[2 * index] >= offset) - 1;
  }
}

export class DocumentText {
  #astral;

  constructor({ text, words, sentences, blocks }) {
    this.string = text;
    this.#astral = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((match) => match.index);
    this.length = text.length - this.#astral.length;
    this.word = new Units(unpack(Int32Array, words));
    this.sentence = new Units(unpack(Int32Array, sentences));
    this.blocks = new Units(blocks.flatMap((start, index) => [start, blocks[index + 1] ?? this.length]));
  }

  toUnits(offset) {
    return offset + bisect(this.#astral.length, (index) => this.#astral[index] - index >= offset);
  }

  toPoints(units) {
    return units - bisect(this.#astral.length, (index) => this.#astral[index] >= units);
  }

  slice({ start, end }) {
    return this.string.slice(this.toUnits(start), this.toUnits(end));
  }

  /** Widened to whole words, or else only trimmed of whitespace. Null if it holds no word. */
  fit({ start, end }, snap) {
    const [first, last] = [this.word.from(start), this.word.before(end)];
    if (start >= end || first > last) return null;
    const whole = { start: this.word.at(first).start, end: this.word.at(last).end };
    return snap ? whole : { start: Math.max(start, whole.start), end: Math.min(end, whole.end) };
  }

  /** The range with one edge moved by a word, or by a character. Null if nothing would be left. */
  moveEdge(range, edge, by, snap) {
    const outward = (edge === "start") === by < 0;
    const moved = this.fit({ ...range, [edge]: range[edge] + by }, false);
    if (!snap && moved?.[edge] !== range[edge]) return moved;
    const index = edge === "start" ? this.word.from(range.start) : this.word.before(range.end);
    const word = this.word.at(index + by);
    if (snap) return this.fit({ ...range, [edge]: word[edge] }, false);
    // Across a gap, to the nearest character of the next word.
    const nearest = edge === "start" ? word.end - 1 : word.start + 1;
    return outward && index + by >= 0 && index + by < this.word.count ? { ...range, [edge]: nearest } : moved;
  }

  search(query) {
    const words = query.normalize("NFC").trim().split(/\s+/);
    if (!words[0]) return [];
    const pattern = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("\\s+");
    return [...this.string.matchAll(new RegExp(pattern, "giu"))].map((match) => ({
      start: this.toPoints(match.index),
      end: this.toPoints(match.index + match[0].length),
    }));
  }
}
