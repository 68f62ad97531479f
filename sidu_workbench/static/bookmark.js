// Keep the reader's place in each document, across pages and reloads of this tab.

const PAUSE_MS = 200;

export function keepPlace({ grid, data }, signal) {
  const key = `sidu place ${data.workspace} ${data.document}`;
  let saving;
  const save = () => {
    if (signal.aborted || !grid.node.isConnected) return;
    guarded(() => sessionStorage.setItem(key, grid.node.scrollTop ? grid.visibleRange().start : 0));
  };
  const place = Number(guarded(() => sessionStorage.getItem(key)));
  if (place) grid.scrollTo(place, 0);
  grid.node.addEventListener("scroll", () => (clearTimeout(saving), (saving = setTimeout(save, PAUSE_MS))), { passive: true, signal });
}

/** A browser may refuse storage, and the place is then not kept. */
function guarded(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
