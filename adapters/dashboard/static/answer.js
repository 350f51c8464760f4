// `#/session/ID?answer=WORD&answer=WORD` opens the final answer at those words. `*` only opens it.
{
  /**
   * Marks by range, which leaves the answer's elements as the view made them.
   * @param {HTMLElement} answer
   * @param {string[]} words
   */
  const mark = (answer, words) => {
    const ranges = [];
    const texts = document.createTreeWalker(answer, NodeFilter.SHOW_TEXT);
    for (let node = texts.nextNode(); node; node = texts.nextNode()) {
      const text = node.nodeValue ?? "";
      for (const word of words) {
        for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
          const range = new Range();
          range.setStart(node, at);
          range.setEnd(node, at + word.length);
          ranges.push(range);
        }
      }
    }
    CSS.highlights.set("match", new Highlight(...ranges));
    return ranges;
  };

  one(document, "main", HTMLElement).addEventListener("placed", (event) => {
    const given = new URLSearchParams(location.hash.split("?")[1]).getAll("answer");
    const section = document.querySelector(".view details.answer");
    const latest = section && all(section, "[data-call]", HTMLElement).at(-1);
    if (!(given.length && latest && section instanceof HTMLDetailsElement)) return;
    const words = given.filter((word) => word && word !== "*");
    const ranges = mark(latest, words);
    if (event instanceof CustomEvent && event.detail.isUpdate) return;
    section.open = true;
    // The rarest word says best where the hit is.
    const counts = words.map((word) => ranges.filter((range) => String(range) === word));
    const [first] = counts.filter(({ length }) => length).sort((a, b) => a.length - b.length)[0] ?? [];
    const scroller = one(section, ".answers", HTMLElement);
    scroller.focus({ preventScroll: true });
    if (first) scroller.scrollTop += first.getBoundingClientRect().top - scroller.getBoundingClientRect().top - scroller.clientHeight / 3;
  });
}
