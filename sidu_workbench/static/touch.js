// Mark a span by touch: hold a finger on its first word, and then move it to its last.

/** @import { DocumentText, TextRange } from "./text.js" */

/**
 * @typedef {object} Surface the text, or a PDF's pages
 * @property {HTMLElement} node
 * @property {(x: number, y: number, column: number) => number | null} offsetAt
 */

/**
 * @typedef {object} Viewer what this needs of it
 * @property {Surface} grid
 * @property {DocumentText} text
 * @property {(range: TextRange | null) => void} preview
 * @property {(range: TextRange | null) => void} record
 */

const HOLD_MS = 350;
const SWIPE_PIXELS = 10;
const SCROLL_MS = 30;
const SCROLL_MARGIN_PIXELS = 24;

/**
 * @param {Viewer} viewer
 * @param {Surface} grid
 */
export function watchTouch(viewer, grid = viewer.grid) {
  // Not passive, or the browser would scroll without asking once the finger moves.
  grid.node.addEventListener("touchstart", (event) => followFinger(viewer, grid, event), {
    passive: false,
  });
}

/**
 * A tap is left to become a click, and a swipe to scroll.
 * @param {Viewer} viewer
 * @param {Surface} grid
 * @param {TouchEvent} down
 */
function followFinger(viewer, grid, down) {
  const { text } = viewer;
  const { target } = down;
  const cell = target instanceof HTMLElement ? target.closest(".sidu-cell, .sidu-leaf") : null;
  if (down.touches.length > 1 || !(target instanceof HTMLElement && cell)) return;
  const column = Number(cell.getAttribute("data-column"));
  const first = down.touches[0];
  const following = new AbortController();
  let last = first;
  /** @type {TextRange | null} */
  let anchor = null;
  /** @type {TextRange | null} */
  let range = null;

  const extend = () => {
    const offset = grid.offsetAt(last.clientX, last.clientY, column);
    if (offset === null) return;
    const word = text.word.at(text.word.before(offset + 1));
    anchor ??= word;
    range = { start: Math.min(anchor.start, word.start), end: Math.max(anchor.end, word.end) };
    viewer.preview(range);
  };
  const holding = setTimeout(extend, HOLD_MS);
  const scrolling = setInterval(() => {
    const { top, bottom } = grid.node.getBoundingClientRect();
    const below = Math.max(last.clientY - bottom + SCROLL_MARGIN_PIXELS, 0);
    const above = Math.min(last.clientY - top - SCROLL_MARGIN_PIXELS, 0);
    if (!anchor || last === first || !(below + above)) return;
    grid.node.scrollTop += (below + above) / 2;
    extend();
  }, SCROLL_MS);
  const stop = () => {
    clearTimeout(holding);
    clearInterval(scrolling);
    following.abort();
    if (anchor) viewer.preview(null);
  };

  /** @param {TouchEvent} event */
  const move = (event) => {
    last = event.touches[0];
    const distance = Math.hypot(last.clientX - first.clientX, last.clientY - first.clientY);
    if (event.touches.length > 1 || (!anchor && distance > SWIPE_PIXELS)) return stop();
    if (!anchor) return;
    event.preventDefault();
    extend();
  };
  /** @param {TouchEvent} event */
  const lift = (event) => {
    stop();
    if (!anchor) return;
    event.preventDefault();
    viewer.record(range);
  };
  // On the touched element itself, which still gets them after a new heatmap has replaced it.
  const options = { signal: following.signal, passive: false };
  target.addEventListener("touchmove", move, options);
  target.addEventListener("touchend", lift, options);
  target.addEventListener("touchcancel", stop, options);
  for (const type of ["contextmenu", "selectstart"]) {
    addEventListener(type, (event) => event.preventDefault(), options);
  }
}
