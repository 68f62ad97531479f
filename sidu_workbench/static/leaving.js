// Keep keys and clicks away from a document from the moment that another one is asked for.

import { button, element } from "./dom.js";

const GO_BUTTONS = '[class*="st-key-go-"] button:enabled'; // those of `go_button`

export class Leaving {
  /** @type {number | null} how many moves the page had answered when this one was asked for */
  #movesBefore = null;
  #moves = 0;
  #viewer;

  /**
   * @param {HTMLElement} viewer
   * @param {AbortSignal} signal
   */
  constructor(viewer, signal) {
    this.#viewer = viewer;
    // A request is lost if the connection is, so after a while this offers a way back.
    this.node = element(
      ".sidu-leaving",
      { role: "status" },
      "Waiting for the next document… ",
      button("Stay here", () => this.end()),
    );
    addEventListener("click", (event) => leadsAway(event) && this.begin(), {
      signal,
      capture: true,
    });
  }

  get isUnderWay() {
    return this.#movesBefore !== null;
  }

  begin() {
    this.#movesBefore = this.#moves;
    this.#viewer.toggleAttribute("data-leaving", true);
  }

  end() {
    this.#movesBefore = null;
    this.#viewer.toggleAttribute("data-leaving", false);
  }

  /**
   * A move that was answered with this same document led nowhere, as after the last one.
   * @param {number} moves how many the page has answered
   */
  follow(moves) {
    this.#moves = moves;
    if (this.isUnderWay && moves !== this.#movesBefore) this.end();
  }
}

/** @param {MouseEvent} event */
function leadsAway({ target }) {
  return target instanceof Element && target.closest(GO_BUTTONS) !== null;
}
