import assert from "node:assert/strict";
import { test } from "node:test";
import { searchLabels } from "../../../sidu_workbench/static/label_search.js";

const LABELS = [
  ["Notice Period To Terminate Renewal", ""],
  ["Renewal Term", ""],
  ["Term", ""],
  ["Kündigung", "When may a party terminate?"],
  ["Determination", ""],
  ["C++", ""],
].map(([name, description], id) => ({ id, name, description, group: null }));

/**
 * @param {string} query
 * @param {number[]} recent
 */
function found(query, recent = []) {
  return searchLabels(LABELS, query, recent).map(({ id }) => id);
}

test("without a query, the recent labels come first and the rest keep their order", () => {
  assert.deepEqual(found(" ", [4, 1]), [4, 1, 0, 2, 3, 5]);
});

test("the whole name beats a word's start, that a word's middle, and that a description", () => {
  assert.deepEqual(found("term"), [2, 0, 1, 4, 3]);
});

test("being recent decides only between labels that fit equally well", () => {
  assert.deepEqual(found("term", [3, 1]), [2, 1, 0, 4, 3]);
});

test("words may be cut short and come in any order, without case or accents", () => {
  assert.deepEqual(found("ren NOT"), [0]);
  assert.deepEqual(found("kund"), [3]);
});

test("punctuation is searched for as it is", () => {
  assert.deepEqual(found("++"), [5]);
  assert.deepEqual(found("zebra"), []);
});
