import assert from "node:assert/strict";
import { test } from "node:test";
import { areas, PrintedLines } from "../../../sidu_workbench/static/printed_lines.js";

/**
 * A line whose characters are ten points wide and high.
 * @param {number} first its first offset
 * @param {number} count
 * @param {number} start where it begins, along the line
 * @param {number} foot
 */
function line(first, count, start, foot, turn = 0) {
  const step = turn < 2 ? 10 : -10;
  const offsets = Array.from({ length: count }, (_, index) => first + index);
  const starts = offsets.map((_, index) => start + step * index);
  return { turn, foot, head: foot + 10, offsets, starts, ends: starts.map((x) => x + step) };
}

// A column of a long and a short line, and another column to its right.
const page = new PrintedLines([line(0, 20, 0, 700), line(21, 3, 0, 688), line(25, 20, 220, 700)]);

test("a range has a rectangle on each of its lines, and none between columns", () => {
  assert.equal(
    areas(page.stretches({ start: 18, end: 27 })),
    "M180 700H200V710H180ZM0 688H30V698H0ZM220 700H240V710H220Z",
  );
});

test("a range of white space, or on another page, has none", () => {
  assert.deepEqual(page.stretches({ start: 20, end: 21 }), []);
  assert.deepEqual(page.stretches({ start: 45, end: 90 }), []);
});

test("a point gives the nearest edge of a character", () => {
  assert.equal(page.offsetAt(34, 705), 3);
  assert.equal(page.offsetAt(36, 705), 4);
  assert.equal(page.offsetAt(221, 705), 25);
});

test("the space after a paragraph's last line belongs to that line", () => {
  assert.equal(page.offsetAt(195, 693), 24);
});

test("a point far from all text gives nothing", () => {
  assert.equal(page.offsetAt(100, 100), null);
  assert.equal(new PrintedLines([]).offsetAt(0, 0), null);
});

test("a line may run down the page", () => {
  const turned = new PrintedLines([line(0, 5, 500, 100, 3)]);
  assert.equal(turned.offsetAt(105, 479), 2);
  assert.equal(areas(turned.stretches({ start: 1, end: 3 })), "M100 470H110V490H100Z");
});
