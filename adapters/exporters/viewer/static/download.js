/** @typedef {(file: Blob, name: string) => void} Save */

/** @type {Save} */
function saveThroughLink(file, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {View} view
 * @param {"svg" | "png"} format
 */
async function download(view, format) {
  const svg = svgText(one(view.stage, ".world svg", SVGSVGElement));
  const file = format === "svg" ? new Blob([svg], { type: "image/svg+xml" }) : await pngOf(svg);
  if (file) view.save(file, `thoughtlog-${view.model.facts.id.slice(0, 8)}.${format}`);
  else view.say("This browser cannot make a PNG that large. Download the SVG instead.");
}

/**
 * The graph as it stands on the page, in the page's theme, as a file of its own.
 * @param {SVGSVGElement} drawing
 */
function svgText(drawing) {
  const copy = /** @type {SVGSVGElement} */ (drawing.cloneNode(true));
  for (const hidden of copy.querySelectorAll(".gone")) hidden.remove();
  for (const faint of copy.querySelectorAll(".faint")) faint.setAttribute("opacity", "0.25");
  const accent = getComputedStyle(drawing).getPropertyValue("--accent");
  for (const edge of all(copy, ".edge.chosen", SVGElement)) edge.style.color = accent;
  /** @type {(name: string, attributes: Record<string, string | number>) => SVGElement} */
  const make = (name, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
    return element;
  };
  // Cards may have been dragged past the edge.
  const box = drawing.getBBox();
  const [x, y, width, height] = [box.x - 24, box.y - 24, box.width + 48, box.height + 48].map(Math.round);
  const theme = document.documentElement.dataset.theme ?? "light";
  const file = make("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}`, "data-theme": theme });
  const style = make("style", {});
  style.textContent = one(document, "#drawing-style", HTMLStyleElement).textContent;
  const graph = make("g", { class: "graph" });
  graph.append(make("rect", { class: "ground", x, y, width, height }), ...copy.childNodes);
  file.append(style, graph);
  return new XMLSerializer().serializeToString(file);
}

/**
 * @param {string} svg
 * @returns {Promise<Blob | null>}
 */
async function pngOf(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  // Browsers refuse a canvas with a longer side or a larger area than this.
  const { width, height } = image;
  const scale = Math.min(2, 16000 / Math.max(width, height), Math.sqrt(6e7 / (width * height)));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
