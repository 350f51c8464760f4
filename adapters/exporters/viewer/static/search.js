/** The search box, and the cards that have its words. */
class Search {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.input = one(view.root, ".find input", HTMLInputElement);
    /** @type {Card[]} */
    this.hits = [];
    this.isNarrowing = false;
    /** Whether the first hit has yet to be brought into sight. */
    this.isSeeking = false;
    /** @type {Card | undefined} The hit that is shown even if it is collapsed or hidden. */
    this.lead = undefined;
    this.input.addEventListener("input", () => this.ask(this.input.value));
  }

  /** @param {string} query */
  ask(query) {
    this.view.choices.query = query;
    this.isSeeking = true;
    this.view.refresh();
  }

  /** @param {(card: Card) => boolean} isShown */
  find(isShown) {
    const { choices, model, states, panels } = this.view;
    if (this.input.value !== choices.query) this.input.value = choices.query;
    const words = choices.query.toLowerCase().split(/\s+/).filter(Boolean);
    this.isNarrowing = words.length > 0 && panels.prepareSearch(this.view);
    const matches = (/** @type {Card} */ { id, kind, key }) =>
      states.has(key) && words.every((word) => [id, kind, states.get(key)].includes(word) || panels.textOf(key).includes(word));
    this.hits = this.isNarrowing ? model.cards.filter(matches) : [];
    this.lead = this.hits.find(isShown) ?? this.hits.at(0);
    const found = this.isNarrowing ? `${this.hits.length} found` : words.length ? "searching…" : "";
    setText(this.view.root, ".find output", found);
  }

  seek() {
    if (!this.isSeeking || !this.isNarrowing) return;
    this.isSeeking = false;
    if (this.lead) this.view.reveal(this.lead);
  }

  /** @param {KeyboardEvent} event */
  pressed({ key, shiftKey }) {
    const { hits, view } = this;
    if (key === "Escape") {
      this.ask("");
      view.stage.focus({ preventScroll: true });
    } else if (key === "Enter" && this.lead) {
      const now = hits.findIndex((card) => card === view.selected);
      view.select((now < 0 && !shiftKey ? this.lead : hits.at(shiftKey ? Math.max(now, 0) - 1 : (now + 1) % hits.length))?.key ?? "");
    }
  }
}
