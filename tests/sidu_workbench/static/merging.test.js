import assert from "node:assert/strict";
import { test } from "node:test";
import { mergeLabels, mergeSpan } from "../../../sidu_workbench/static/merging.js";

const BEFORE = { start: 5, end: 9, label: 1, note: "", deleted: false };

test("a resize keeps the note and the label that were saved meanwhile", () => {
  const theirs = { ...BEFORE, label: 2, note: "theirs" };
  assert.deepEqual(mergeSpan(BEFORE, { ...BEFORE, end: 14 }, theirs), { ...theirs, end: 14 });
});

test("a note keeps the extent that was saved meanwhile", () => {
  const theirs = { ...BEFORE, start: 0 };
  const merged = mergeSpan(BEFORE, { ...BEFORE, note: "mine" }, theirs);
  assert.deepEqual(merged, { ...theirs, note: "mine" });
});

test("two resizes are never mixed into an empty span", () => {
  const mine = { ...BEFORE, end: 6 };
  assert.deepEqual(mergeSpan(BEFORE, mine, { ...BEFORE, start: 8 }), mine);
});

test("labels that the edit did not touch stay, unless they exclude one that it added", () => {
  /** @type {(one: number, other: number) => boolean} */
  const areClasses = (one, other) => one <= 2 && other <= 2;
  assert.deepEqual(mergeLabels([3], [3, 4], [3, 5], areClasses), [3, 5, 4]);
  assert.deepEqual(mergeLabels([3], [], [3, 5], areClasses), [5]);
  assert.deepEqual(mergeLabels([], [1], [2, 5], areClasses), [5, 1]);
  assert.deepEqual(mergeLabels([], [4], [4, 5], areClasses), [5, 4]);
});
