// What each button and key does.

/**
 * @param {View} view
 * @param {string} action
 */
function act(view, action) {
  const { camera, choices, selected, replay, answer, model } = view;
  const toGraph = () => view.stage.focus({ preventScroll: true });
  /** @type {Record<string, () => unknown>} */
  const actions = {
    in: () => camera.zoom(1.3),
    out: () => camera.zoom(1 / 1.3),
    fit: () => {
      camera.touched = !camera.showsAll;
      camera.fit();
    },
    layout: () => {
      for (const card of model.cards) card.goHome();
      actions.fit();
    },
    theme: () => {
      switchTheme();
      camera.resurvey();
    },
    help: () => one(view.root, ".help", HTMLDialogElement).showModal(),
    search: () => view.search.input.select(),
    answer: () => {
      if (answer.hidden) return;
      // A narrow view has room for the step or for the answer.
      const isCovered = !answer.checkVisibility();
      if (isCovered) actions.close();
      answer.open = isCovered || !answer.open;
      if (answer.open) one(answer, ".answers", HTMLElement).focus();
      else toGraph();
    },
    support: () => {
      choices.showsSupport = !choices.showsSupport && !answer.hidden;
      view.refresh();
      const support = choices.showsSupport ? model.supportAt(view.call) : undefined;
      if (support === null) view.say("No answer had been given yet.");
      else if (view.shown.every(({ key }) => support?.has(key))) view.say("The answer rests on every step shown.");
    },
    close: () => {
      if (!selected) answer.open = false;
      choices.selected = null;
      view.refresh();
      toGraph();
    },
    collapse: () => {
      if (selected && !choices.collapsed.delete(selected.key)) choices.collapsed.add(selected.key);
      view.refresh();
    },
    revise: () => selected && copyRequest(view, selected),
    newest: () => view.select(view.news.at(-1) ?? ""),
    play: () => (replay.timer ? replay.pause() : replay.play()),
    back: () => replay.goTo(view.call - 1),
    forward: () => replay.goTo(view.call + 1),
    svg: () => download(view, "svg"),
    png: () => download(view, "png"),
  };
  if (action in actions) camera.glide(actions[action]);
  else walk(view, action);
}

/**
 * @param {View} view
 * @param {string} direction
 */
function walk(view, direction) {
  const { selected: from, shown } = view;
  if (!from) return view.select(shown.at(0)?.key ?? "");
  const { x, y } = from.area;
  const beside = shown.filter(({ area }) => area.y === y && (direction === "left" ? area.x < x : area.x > x));
  const candidates = { up: from.parents, down: from.children }[direction] ?? beside;
  view.select((nearest(candidates.filter((card) => shown.includes(card)), from.area) ?? from).key);
}

/**
 * Only a step's current version can be revised, so the request names that.
 * @param {View} view
 * @param {Card} card
 */
async function copyRequest(view, card) {
  const { id, current } = view.model.facts;
  const step = `step ${current[card.key] ?? card.id} of thoughtlog session ${id}`;
  const sentence = `Use revise_step to revise ${step}, then re-check what depends on it.`;
  try {
    await navigator.clipboard.writeText(sentence);
    view.say(`Copied: ${sentence}`);
  } catch {
    // Embedded browsers often withhold the clipboard, and still copy a selection.
    getSelection()?.selectAllChildren(view.say(sentence));
    if (document.execCommand("copy")) view.say(`Copied: ${sentence}`);
  }
}
