// Turns clicks, drags and keys into actions.

/** @type {Record<string, string>} */
const KEYS = {
  "+": "in", "=": "in", "-": "out", f: "fit", l: "layout", t: "theme", s: "support", a: "answer",
  c: "collapse", r: "revise", p: "play", "?": "help", "/": "search", "[": "back", "]": "forward",
  Escape: "close", ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right",
};

/** @param {View} view */
function listen(view) {
  const { root, stage, camera } = view;
  root.addEventListener("click", (event) => clicked(view, event));
  root.addEventListener("toggle", () => offerEnlarging(view.panel), true);
  document.addEventListener("keydown", (event) => pressed(view, event), { signal: view.closing.signal });
  for (const type of /** @type {const} */ (["pointerover", "pointerleave"])) {
    root.addEventListener(type, (event) => {
      if (event.pointerType === "touch" || camera.pointers.size) return;
      view.hovered = { key: dataAround(event, "key"), group: dataAround(event, "group") };
      showHover(view);
    });
  }
  stage.addEventListener("pointerdown", (event) => {
    const key = dataAround(event, "key");
    if (!key || event.pointerType === "touch") return;
    camera.dragging = (dx, dy) => view.model.byKey.get(key)?.moveBy(dx, dy);
  });
  // Each has a key of its own, and Tab should lead from the graph to the step or the answer.
  for (const button of all(stage, ".zoom button", HTMLElement)) button.tabIndex = -1;
}

/**
 * @param {View} view
 * @param {MouseEvent} event
 */
function clicked(view, event) {
  const { target } = event;
  const [action, group, go, from] = ["do", "group", "go", "from"].map((name) => dataAround(event, name));
  if (!(target instanceof Element)) return;
  if (target.closest("dialog")) target.closest("dialog")?.close();
  else if (action === "enlarge") {
    const dialog = one(view.root, ".enlarged", HTMLDialogElement);
    dialog.replaceChildren(target.closest("figure")?.cloneNode(true) ?? "");
    dialog.showModal();
  } else if (action) act(view, action);
  else if (group) {
    if (!view.choices.hiddenGroups.delete(group)) view.choices.hiddenGroups.add(group);
    view.refresh();
  } else if (go) view.select(go);
  else if (view.camera.travelled < 4 && view.stage.contains(target)) {
    const link = view.model.facts.links[from ?? ""];
    // A ground with no page of its own is described in the panel of the step that rests on it.
    const key = from && !view.model.byKey.has(from) ? dataAround(event, "to") : (from ?? dataAround(event, "key"));
    if (link) location.hash = link;
    else if (key) view.select(key);
    else if (target === view.stage) act(view, "close");
  }
}

/**
 * @param {View} view
 * @param {KeyboardEvent} event
 */
function pressed(view, event) {
  const { target, key } = event;
  const isLoose = target === document.body && view.root === document.querySelector(".view");
  if (!(target instanceof Element && (isLoose || view.root.contains(target)))) return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (target === view.search.input) return view.search.pressed(event);
  if (target.closest("form, input:not([type=range]), textarea, select")) return;
  const isOnGraph = isLoose || target === view.stage;
  const text = view.root.querySelector("aside:not([hidden]) .detail, .answer[open] .answers");
  if (isOnGraph && key.startsWith("Page")) return text?.scrollBy(0, text.clientHeight * (key === "PageUp" ? -0.85 : 0.85));
  const action = KEYS[key.length === 1 ? key.toLowerCase() : key];
  if (!action || (key.startsWith("Arrow") && !isOnGraph)) return;
  event.preventDefault();
  act(view, action);
}
