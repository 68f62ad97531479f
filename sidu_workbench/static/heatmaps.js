// The panes' heatmaps: finished ones, and previews of those that are still being computed.

import { call, unpack } from "./api.js";
import { outboxOf } from "./outbox.js";
import { Units } from "./text.js";

export class Heatmaps {
  #entries = new Map(); // by job and unit

  constructor(viewer) {
    this.viewer = viewer;
  }

  /** The best that has arrived, or null. */
  of(key) {
    return this.#entries.get(this.#name(key))?.ready ?? null;
  }

  keepOnly(keys) {
    const wanted = new Set(keys.map((key) => this.#name(key)));
    for (const name of this.#entries.keys()) if (!wanted.has(name)) this.#entries.delete(name);
  }

  /** Ask for the finished ones beside the text. Failures are met again when the panes ask. */
  prefetch() {
    for (const pane of this.viewer.data.comparison?.panes ?? []) {
      if (pane.method && pane.state === "done") this.load(pane.key, pane).catch(() => {});
    }
  }

  /** Fetch what the job has to show now. A preview stays until something newer has arrived. */
  async load(key, { state, preview }) {
    const name = this.#name(key);
    if (state !== "done" && state !== "running") return void this.#entries.delete(name);
    const version = state === "done" ? Infinity : preview;
    const entry = this.#entries.get(name) ?? { version: 0 };
    this.#entries.set(name, entry);
    if (version > entry.version) {
      entry.version = version;
      entry.loading = this.#fetch(key, state !== "done").then(
        (heatmap) => heatmap && entry.version === version && (entry.ready = heatmap),
        (error) => {
          Object.assign(entry, { version: 0, loading: null });
          throw error;
        });
    }
    await entry.loading;
  }

  #name(key) {
    return `${key} ${this.viewer.data.comparison.measuring.unit}`;
  }

  async #fetch(key, preview) {
    const { data } = this.viewer;
    const { unit } = data.comparison.measuring;
    // Drafts go first: once the heatmap is sent, spans count as made after seeing it.
    await outboxOf(data).send();
    const heatmap = await call(data.token, "heatmap", { document: data.document, key, unit, preview });
    if (!heatmap) return null;
    await this.viewer.textArrived;
    const units = heatmap.ranges ? new Units(unpack(Int32Array, heatmap.ranges)) : this.viewer.text[unit];
    return { ...heatmap, ranges: null, units, preview, shares: unpack(Float32Array, heatmap.shares) };
  }
}
