import assert from "node:assert/strict";
import { test } from "node:test";
import { extentOf, moved } from "../../../sidu_workbench/static/teach_extent.js";
import { howItIsDoing, summary } from "../../../sidu_workbench/static/teach_wording.js";

// Three sentences of two, three and one words.
const WORDS = [true, false, true, false, false, true].map((opensSentence, index) => ({
  start: 4 * index,
  end: 4 * index + 3,
  text: "abc",
  opensLine: false,
  opensSentence,
}));
const MIDDLE = { first: 2, last: 4 };
const LABEL = { id: 1, name: "A", description: "", answers: 24, yes: 9, isMeasured: true };
const PROGRESS = { guesses: 20, rightGuesses: 15, changedTexts: 1, foundTexts: 12, hints: 30 };

test("a range covers the words that it touches", () => {
  assert.deepEqual(extentOf(WORDS, { start: 8, end: 19 }), MIDDLE);
  assert.deepEqual(extentOf(WORDS, { start: 10, end: 17 }), MIDDLE);
});

test("an edge moves by a sentence", () => {
  assert.deepEqual(moved(WORDS, MIDDLE, "first", -1), { first: 0, last: 4 });
  assert.deepEqual(moved(WORDS, MIDDLE, "last", 1), { first: 2, last: 5 });
  assert.deepEqual(moved(WORDS, { first: 3, last: 3 }, "last", 1), { first: 3, last: 4 });
});

test("an edge stops at the end of the context, and before nothing is left", () => {
  assert.deepEqual(moved(WORDS, MIDDLE, "first", 1), MIDDLE);
  assert.deepEqual(moved(WORDS, MIDDLE, "last", -1), MIDDLE);
  assert.deepEqual(moved(WORDS, { first: 0, last: 5 }, "last", 1), { first: 0, last: 5 });
});

test("a settled label says so, with its figures and without its faded hints", () => {
  const settled = { ...LABEL, stage: "settled" };
  const [advice, changes, guesses, ...others] = howItIsDoing(settled, PROGRESS);
  assert.equal(summary(settled), "24 answers · 9 yes · settled");
  assert.match(advice, /You can stop/);
  assert.match(changes, /1 of the 12 documents/);
  assert.match(guesses, /15 of the last 20/);
  assert.deepEqual(others, []);
});

test("no accuracy is shown from a few guesses", () => {
  const early = { ...LABEL, answers: 4, stage: "beginning", isMeasured: false };
  const told = howItIsDoing(early, { ...PROGRESS, guesses: 4, changedTexts: null }).join(" ");
  assert.doesNotMatch(told, /guessed/);
  assert.match(told, /30 model-labelled hints/);
});
