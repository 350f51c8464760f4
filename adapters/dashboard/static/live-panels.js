/** Panels that are fetched: the open step's after each write, and the others' texts for a search. */
class LivePanels extends Panels {
  version = "";
  /** Whether the session has changed since the open step's panel was asked for. */
  isBehind = false;
  isFetching = false;
  isFetchingTexts = false;
  hasSearched = false;
  timer = 0;

  /** @param {View} view */
  renew(view) {
    this.isBehind = true;
    if (!view.closing.signal.aborted) showPanel(view);
  }

  /**
   * @param {View} view
   * @param {Record<string, string>} query
   */
  async fetch(view, query) {
    const at = new URLSearchParams(route().split("?")[1]).get("at") ?? "";
    const path = `/page/panels/${encodeURIComponent(view.model.facts.id)}?${new URLSearchParams({ ...query, at })}`;
    const response = await request(path, { signal: view.closing.signal });
    if (!response.ok) throw new Error(await response.text());
    return { response, content: parsed(await response.text()) };
  }

  /**
   * @param {View} view
   * @param {HTMLElement} detail
   * @param {Card} card
   */
  fill(view, detail, card) {
    const isOpen = detail.dataset.shows === card.key;
    // Until its own panel comes, the last step's forms must not be taken for this one's.
    detail.inert = !isOpen;
    if (isOpen) showStaleness(view, detail, card);
    if (this.isFetching || (isOpen && !this.isBehind)) return;
    [this.isFetching, this.isBehind] = [true, false];
    clearTimeout(this.timer);
    this.fetch(view, { step: card.key, have: isOpen ? this.version : "" }).then(({ response, content }) => {
      this.isFetching = false;
      if (response.status !== 204) {
        this.version = response.headers.get("X-Version") ?? "";
        showStaleness(view, content, card);
        if (isOpen) patch(detail, content);
        else this.open(detail, card.key, ...content.childNodes);
        offerEnlarging(detail);
      }
      const expiry = response.headers.get("X-Expires-In");
      if (expiry) this.timer = setTimeout(() => this.renew(view), Number(expiry));
      showPanel(view);
    }, () => {
      // The bar says that the connection is lost.
      this.isFetching = false;
      this.timer = setTimeout(() => this.renew(view), 2000);
    });
  }

  /** @param {View} view */
  prepareSearch(view) {
    const first = view.model.cards.findIndex(({ key }) => !this.contents.has(key));
    if (first >= 0 && !this.isFetchingTexts) {
      this.isFetchingTexts = true;
      this.fetch(view, { from: String(first) }).then(({ content }) => {
        const known = this.contents.size;
        this.take(content);
        [this.hasSearched, this.isFetchingTexts] = [true, false];
        if (this.contents.size > known) view.refresh();
      }, () => (this.isFetchingTexts = false));
    }
    return this.hasSearched;
  }
}
