// Brings a part of the page up to date, and leaves the reader's place and work as they are.

/** @type {Set<Element>} */
const scrolledParts = new Set();
addEventListener("scroll", ({ target }) => target instanceof Element && scrolledParts.add(target), true);

/** @param {Element} control */
function isEdited(control) {
  if (control instanceof HTMLSelectElement) {
    return control.selectedIndex !== Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
  }
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
    return control.checked !== control.defaultChecked;
  }
  const isText = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement;
  return isText && control.value !== control.defaultValue;
}

/** @param {Element} part */
function isTheReaders(part) {
  if (part.matches("[data-keep], form[data-held]")) return true;
  // An action's form is kept whole or not at all, since its fields go with the state that it names.
  return part.matches("input, textarea, select") && !part.closest("form.action") && isEdited(part);
}

/** Notes the focus, the selection and what is scrolled. Gives a function that puts them back. */
function notePlace() {
  const [focused, selection] = [document.activeElement, getSelection()];
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = selection ?? {};
  const selected = selection?.isCollapsed ? "" : String(selection);
  for (const part of scrolledParts) if (!part.isConnected) scrolledParts.delete(part);
  const scrolls = [...scrolledParts].map((part) => ({ part, top: part.scrollTop, left: part.scrollLeft }));
  return () => {
    for (const { part, top, left } of scrolls) {
      // Only a reset is undone, because setting the position would stop a scroll that is under way.
      if ((top || left) && !part.scrollTop && !part.scrollLeft) part.scrollTo(left, top);
    }
    if (focused instanceof HTMLElement && focused !== document.activeElement) {
      (focused.isConnected ? focused : document.getElementById(focused.id))?.focus({ preventScroll: true });
    }
    if (selected && String(selection) !== selected && anchorNode?.isConnected && focusNode?.isConnected) {
      const within = (/** @type {Node} */ node, /** @type {number} */ offset) =>
        Math.min(offset, node.nodeValue?.length ?? node.childNodes.length);
      selection?.setBaseAndExtent(anchorNode, within(anchorNode, anchorOffset), focusNode, within(focusNode, focusOffset));
    }
  };
}

/**
 * Gives `old` the children of `fresh`. A `.view` or a `.board` draws itself, so it gets a `renewed`
 * event instead, whose detail is its fresh self.
 * @param {Element} old
 * @param {Element} fresh
 * @param {boolean} isUpdate False if the reader asked for this, and so expects fields to change.
 */
function patch(old, fresh, isUpdate = true) {
  const [restorePlace, held] = [notePlace(), isUpdate ? all(old, "form[data-held]", HTMLFormElement) : []];
  const offerDrafts = noteDrafts();
  const menu = CSS.supports("selector(:open)") ? old.querySelector("select:open") : null;
  const inUse = menu?.closest("form.action") ?? menu;
  /** @type {[Element, Element][]} */
  const islands = [];
  const callbacks = {
    beforeNodeMorphed(/** @type {Node} */ part, /** @type {Node} */ next) {
      if (!(part instanceof Element && next instanceof Element)) return true;
      if ([".view", ".board"].some((island) => part.matches(island) && next.matches(island))) {
        islands.push([part, next]);
        return false;
      }
      return !(isUpdate && (part === inUse || isTheReaders(part)));
    },
    beforeAttributeUpdated: (/** @type {string} */ name, /** @type {Element} */ _, /** @type {string} */ change) =>
      name !== "open" || (!isUpdate && change === "update"),
  };
  Idiomorph.morph(old, [...fresh.childNodes], { morphStyle: "innerHTML", restoreFocus: false, callbacks });
  for (const [part, detail] of islands) part.dispatchEvent(new CustomEvent("renewed", { detail }));
  for (const form of held) if (!form.isConnected) rescueForm(form);
  if (isUpdate) offerDrafts();
  restorePlace();
}
