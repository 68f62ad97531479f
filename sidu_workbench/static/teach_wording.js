// Say how a label is doing, and what to do next.

/**
 * @typedef {object} LabelStatus
 * @property {number} id
 * @property {string} name
 * @property {string} description
 * @property {number} answers
 * @property {number} yes
 * @property {string} stage
 * @property {boolean} isMeasured
 */

/**
 * @typedef {object} Progress
 * @property {number} guesses
 * @property {number} rightGuesses
 * @property {number | null} changedTexts
 * @property {number | null} foundTexts
 * @property {number} hints
 */

const FEWEST_GUESSES = 5;

/** @type {Record<string, [string, string]>} a word for the list of labels, and advice */
const STAGES = {
  beginning: ["", "Keep going. Most labels need 20 to 40 answers."],
  "without examples": [
    "needs examples",
    "It has too few examples to learn from. Search for one below, or reword the description. " +
      "If your documents have none, stop here: “nothing found” is then the right answer.",
  ],
  improving: ["improving", "It is still improving, so more answers will help."],
  settled: ["settled", "It has settled. You can stop here and go on to another label."],
};

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {LabelStatus} label */
export function summary({ answers, yes, stage }) {
  if (!answers) return "no answers yet";
  return [counted(answers, "answer"), `${yes} yes`, STAGES[stage]?.[0]].filter(Boolean).join(" · ");
}

/**
 * The advice first, and then the figures behind it.
 * @param {LabelStatus} label
 * @param {Progress} progress
 */
export function howItIsDoing(label, { guesses, rightGuesses, changedTexts, foundTexts, hints }) {
  return [
    STAGES[label.stage]?.[1] ?? "",
    changedTexts !== null &&
      foundTexts !== null &&
      `The last ten answers changed its finding in ${changedTexts} of the ` +
        `${counted(foundTexts, "document")} that have one.`,
    guesses >= FEWEST_GUESSES &&
      `Before learning from them, it guessed ${rightGuesses} of the last ${guesses} answers ` +
        "right. It asks hard questions on purpose.",
    !label.isMeasured && "Until it is checked, the Brief calls its findings possible matches.",
    hints > 0 &&
      label.answers < 20 &&
      `It also uses ${counted(hints, "model-labelled hint")}, which are not counted as answers.`,
  ].filter((line) => typeof line === "string");
}
