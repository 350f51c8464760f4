// The open step's panel.

/** Each step's panel, from the templates that the page came with. */
class Panels {
  /** @type {Map<string, DocumentFragment>} */
  contents = new Map();
  /** @type {Map<string, string>} */
  texts = new Map();

  /** @param {ParentNode} holder */
  take(holder) {
    for (const { dataset: { step = "" }, content } of all(holder, "template[data-step]", HTMLTemplateElement)) {
      this.contents.set(step, content);
      this.texts.delete(step);
    }
    return this;
  }

  /**
   * Whether the steps' texts are at hand.
   * @param {View} _
   */
  prepareSearch(_) {
    return true;
  }

  /** @param {string} key */
  textOf(key) {
    const content = this.contents.get(key);
    if (content && !this.texts.has(key)) {
      const searched = "h2, .prose:not(.change), .markdown, .flaw, .when-confirmed, dd:not(:has(*)), td, text";
      this.texts.set(key, all(content, searched, Element).map((part) => part.textContent).join(" ").toLowerCase());
    }
    return this.texts.get(key) ?? "";
  }

  /**
   * @param {View} view
   * @param {HTMLElement} detail
   * @param {Card} card
   */
  fill(view, detail, card) {
    if (detail.dataset.shows !== card.key) this.open(detail, card.key, this.contents.get(card.key)?.cloneNode(true) ?? "");
    showStaleness(view, detail, card);
  }

  /**
   * @param {HTMLElement} detail
   * @param {string} key
   * @param {(Node | string)[]} content
   */
  open(detail, key, ...content) {
    detail.dataset.shows = key;
    detail.replaceChildren(...content);
    detail.scrollTop = 0;
    localiseTimes(detail);
    offerEnlarging(detail);
  }
}

/** @param {View} view */
function showPanel(view) {
  const { panel, selected: card, states, model } = view;
  panel.hidden = !card;
  if (!card) return;
  const detail = one(panel, ".detail", HTMLElement);
  detail.className = `detail is-${states.get(card.key) || "active"}`;
  detail.classList.toggle("is-confirmed", model.confirmedBy(view.call).has(card.key));
  view.panels.fill(view, detail, card);

  const current = model.facts.current[card.key];
  setText(panel, "[data-do=revise]", current ? `Revise ${current}…` : "Revise…");
  const count = model.foldedBy(new Set([card.key])).size;
  const verb = view.choices.collapsed.has(card.key) ? "Expand" : "Collapse";
  setText(panel, "[data-do=collapse]", `${verb} ${count} below`).hidden = !count;
}

/**
 * @param {View} view
 * @param {ParentNode} detail
 * @param {Card} card
 */
function showStaleness(view, detail, card) {
  const old = detail.querySelector(".when-stale");
  const notice = view.states.get(card.key) === "stale" ? staleNotice(view, card) : null;
  if (old?.isEqualNode(notice)) return;
  old?.remove();
  if (notice) detail.querySelector("h2")?.after(notice);
}

/**
 * Gives a button to each figure that is cut off or shrunk.
 * @param {HTMLElement} panel
 */
function offerEnlarging(panel) {
  for (const figure of all(panel, "figure:not(:has(button))", HTMLElement)) {
    const drawn = all(figure, "svg", SVGSVGElement).at(0)?.viewBox.baseVal.width;
    if ((drawn ?? one(figure, "table", HTMLElement).offsetWidth) <= figure.offsetWidth) continue;
    one(figure, "figcaption", HTMLElement).append(chip("Enlarge", { do: "enlarge" }));
  }
}

/** @type {(words: string, data: Record<string, string>) => HTMLElement} */
function chip(words, data) {
  const button = Object.assign(document.createElement("button"), { className: "chip", textContent: words });
  Object.assign(button.dataset, data);
  return button;
}

/**
 * Names the superseded steps that `card` rests on, where they are in this session.
 * @param {View} view
 * @param {Card} card
 */
function staleNotice(view, card) {
  const { model } = view;
  const confirmed = model.confirmedBy(view.call);
  const under = (/** @type {Card} */ { key, parents }) =>
    confirmed.has(key) ? model.facts.restsOn[key].flatMap((other) => model.byKey.get(other) ?? []) : parents;
  const ancestors = new Set(under(card));
  for (const ancestor of ancestors) {
    if (view.states.get(ancestor.key) === "stale") for (const parent of under(ancestor)) ancestors.add(parent);
  }
  const causes = [...ancestors].filter(({ key }) => view.states.get(key) === "superseded");
  const notice = Object.assign(document.createElement("p"), { className: "notice when-stale" });
  const label = Object.assign(document.createElement("b"), { textContent: "! Stale" });
  notice.append(label, causes.length ? ": rests on superseded " : ": rests on something that changed outside this session.");
  notice.append(...causes.map(({ id, key }) => chip(id, { go: key })));
  return notice;
}
