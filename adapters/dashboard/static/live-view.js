/** A view that takes in what other processes write, and leaves the reader where they are. */
class LiveView extends View {
  /**
   * @param {HTMLElement} root
   * @param {Address} address
   */
  constructor(root, address) {
    const [drawing, panels] = [new LiveDrawing(root), new LivePanels()];
    const sent = LiveView.partsOf(root).map((part) => part.innerHTML);
    super(root, { address, panels });
    this.drawing = drawing;
    this.livePanels = panels;
    this.sent = sent;
    /** Only a graph that was opened whole is followed as it grows. */
    this.follows = this.camera.showsAll;
    /** @type {string[]} The steps that have arrived and have not yet been in sight. */
    this.unseen = [];
    const { looked } = this.camera;
    this.camera.looked = (inSight) => {
      looked(inSight);
      this.showUnseen();
    };
  }

  /**
   * The parts around the graph that the server words.
   * @param {Element} root
   */
  static partsOf(root) {
    return ["h1", ".legend", ".answers", ".turns"].map((selector) => one(root, selector, HTMLElement));
  }

  /** @param {HTMLElement} fresh the view as the server draws it now */
  update(fresh) {
    const { camera, choices, model: before } = this;
    const watched = this.watched();
    const place = watched && this.onScreen(watched);
    const dragged = before.cards.filter(({ shift }) => shift.some(Boolean)).map(({ key, shift }) => ({ key, shift }));
    for (const { key } of dragged) before.byKey.get(key)?.goHome();

    this.takeMarkup(fresh);
    const { byKey, facts } = (this.model = new Model(this.root));
    for (const { key, shift: [dx, dy] } of dragged) byKey.get(key)?.moveBy(dx, dy);
    const calls = facts.calls.slice(before.facts.calls.length);
    for (const key of calls.flatMap((call) => call.confirmed ?? [])) this.panels.contents.delete(key);
    const news = [...byKey.keys()].filter((key) => !before.byKey.has(key));
    if (news.length) this.news = news;
    this.unseen.push(...news);
    // The address may name a step before it arrives, as it does after the reader has revised one.
    const awaited = byKey.get(news.find((key) => key === choices.selected) ?? "");
    if (awaited) this.uncover(awaited);
    this.livePanels.isBehind = true;
    this.refresh();

    const card = watched && byKey.get(watched.key);
    if (card && place) {
      const [now, { x, y, scale }] = [this.onScreen(card), camera.at];
      const [dx, dy] = [place.x - now.x, place.y - now.y];
      camera.touched = true;
      // Moving by nothing would still cut short a glide.
      if (dx || dy) camera.moveTo({ x: x + dx, y: y + dy, scale });
    } else camera.glide(() => this.resized());
    if (awaited) this.reveal(awaited);
    this.showUnseen();
  }

  /** @param {HTMLElement} fresh */
  takeMarkup(fresh) {
    const parts = LiveView.partsOf(this.root);
    LiveView.partsOf(fresh).forEach((part, n) => {
      if (part.innerHTML === this.sent[n]) return;
      this.sent[n] = part.innerHTML;
      patch(parts[n], part);
    });
    // After the patches, each of which would have the browser lay out the changed drawing.
    this.drawing.take(fresh);
    for (const selector of [".world", "aside"]) {
      const [part, next] = [this.root, fresh].map((root) => one(root, selector, HTMLElement));
      for (const name of ["large", "wide"]) if (next.classList.contains(name)) part.classList.add(name);
    }
    one(this.root, "script.facts", Element).replaceWith(one(fresh, "script.facts", Element));
  }

  /** The card that the reader is looking at. There is none while they only watch the graph grow. */
  watched() {
    const { camera, stage, selected, shown, choices } = this;
    const isBusy = camera.touched || selected || choices.call !== null || choices.query || stage.matches(":hover");
    if (this.follows && !isBusy) return undefined;
    const sight = camera.inSight;
    const middle = { x: sight.x + sight.width / 2, y: sight.y + sight.height / 2 };
    const hovered = shown.find(({ key }) => key === this.hovered.key);
    return hovered ?? (selected?.isWithin(sight, 0) ? selected : nearest(shown, middle));
  }

  /** @param {Card} card */
  onScreen({ area }) {
    const [{ left, top }, { x, y, scale }] = [this.stage.getBoundingClientRect(), this.camera.at];
    return { x: left + x + area.x * scale, y: top + y + area.y * scale };
  }

  showUnseen() {
    const sight = this.camera.inSight;
    const isSeen = (/** @type {string} */ key) => this.model.byKey.get(key)?.isWithin(sight, -20) ?? true;
    // Whoever has seen the newest step has caught up.
    this.unseen = isSeen(this.unseen.at(-1) ?? "") ? [] : this.unseen.filter((key) => !isSeen(key));
    const { length } = this.unseen;
    setText(this.root, ".newest", `${length} new step${length === 1 ? "" : "s"}`).hidden = !length;
  }
}
