/** One session on the page: its graph, its controls and the reader's choices. */
class View {
  /**
   * @param {HTMLElement} root
   * @param {{address?: Address, save?: Save, panels?: Panels}} setting
   */
  constructor(root, { address, save = saveThroughLink, panels = new Panels().take(root) }) {
    this.root = root;
    this.address = address;
    this.save = save;
    this.panels = panels;
    this.choices = new Choices();
    this.model = new Model(root);
    this.stage = one(root, ".stage", HTMLElement);
    this.panel = one(root, "aside", HTMLElement);
    this.answer = one(root, ".answer", HTMLDetailsElement);
    this.states = this.model.after(this.call);
    /** @type {Card[]} */
    this.shown = [];
    /** The chosen ones, but for those that a search has opened. */
    this.collapsed = this.choices.collapsed;
    /** @type {string[]} The steps that have just arrived, which are pointed out. */
    this.news = [];
    /** @type {{key?: string | null, group?: string | null}} */
    this.hovered = {};
    this.toastTimer = 0;
    this.closing = new AbortController();
    this.search = new Search(this);
    this.replay = new Replay(this);
    this.camera = new Camera(this.stage, () => this.landmarks());
    this.camera.looked = (inSight) => letter(this.shown, inSight);
    listen(this);
    addEventListener("hashchange", () => this.followAddress(), { signal: this.closing.signal });
    this.followAddress(true);
    this.sizes = new ResizeObserver(() => this.camera.glide(() => this.resized()));
    this.sizes.observe(this.stage);
  }

  close() {
    this.replay.pause();
    this.sizes.disconnect();
    this.closing.abort();
  }

  get call() {
    return Math.min(this.choices.call ?? Infinity, this.model.facts.calls.length - 1);
  }

  get selected() {
    return this.shown.find((card) => card.key === this.choices.selected);
  }

  followAddress(isFirst = false) {
    const asked = this.address?.read();
    if (!asked && !isFirst) return;
    const { step, ...rest } = asked ?? {};
    const card = this.model.cards.find(({ id, key }) => step === key || step === id);
    Object.assign(this.choices, rest, { selected: step || null });
    if (card) this.uncover(card);
    this.search.isSeeking = !card;
    this.refresh();
    if (isFirst) this.resized();
    else if (card) this.reveal(card);
    if (isFirst && step && !card) this.say(`This session has no step ${step}.`);
  }

  landmarks() {
    const colours = getComputedStyle(this.root);
    const kinds = new Set(this.shown.map((card) => card.kind));
    const palette = new Map([...kinds].map((kind) => [kind, colours.getPropertyValue(`--${kind}`)]));
    return this.shown.map(({ area, kind }) => ({ area, colour: palette.get(kind) || "gray" }));
  }

  resized() {
    const pointedOut = this.model.byKey.get(this.news.at(-1) ?? Object.keys(this.model.facts.marks)[0]);
    const focus = this.selected ?? pointedOut ?? this.model.cards.at(0);
    if (this.camera.touched) this.camera.survey();
    else if (focus) this.camera.open(focus.area);
  }

  /** @param {string} key */
  select(key) {
    const card = this.model.byKey.get(key);
    if (!card) return;
    const hadFocus = this.panel.contains(document.activeElement);
    this.uncover(card);
    this.refresh();
    if (hadFocus) this.stage.focus({ preventScroll: true });
    this.reveal(card);
  }

  /**
   * Chooses a step, and undoes whatever hides it.
   * @param {Card} card
   */
  uncover(card) {
    const { choices, model } = this;
    if (!model.after(this.call).has(card.key)) choices.call = null;
    choices.collapsed = model.openedTo(card, choices.collapsed);
    for (const group of card.groups) choices.hiddenGroups.delete(group);
    choices.selected = card.key;
  }

  /** @param {Card} card */
  reveal(card) {
    const { camera } = this;
    camera.glide(() => (camera.touched || !camera.showsAll ? camera.reveal(card.area) : camera.fit()));
  }

  /** Makes the page agree with the reader's choices. */
  refresh() {
    const { choices, model, search } = this;
    const states = (this.states = model.after(this.call));
    let folded = model.foldedBy(choices.collapsed);
    const isShown = (/** @type {Card} */ card) =>
      states.has(card.key) && !folded.has(card) && !card.groups.some((group) => choices.hiddenGroups.has(group));
    search.find(isShown);
    // A search opens what hides its hit only while it lasts, since half a word may match elsewhere.
    this.collapsed = search.lead ? model.openedTo(search.lead, choices.collapsed) : choices.collapsed;
    folded = model.foldedBy(this.collapsed);
    this.shown = model.cards.filter((card) => card === search.lead || isShown(card));
    showCards(this);
    showControls(this);
    showPanel(this);
    showHover(this);
    this.replay.show();
    this.camera.resurvey();
    search.seek();
    this.address?.write(choices);
  }

  /** @param {string} words */
  say(words) {
    const toast = setText(this.root, ".toast", words);
    toast.hidden = false;
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => (toast.hidden = true), 8000);
    return toast;
  }
}
