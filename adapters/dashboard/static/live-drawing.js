/** Keeps a view's `<svg>` equal to the markup last sent, which has one card, tag or edge on each line. */
class LiveDrawing {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.svg = one(root, ".world svg", SVGSVGElement);
    /** @type {Map<string, Element>} By its line. */
    this.parts = new Map();
    this.take(root);
  }

  /** @param {Element} root */
  take(root) {
    const source = one(root, ".world script", HTMLScriptElement);
    const { text } = source;
    const start = text.indexOf(">") + 1;
    const lines = new Set(text.slice(start).split("\n").slice(0, -1));
    const added = [...lines].filter((line) => !this.parts.has(line));
    const fresh = one(parsed(text.slice(0, start) + added.join("")), "svg", SVGSVGElement);
    source.remove();
    for (const { name, value } of fresh.attributes) this.svg.setAttribute(name, value);

    /** @type {Map<string, Element>} */
    const outdated = new Map();
    for (const [line, part] of this.parts) {
      if (lines.has(line)) continue;
      outdated.get(identityOf(part))?.remove();
      outdated.set(identityOf(part), part);
      this.parts.delete(line);
    }
    // Edges lie beneath the cards.
    const firstCard = this.svg.querySelector(":scope > :not(.edge)");
    [...fresh.children].forEach((part, n) => {
      const old = outdated.get(identityOf(part));
      outdated.delete(identityOf(part));
      if (old) renew(old, part);
      else this.svg.insertBefore(part, part.matches(".edge") ? firstCard : null);
      this.parts.set(added[n], old ?? part);
    });
    for (const part of outdated.values()) part.remove();
  }
}

/** @param {Element} part */
function identityOf(part) {
  const [role, relation] = part.classList;
  const names = ["key", "from", "to"].map((name) => part.getAttribute(`data-${name}`));
  return [role, relation, ...names].join();
}

/**
 * A card's frame is never replaced, since the click or the drag that began on it would be lost.
 * @param {Element} old
 * @param {Element} fresh
 */
function renew(old, fresh) {
  const [[frame, ...rest], [freshFrame, ...freshRest]] = [old.children, fresh.children];
  for (const { name, value } of freshFrame.attributes) frame.setAttribute(name, value);
  old.setAttribute("transform", fresh.getAttribute("transform") ?? "");
  if (rest.length === freshRest.length && rest.every((part, n) => part.isEqualNode(freshRest[n]))) return;
  for (const part of rest) part.remove();
  old.append(...freshRest);
}
