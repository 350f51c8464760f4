/**
 * @typedef {object} CallFacts
 * @property {number} at
 * @property {string} time
 * @property {string} agent
 * @property {string} tool
 * @property {string[]} [added]
 * @property {string[]} [superseded]
 * @property {string[]} [stale]
 * @property {string[]} [cleared]
 * @property {string[]} [confirmed]
 * @property {boolean} [outdated]
 * @property {string[]} [path] on an answer: the steps that joined or left the last answer's path
 */
/**
 * @typedef {object} Facts
 * @property {string} id
 * @property {Record<string, [id: string, kind: string, branch: string | null]>} steps
 * @property {CallFacts[]} calls
 * @property {string[]} path the same, from the last answer as it was given to how it stands
 * @property {Record<string, string[]>} restsOn what each confirmed step rests on since
 * @property {Record<string, string>} current the id of each superseded step's current version
 * @property {Record<string, string>} links the pages of grounds outside the session
 * @property {Record<string, string>} marks
 */

/** A step's card, and what it is joined to. */
class Card {
  /**
   * @param {SVGGElement} element
   * @param {Facts} facts
   */
  constructor(element, facts) {
    this.element = element;
    this.key = element.dataset.key ?? "";
    const [id, kind, branch] = facts.steps[this.key];
    this.id = id;
    this.kind = kind;
    this.groups = branch ? [`kind:${kind}`, `branch:${branch}`] : [`kind:${kind}`];
    const { e: x, f: y } = element.transform.baseVal.getItem(0).matrix;
    const { width, height } = one(element, ".frame", SVGRectElement);
    /** @type {Area} */
    this.area = { x, y, width: width.baseVal.value, height: height.baseVal.value };
    this.home = { x, y };
    /** @type {Card[]} */
    this.parents = [];
    /** @type {Card[]} */
    this.children = [];
    /** @type {Wire[]} */
    this.wires = [];
  }

