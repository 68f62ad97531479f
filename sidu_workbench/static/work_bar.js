// Hand a document in: submit it or skip it or, for the gold, finish it.

import { button, element, redraw } from "./dom.js";

const MAX_REASON_LENGTH = 1000;

export class WorkBar {
  node = element(".sidu-work", { role: "group", "aria-label": "Hand in" });
  #asking = null; // "skip", "lacking" or "unsaved"

  constructor(viewer) {
    this.viewer = viewer;
  }

  /** Someone who roams the project, or works alone, has nothing to hand in. */
  get #isShown() {
    const { data, annotations } = this.viewer;
    return data.gold || !data.mayReview || ![null, "withdrawn"].includes(annotations.state);
  }

  get #lack() {
    const { isEmpty, undecidedGroups } = this.viewer.annotations;
    if (isEmpty) return "There is no label and no span.";
    return undecidedGroups.length ? `No label is chosen for ${undecidedGroups.join(", ")}.` : null;
  }

  submit() {
    const { annotations } = this.viewer;
    if (!this.#isShown || annotations.isLocked) return;
    if (this.#lack && this.#asking !== "lacking") this.#ask("lacking");
    else this.#handIn("submitted");
  }

  draw() {
    const { state, reason, isHandingIn } = this.viewer.annotations;
    this.node.hidden = !this.#isShown;
    if (this.#asking === "lacking" && !this.#lack) this.#asking = null;
    redraw(this.node, [state, reason, isHandingIn, this.#asking, this.#asking && this.#lack], () => this.#content());
  }

  #content() {
    const { annotations: { state, reason, isHandingIn }, data: { gold, mayReview } } = this.viewer;
    const say = (...words) => element("p", { role: "status" }, words);
    const cancel = button("Cancel", () => this.#ask(null));
    const reopen = (title) => button(title, () => this.#handIn("open"));
    const submit = (title) => button(title, () => this.submit(), { class: "primary", title: "Ctrl + Enter" });
    if (isHandingIn) return say("Sending…");
    if (state === "submitted") return [say(element("b", {}, gold ? "✓ Finished." : "✓ Submitted."), !mayReview && " A reviewer can reopen it."), mayReview && reopen("Reopen")];
    if (state === "skipped") return [say(element("b", {}, "Skipped: "), reason), reopen("Take it up again")];
    if (this.#asking === "unsaved") return [say("A change was not saved. Decide on it below the text first."), cancel];
    if (this.#asking === "lacking") return [say(this.#lack), submit(gold ? "Finish it anyway" : "Submit it anyway"), cancel];
    if (this.#asking === "skip") return this.#skipForm(cancel);
    return gold ? submit("Finish the gold") : [submit("Submit"), button("Skip…", () => this.#ask("skip"))];
  }

  #skipForm(cancel) {
    const reason = element("input", { required: true, pattern: ".*\\S.*", maxlength: MAX_REASON_LENGTH, placeholder: "Why?", "aria-label": "Why you skip it" });
    const onsubmit = (event) => (event.preventDefault(), this.#handIn("skipped", reason.value.toWellFormed()));
    return element("form", { onsubmit }, reason, element("button", {}, "Skip it"), cancel);
  }

  #ask(question) {
    this.#asking = question;
    this.draw();
    this.node.querySelector("input")?.focus();
  }

  async #handIn(state, reason = "") {
    const { viewer } = this;
    const { annotations } = viewer;
    await annotations.outbox.send(); // what is under way may yet be refused
    if (annotations.isHandingIn) return;
    if (state !== "open" && annotations.refused.some(({ operation }) => annotations.isOwn(operation))) return this.#ask("unsaved");
    this.#asking = null;
    if ((await annotations.handIn(state, reason)) && state !== "open" && viewer.node.isConnected) viewer.goOn();
  }
}
