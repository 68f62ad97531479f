// Search all passages, and answer on the results.

import { button, element, fill } from "./dom.js";
import { PassageView } from "./teach_passage.js";
import { counted } from "./teach_wording.js";

/** @import { Passage } from "./teach_passage.js" */
/** @import { TextRange } from "./text.js" */

/** @typedef {{isReady: boolean, passages: Passage[], total: number | null, nextOffset: number | null, unread: number}} Found */
/** @typedef {{by: string, query?: string, like?: TextRange & {document: number}}} Query */

/**
 * @typedef {object} Host
 * @property {{model: string, me: string}} data
 * @property {<Answer>(name: string, body: object) => Promise<Answer>} call
 * @property {(passage: Passage, range: TextRange, valid: boolean | null) => void} answerHit
 */

const AGAIN_MS = 500;

export class Search {
  input = /** @type {HTMLInputElement} */ (
    element("input", {
      type: "search",
      maxlength: 1000,
      placeholder: "Search all passages",
      "aria-label": "Search all passages",
    })
  );
  #about = element("p.sidu-fine", { role: "status" });
  #hits = element("ol");
  #more = element("");
  #asked = 0;
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    /** @param {string} by */
    const typed = (by) => this.input.value.trim() && this.run({ by, query: this.input.value });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      typed("words");
    };
    this.node = element(
      "section.sidu-teach-search",
      { "aria-label": "Search" },
      element(
        "form",
        { onsubmit },
        this.input,
        element("button", { title: "Every word must occur, also within a longer one" }, "By words"),
        button("By meaning", () => typed("meaning")),
        button("Answers so far", () => this.run({ by: "answers" })),
      ),
      this.#about,
      this.#hits,
      this.#more,
    );
  }

  clear() {
    this.#asked++;
    for (const node of [this.#about, this.#hits, this.#more]) fill(node);
  }

  /** @param {Passage} passage */
  like({ document, start, end }) {
    this.run({ by: "likeness", like: { document, start, end } });
    this.node.scrollIntoView({ block: "start", behavior: "smooth" });
  }

  /**
   * @param {Query} query
   * @param {number} offset
   */
  async run(query, offset = 0) {
    if (!offset) this.clear();
    const asked = ++this.#asked;
    fill(this.#more);
    this.#about.textContent = "Searching…";
    try {
      /** @type {Found} */
      const found = await this.#host.call("teach_search", { ...query, offset });
      if (asked !== this.#asked) return;
      if (!found.isReady) {
        setTimeout(() => asked === this.#asked && this.run(query, offset), AGAIN_MS);
        return;
      }
      const { passages, total, nextOffset } = found;
      const noun = query.by === "answers" ? "answer" : "passage";
      this.#about.textContent =
        total === null ? "The most alike come first." : `${counted(total, noun)}.`;
      if (found.unread) this.#about.append(` Not read yet: ${counted(found.unread, "document")}.`);
      this.#hits.append(...passages.map((passage) => this.#hit(passage)));
      fill(this.#more, nextOffset !== null && button("More", () => this.run(query, nextOffset)));
    } catch (error) {
      if (asked === this.#asked) this.#about.textContent = `The search failed: ${reason(error)}.`;
    }
  }

  /** @param {Passage} passage */
  #hit(passage) {
    const view = new PassageView(passage, { model: this.#host.data.model, isShort: true });
    const controls = element(".sidu-teach-controls");
    let { isValid, by } = passage;
    /** @type {TextRange} */
    let answered = passage;
    /** @param {boolean} valid */
    const press = (valid) => {
      const { range } = view;
      const isMine = by === this.#host.data.me;
      const hasMoved = range.start !== answered.start || range.end !== answered.end;
      const takesBack = isMine && isValid === valid && !hasMoved;
      if (isMine && hasMoved) this.#host.answerHit(passage, answered, null);
      this.#host.answerHit({ ...passage, isValid }, range, takesBack ? null : valid);
      [isValid, by, answered] = takesBack ? [null, "", range] : [valid, this.#host.data.me, range];
      draw();
      /** @type {HTMLElement} */ (controls.children[valid ? 0 : 1]).focus();
    };
    const draw = () => {
      const verdict = by ? `${isValid ? "confirmed" : "rejected"} by ${by}` : "marked as evidence";
      fill(
        controls,
        button("Yes", () => press(true), { "aria-pressed": String(isValid === true) }),
        button("No", () => press(false), { "aria-pressed": String(isValid === false) }),
        button("More like this", () => this.like(passage)),
        isValid !== null && element("span", {}, verdict),
      );
    };
    draw();
    return element("li", {}, view.node, controls);
  }
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}