  /**
   * @param {Area} sight
   * @param {number} margin
   */
  isWithin({ x, y, width, height }, margin) {
    const { area } = this;
    return area.x + area.width + margin > x && area.x - margin < x + width &&
      area.y + area.height + margin > y && area.y - margin < y + height;
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  moveBy(dx, dy) {
    this.moveTo(this.area.x + dx, this.area.y + dy);
  }

  goHome() {
    this.moveTo(this.home.x, this.home.y);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  moveTo(x, y) {
    this.area = { ...this.area, x, y };
    this.element.setAttribute("transform", `translate(${x} ${y})`);
    for (const wire of this.wires) wire.redraw();
  }

  get shift() {
    return [this.area.x - this.home.x, this.area.y - this.home.y];
  }

  /**
   * Writes a word under the card, or removes it.
   * @param {string} words
   */
  annotate(words) {
    const old = this.element.querySelector(".note");
    if (old?.textContent === words) return;
    old?.remove();
    if (!words) return;
    const note = document.createElementNS("http://www.w3.org/2000/svg", "text");
    note.setAttribute("class", "note kind");
    note.setAttribute("x", "13");
    note.setAttribute("y", String(this.area.height + 15));
    note.textContent = words;
    this.element.append(note);
  }
}

/**
 * @param {Card[]} cards
 * @param {{x: number, y: number}} point
 */
function nearest(cards, { x, y }) {
  const distance = (/** @type {Card} */ { area }) => Math.hypot(area.x - x, area.y - y);
  return cards.toSorted((a, b) => distance(a) - distance(b)).at(0);
}

/** An edge. `from` is absent when it comes from another session. */
class Wire {
  /**
   * @param {SVGGElement} element
   * @param {Card | undefined} from
   * @param {Card} to
   * @param {SVGGElement | undefined} tag what stands in for `from` when that is far away
   */
  constructor(element, from, to, tag) {
    this.element = element;
    this.from = from;
    this.to = to;
    this.tag = tag;
    this.paths = all(element, "path", SVGPathElement);
    this.homes = this.paths.map((path) => path.getAttribute("d") ?? "");
  }

  /**
   * @param {string} name
   * @param {boolean} on
   */
  mark(name, on) {
    this.element.classList.toggle(name, on);
    this.tag?.classList.toggle(name, on);
  }

  /** Follows dragged cards with one plain curve, and takes its route again once both are home. */
  redraw() {
    const [fromX, fromY] = this.tag || !this.from ? [0, 0] : this.from.shift;
    const [toX, toY] = this.to.shift;
    const numbers = this.homes[0].split(/[MC\s]/).slice(1).map(Number);
    const [x1, y1] = [numbers[0] + fromX, numbers[1] + fromY];
    const [x2, y2] = [numbers[numbers.length - 2] + toX, numbers[numbers.length - 1] + toY];
    const bend = Math.max(30, (y2 - y1) / 2);
    const moved = `M${x1} ${y1}C${x1} ${y1 + bend} ${x2} ${y2 - bend} ${x2} ${y2}`;
    this.paths[0].setAttribute("d", fromX || fromY || toX || toY ? moved : this.homes[0]);
    this.paths[1].setAttribute("transform", `translate(${toX} ${toY})`);
  }
}

/** The graph on the page, and how it stood after each call. */
class Model {
  /** @param {HTMLElement} root */
  constructor(root) {
    /** @type {Facts} */
    this.facts = JSON.parse(one(root, "script.facts", HTMLScriptElement).text);
    this.cards = all(root, ".world .card", SVGGElement).map((element) => new Card(element, this.facts));
    this.byKey = new Map(this.cards.map((card) => [card.key, card]));
    const ends = (/** @type {SVGGElement} */ { dataset }) => `${dataset.from} ${dataset.to}`;
    const tags = new Map(all(root, ".world .tag", SVGGElement).map((tag) => [ends(tag), tag]));
    /** @type {Wire[]} */
    this.wires = [];
    for (const element of all(root, ".world .edge", SVGGElement)) {
      const [from, to] = ends(element).split(" ").map((key) => this.byKey.get(key));
      if (!to) continue;
      const wire = new Wire(element, from, to, tags.get(ends(element)));
      this.wires.push(wire);
      to.wires.push(wire);
      from?.wires.push(wire);
      if (from && !element.matches(".revision, .confirmed")) {
        from.children.push(to);
        to.parents.push(from);
      }
    }
  }

  /** @param {number} index */
  after(index) {
    /** @type {Map<string, "" | "stale" | "superseded">} */
    const states = new Map();
    for (const call of this.facts.calls.slice(0, index + 1)) {
      for (const key of [...(call.added ?? []), ...(call.cleared ?? [])]) states.set(key, "");
      for (const key of call.stale ?? []) states.set(key, "stale");
      for (const key of call.superseded ?? []) states.set(key, "superseded");
    }
    return states;
  }

  /** @param {number} index */
  confirmedBy(index) {
    return new Set(this.facts.calls.slice(0, index + 1).flatMap((call) => call.confirmed ?? []));
  }

  /**
   * What the answer of the time rests on, or null before there is one.
   * @param {number} index
   */
  supportAt(index) {
    const { calls, path } = this.facts;
    const changes = calls.slice(0, index + 1).flatMap((call) => (call.path ? [call.path] : []));
    if (!changes.length) return null;
    /** @type {Set<string>} */
    const support = new Set();
    for (const key of [...changes.flat(), ...(index === calls.length - 1 ? path : [])]) {
      if (!support.delete(key)) support.add(key);
    }
    return support;
  }

  /**
   * `collapsed`, less those on one way down to `card`.
   * @param {Card} card
   * @param {Set<string>} collapsed
   */
  openedTo(card, collapsed) {
    const [rest, folded] = [new Set(collapsed), this.foldedBy(collapsed)];
    while (folded.has(card)) {
      card = card.parents.find((parent) => !folded.has(parent)) ?? card.parents[0];
      rest.delete(card.key);
    }
    return rest;
  }

  /**
   * The cards that can be reached only through a collapsed one.
   * @param {Set<string>} collapsed
   */
  foldedBy(collapsed) {
    /** @type {Set<Card>} */
    const folded = new Set();
    const closes = (/** @type {Card} */ card) => collapsed.has(card.key) || folded.has(card);
    const queue = this.cards.filter(closes);
    for (const card of queue) {
      for (const child of card.children) {
        if (folded.has(child) || !child.parents.every(closes)) continue;
        folded.add(child);
        queue.push(child);
      }
    }
    return folded;
  }
}
