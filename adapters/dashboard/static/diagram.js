// Makes a diagram of tasks or memory pan and zoom, and its nodes lead to their own pages.

/** @type {WeakSet<Element>} */
const watchedBoards = new WeakSet();

/** @param {HTMLElement} board */
function watchBoard(board) {
  watchedBoards.add(board);
  let [drawn, camera] = [board.innerHTML, watchStage(board, null)];
  board.addEventListener("renewed", (event) => {
    /** @type {HTMLElement} */
    const fresh = event instanceof CustomEvent && event.detail;
    if (fresh.innerHTML === drawn) return;
    drawn = fresh.innerHTML;
    board.style.cssText = fresh.style.cssText;
    board.replaceChildren(...fresh.childNodes);
    camera = watchStage(board, camera.touched ? camera.at : null);
  });
}

/**
 * @param {HTMLElement} board
 * @param {Viewpoint | null} viewpoint
 */
function watchStage(board, viewpoint) {
  const stage = one(board, ".stage", HTMLElement);
  const camera = new Camera(stage, () => []);
  camera.wheelPans = false;
  camera.touched = viewpoint !== null;
  if (viewpoint) camera.moveTo(viewpoint);
  else camera.fit();
  /** @type {[link: string, stale: boolean][]} */
  const stops = JSON.parse(stage.dataset.stops ?? "[]");
  const nodes = all(stage, ".node", Element);
  nodes.forEach((node, n) => node.classList.toggle("stale", stops[n][1]));
  stage.addEventListener("click", (event) => {
    const action = dataAround(event, "do");
    if (action === "fit") camera.fit();
    else if (action) camera.zoom(action === "in" ? 1.3 : 1 / 1.3);
    const index = nodes.findIndex((node) => event.composedPath().includes(node));
    if (index >= 0 && camera.travelled < 4) location.hash = stops[index][0];
  });
  return camera;
}

one(document, "main", HTMLElement).addEventListener("placed", () => {
  for (const board of all(document, ".board", HTMLElement)) if (!watchedBoards.has(board)) watchBoard(board);
});
