// The labels that one person chose last in one project. They outlast a reload.

const KEPT = 5;

export class RecentLabels {
  /** @type {number[]} the latest first */
  ids = [];
  #key;

  /** @param {{workspace: string, project: number, me: string}} whose */
  constructor({ workspace, project, me }) {
    this.#key = `sidu-labels:${JSON.stringify([workspace, project, me])}`;
    try {
      this.ids = JSON.parse(localStorage.getItem(this.#key) ?? "[]");
    } catch {
      // Storage is blocked, so they last only as long as this document is open.
    }
  }

  /** @param {number} id */
  add(id) {
    this.ids = [id, ...this.ids.filter((other) => other !== id)].slice(0, KEPT);
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.ids));
    } catch {
      // As above.
    }
  }
}
