import assert from "node:assert/strict";
import { test } from "node:test";
import { DocumentText } from "../../../sidu_workbench/static/text.js";

// Each emoji is one code point, and two of JavaScript's units.
const TEXT = "A 😀 fine film 😀😀 (a+b)\nends here";
const WORDS = [0, 1, 2, 3, 4, 8, 9, 13, 14, 16, 17, 22, 23, 27, 28, 32];

/** @param {number[]} offsets */
function packed(offsets) {
  return Buffer.from(Int32Array.from(offsets).buffer).toString("base64");
}

const text = new DocumentText({
  text: TEXT,
  words: packed(WORDS),
  sentences: packed([0, 22, 23, 32]),
  blocks: [0, 23],
});

test("offsets count code points, as on the server", () => {
  const points = [...TEXT];
  assert.equal(text.length, points.length);
  for (let offset = 0; offset <= points.length; offset++) {
    const units = points.slice(0, offset).join("").length;
    assert.equal(text.toUnits(offset), units);
    assert.equal(text.toPoints(units), offset);
  }
});

test("a selection widens to whole words, or only loses its outer spaces", () => {
  assert.deepEqual(text.fit({ start: 6, end: 10 }, true), { start: 4, end: 13 });
  assert.deepEqual(text.fit({ start: 3, end: 10 }, false), { start: 4, end: 10 });
  assert.equal(text.fit({ start: 8, end: 9 }, true), null);
});

test("an edge moves by a word, or by a character and across a gap", () => {
  const fine = { start: 4, end: 8 };
  assert.deepEqual(text.moveEdge(fine, "end", 1, true), { start: 4, end: 13 });
  assert.deepEqual(text.moveEdge(fine, "end", -1, false), { start: 4, end: 7 });
  assert.deepEqual(text.moveEdge(fine, "end", 1, false), { start: 4, end: 10 });
  assert.equal(text.moveEdge(fine, "end", -1, true), null);
});

test("a search ignores case and line breaks, and takes punctuation literally", () => {
  assert.deepEqual(text.search("(A+B) ends"), [{ start: 17, end: 27 }]);
  assert.deepEqual(text.search("f.ne"), []);
  assert.deepEqual(text.search("  "), []);
});

test("a range finds the sentences that it overlaps", () => {
  assert.deepEqual(text.sentence.within({ start: 22, end: 24 }), [{ start: 23, end: 32 }]);
  assert.equal(text.sentence.within({ start: 21, end: 24 }).length, 2);
});
