/** What the reader has chosen. */
class Choices {
  /** @type {string | null} */
  selected = null;
  /** @type {number | null} The call being replayed, or null for the latest. */
  call = null;
  query = "";
  showsSupport = false;
  /** @type {Set<string>} */
  hiddenGroups = new Set();
  /** @type {Set<string>} */
  collapsed = new Set();
}

/** Keeps a view's choices in the address: `#BASE/n4?call=5&path=1&find=words`. */
class Address {
  /**
   * @param {number | null} depth how many parts of the path precede the step; null to name it in the query
   * @param {string} suffix tells this view's names in the query from another's
   */
  constructor(depth, suffix = "") {
    this.depth = depth;
    this.suffix = suffix;
    this.page = this.parse().page;
    this.timer = 0;
    this.writtenAt = -Infinity;
  }

  /** This view's values, and what is left of the address without them. */
  parse() {
    const [path, query] = location.hash.slice(1).split(/\?(.*)/s);
    const [parts, others] = [path.split("/"), new URLSearchParams(query)];
    const [step, call, support, find] = ["step", "call", "path", "find"].map((name) => {
      const value = others.get(name + this.suffix);
      others.delete(name + this.suffix);
      return value ?? "";
    });
    const inPath = this.depth === null ? "" : parts.splice(this.depth)[0];
    const named = new URLSearchParams(`step=${inPath ?? ""}`).get("step");
    return { step: named || step, call, support, find, parts, others, page: parts + "?" + others.getAll("id") };
  }

  /** Null once the address names another page. */
  read() {
    const { step, call, support, find, page } = this.parse();
    if (page !== this.page) return null;
    return { step, call: /^[1-9]\d*$/.test(call) ? Number(call) - 1 : null, showsSupport: support === "1", query: find };
  }

  /** @param {Choices} choices */
  write(choices) {
    const { parts, others, page } = this.parse();
    const { selected, call, showsSupport, query } = choices;
    if (selected && this.depth !== null) parts.push(encodeURIComponent(selected));
    const own = { step: this.depth === null && selected, call: call !== null && call + 1, path: +showsSupport, find: query };
    for (const [name, value] of Object.entries(own)) if (value) others.set(name + this.suffix, String(value));
    others.sort();
    const [before, url] = [location.href, new URL(location.href)];
    url.hash = parts.join("/") + (others.size ? `?${others}` : "");
    clearTimeout(this.timer);
    if (page !== this.page || url.href === before) return;
    // Browsers refuse more than ten or so changes a second, which a drag of the slider would make.
    const wait = this.writtenAt + 120 - performance.now();
    if (wait > 0) this.timer = setTimeout(() => location.href === before && this.write(choices), wait);
    else {
      this.writtenAt = performance.now();
      history.replaceState(history.state, "", url);
    }
  }
}
