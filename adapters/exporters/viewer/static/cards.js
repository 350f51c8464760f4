// Shows, hides, fades and lights the cards and their edges.

/** @param {View} view */
function showCards(view) {
  const { choices, model, states, call, selected, search } = view;
  const [shown, hits] = [new Set(view.shown), new Set(search.hits)];
  const support = choices.showsSupport ? model.supportAt(call) : null;
  const isFaint = (/** @type {Card} */ card) =>
    (search.isNarrowing && !hits.has(card)) || (support !== null && !support.has(card.key));
  const fresh = new Set(choices.call === null ? view.news : model.facts.calls[call].added);
  for (const card of model.cards) {
    const { key, element: { classList } } = card;
    classList.toggle("gone", !shown.has(card));
    classList.toggle("faint", isFaint(card));
    classList.toggle("chosen", card === selected);
    classList.toggle("hit", hits.has(card) || fresh.has(key) || key in model.facts.marks);
    for (const state of ["stale", "superseded"]) classList.toggle(state, states.get(key) === state);
    const count = view.collapsed.has(key) && model.foldedBy(new Set([key])).size;
    card.annotate(count ? `+ ${count} collapsed` : (model.facts.marks[key] ?? ""));
  }
  const confirmed = model.confirmedBy(call);
  for (const wire of model.wires) {
    const ends = wire.from ? [wire.from, wire.to] : [wire.to];
    const isEarly = wire.element.matches(".confirmed") && !confirmed.has(wire.to.key);
    wire.mark("gone", isEarly || !ends.every((card) => shown.has(card)));
    wire.mark("faint", ends.some(isFaint));
    wire.mark("chosen", selected ? ends.includes(selected) : support !== null && !ends.some(isFaint));
  }
}

/**
 * Setting text is most of what a large graph costs, so a card gets its own only as it comes near.
 * @param {Card[]} cards
 * @param {Area} inSight
 */
function letter(cards, inSight) {
  const blank = cards.filter((card) => !card.element.classList.contains("near"));
  if (!blank.some((card) => card.isWithin(inSight, 100))) return;
  for (const card of blank) if (card.isWithin(inSight, 900)) card.element.classList.add("near");
}

/**
 * Lights the legend's group, or the card and its neighbours, that the pointer is on.
 * @param {View} view
 */
function showHover({ stage, model, shown, hovered: { key, group } }) {
  const card = model.byKey.get(key ?? "");
  const wires = card?.wires ?? [];
  const joined = wires.flatMap(({ from, to }) => (from ? [from, to] : [to]));
  const cards = card ? [card, ...joined] : shown.filter(({ groups }) => group && groups.includes(group));
  for (const lit of stage.querySelectorAll(".lit")) lit.classList.remove("lit");
  // Dimming the rest repaints every card, which a large graph would make the pointer wait for.
  stage.classList.toggle("dimming", cards.length > 0 && model.cards.length <= 400);
  for (const { element } of cards) element.classList.add("lit");
  for (const wire of wires) wire.mark("lit", true);
}
