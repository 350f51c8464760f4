/** What a line draws (without a card's state, which the view sets), where, and what is in it. */
const DRAWN_PART = /^<g class="(\w+ ?[\w-]*)[^"]*"( data-.*?)(?: transform="(.*?)")?>(.*)/s;

/** Keeps a view's `<svg>` equal to the markup last sent, which has one card, tag or edge on each line. */
class LiveDrawing {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.svg = one(root, ".world svg", SVGSVGElement);
    /** @type {Map<string, {element: Element, place: string, content: string}>} */
    this.parts = new Map();
    this.take(root);
  }

  /** @param {Element} root */
  take(root) {
    const source = one(root, ".world script", HTMLScriptElement);
    const { text } = source;
    source.remove();
    const start = text.indexOf(">") + 1;
    const gone = new Set(this.parts.keys());
    const changed = [];
    for (const line of text.slice(start).split("\n").slice(0, -1)) {
      const [, role, ends, place, content] = DRAWN_PART.exec(line) ?? [];
      const [name, old] = [role + ends, this.parts.get(role + ends)];
      gone.delete(name);
      if (old && old.place !== place) old.element.setAttribute("transform", (old.place = place));
      if (old?.content !== content) changed.push({ name, line, place, content });
    }
    for (const name of gone) {
      this.parts.get(name)?.element.remove();
      this.parts.delete(name);
    }

    const fresh = one(parsed(text.slice(0, start) + changed.map(({ line }) => line).join("")), "svg", SVGSVGElement);
    copyAttributes(fresh, this.svg);
    // Edges lie beneath the cards.
    const firstCard = this.svg.querySelector(":scope > :not(.edge)");
    for (const [n, part] of [...fresh.children].entries()) {
      const { name, place, content } = changed[n];
      const old = this.parts.get(name)?.element;
      if (old) renew(old, part);
      else this.svg.insertBefore(part, part.matches(".edge") ? firstCard : null);
      this.parts.set(name, { element: old ?? part, place, content });
    }
  }
}

/** @type {(from: Element, to: Element) => void} */
function copyAttributes(from, to) {
  for (const { name, value } of from.attributes) if (to.getAttribute(name) !== value) to.setAttribute(name, value);
}

/**
 * A card's frame is never replaced, since the click or the drag that began on it would be lost.
 * @param {Element} old
 * @param {Element} fresh
 */
function renew(old, fresh) {
  const [[frame, ...rest], [freshFrame, ...freshRest]] = [old.children, fresh.children];
  copyAttributes(freshFrame, frame);
  for (const part of rest) part.remove();
  old.append(...freshRest);
}
