// Select text with the mouse. The browser's own selection would run across neighbouring panes
// and be lost when a heatmap arrives, so the drag is followed here, in offsets.

const DRAG_PIXELS = 4;
const SCROLL_MS = 30;
let doubleClicked = {};

export function watchPointer(viewer, grid = viewer.grid) {
  grid.node.addEventListener("mousedown", (down) => {
    const cell = down.target.closest(".sidu-cell, .sidu-leaf:has(img)");
    if (down.button !== 0 || !cell) return;
    down.preventDefault();
    grid.node.focus({ preventScroll: true });
    const column = cell.dataset.column && Number(cell.dataset.column);
    const anchor = grid.offsetAt(down.clientX, down.clientY, column);
    if (anchor !== null) followDrag(viewer, grid, down, column, anchor);
  });
}

function followDrag(viewer, grid, down, column, anchor) {
  const { text } = viewer;
  const dragging = new AbortController();
  let [last, moved, reach] = [down, false, anchor];
  const range = () => text.fit({ start: Math.min(anchor, reach), end: Math.max(anchor, reach) }, viewer.snap);
  const follow = (event) => {
    last = event;
    moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG_PIXELS;
    if (!moved) return;
    reach = grid.offsetAt(event.clientX, event.clientY, column) ?? reach;
    viewer.preview(range());
  };
  const scrolling = setInterval(() => {
    const { top, bottom } = grid.node.getBoundingClientRect();
    const beyond = Math.max(last.clientY - bottom, 0) + Math.min(last.clientY - top, 0);
    if (!beyond) return;
    grid.node.scrollTop += beyond / 2;
    follow(last);
  }, SCROLL_MS);
  const finish = (event) => {
    follow(event);
    clearInterval(scrolling);
    dragging.abort();
    viewer.preview(null);
    if (moved) viewer.record(range());
    else if (down.detail === 1) viewer.selectAt(anchor, column);
    else if (down.detail === 2) markWord(viewer, unitAt(text.word, anchor));
    else if (down.detail === 3) markSentence(viewer, unitAt(text.sentence, anchor));
  };
  addEventListener("mousemove", follow, { signal: dragging.signal });
  addEventListener("mouseup", finish, { signal: dragging.signal });
}

function markWord(viewer, word) {
  const { spans } = viewer.annotations;
  const [before, wasReselecting] = [spans.size, viewer.reselecting];
  viewer.record(word);
  doubleClicked = { made: spans.size > before, wasReselecting };
}

/** The double click on the way here may have made a word's span, which then grows. No other does. */
function markSentence(viewer, sentence) {
  const { annotations } = viewer;
  const { made, wasReselecting } = doubleClicked;
  doubleClicked = {};
  if (wasReselecting || (made && !annotations.twinOf(sentence, viewer.label))) {
    viewer.resizeSelected(sentence);
    if (made) annotations.joinWithCreation();
    return;
  }
  if (made) {
    annotations.undo();
    annotations.redoable.pop();
  }
  viewer.record(sentence);
}

/** A caret at a unit's very end still means that unit, unless the next one starts there. */
function unitAt(units, offset) {
  const next = units.at(units.from(offset));
  return next.start <= offset ? next : units.at(units.before(offset));
}
