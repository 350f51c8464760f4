/** @typedef {{x: number, y: number, width: number, height: number}} Area */
/** @typedef {{x: number, y: number, scale: number}} Viewpoint */

const READABLE_SCALE = 0.5;
const FAR_SCALE = 0.3;
const MAP_SIDE = 150;
const ROOM_FOR_BUTTONS = 32;
const BUTTONS_WIDTH = 160;

/** Pans and zooms the drawing, and keeps the small map of it. */
class Camera {
  /**
   * @param {HTMLElement} stage
   * @param {() => {area: Area, colour: string}[]} landmarks
   */
  constructor(stage, landmarks) {
    this.stage = stage;
    this.landmarks = landmarks;
    this.world = one(stage, ".world", HTMLElement);
    this.map = one(stage, ".map", HTMLCanvasElement);
    /** It follows the drawing as that grows. */
    this.size = one(this.world, "svg", SVGSVGElement).viewBox.baseVal;
    /** @type {Viewpoint} */
    this.at = { x: 0, y: 0, scale: 1 };
    /** @type {Map<number, {x: number, y: number}>} */
    this.pointers = new Map();
    /** How far the pointer has gone since it was pressed, which tells a drag from a click. */
    this.travelled = 0;
    /** Until the reader moves the camera, it follows the stage's size. */
    this.touched = false;
    /** @type {((dx: number, dy: number) => void) | null} */
    this.dragging = null;
    /** Off where the drawing is part of a page that scrolls. */
    this.wheelPans = true;
    this.glides = false;
    this.rest = 0;
    /** @type {HTMLCanvasElement | null} The cards of the small map, which a pan only copies. */
    this.chart = null;
    /** @type {(inSight: Area) => void} */
    this.looked = () => {};
    this.listen();
  }

  listen() {
    const { stage, pointers } = this;
    stage.addEventListener("pointerdown", (event) => {
      if (event.button || (event.target instanceof Element && event.target.closest("button"))) return;
      pointers.set(event.pointerId, this.pointOf(event));
      this.travelled = 0;
      if (event.target === this.map) this.jumpByMap(event);
    });
    stage.addEventListener("pointermove", (event) => this.follow(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
      stage.addEventListener(type, (event) => {
        pointers.delete(event.pointerId);
        this.dragging = null;
        stage.classList.remove("moving");
      });
    }
    stage.addEventListener("wheel", (event) => {
      if (!this.wheelPans && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const unit = event.deltaMode ? 20 : 1;
      const notch = Math.max(-25, Math.min(25, event.deltaY * unit));
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-notch / 100), this.pointOf(event));
      else this.pan(-event.deltaX * unit, -event.deltaY * unit);
      // While it is moving, the browser shifts a picture of the graph instead of painting it again.
      stage.classList.add("moving");
      clearTimeout(this.rest);
      this.rest = setTimeout(() => stage.classList.remove("moving"), 200);
    }, { passive: false });
  }

  /** @param {MouseEvent} event */
  pointOf(event) {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /** @param {PointerEvent} event */
  follow(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const now = this.pointOf(event);
    const [dx, dy] = [now.x - last.x, now.y - last.y];
    this.pointers.set(event.pointerId, now);
    this.travelled += Math.hypot(dx, dy);
    if (event.target === this.map) return this.jumpByMap(event);
    if (this.travelled < 4) return;
    this.stage.setPointerCapture(event.pointerId);
    this.stage.classList.add("moving");
    const other = [...this.pointers.values()].find((point) => point !== now);
    if (other) {
      const apart = (/** @type {typeof now} */ p) => Math.hypot(p.x - other.x, p.y - other.y) || 1;
      this.zoom(apart(now) / apart(last), other);
    } else if (this.dragging) this.dragging(dx / this.at.scale, dy / this.at.scale);
    else this.pan(dx, dy);
  }

  /**
   * Lets the moves that `action` makes be seen, so that the reader keeps their bearings.
   * @param {() => void} action
   */
  glide(action) {
    this.glides = true;
    action();
    this.glides = false;
  }

  /** @param {Viewpoint} at */
  moveTo(at) {
    this.at = at;
    this.world.classList.toggle("gliding", this.glides);
    this.world.style.transform = `translate(${at.x}px,${at.y}px) scale(${at.scale})`;
    this.world.classList.toggle("far", at.scale < FAR_SCALE);
    this.survey();
  }

  /** For when cards have come, gone or changed colour. */
  resurvey() {
    this.chart = null;
    this.survey();
  }

  get inSight() {
    const { x, y, scale } = this.at;
    return { x: -x / scale, y: -y / scale, width: this.stage.clientWidth / scale, height: this.stage.clientHeight / scale };
  }

  /** Brings up to date all that depends on what is in sight. */
  survey() {
    this.drawMap(this.inSight);
    if (this.at.scale >= FAR_SCALE) this.looked(this.inSight);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.touched = true;
    this.moveTo({ ...this.at, x: this.at.x + dx, y: this.at.y + dy });
  }

  /** @param {number} factor */
  zoom(factor, fixed = { x: this.stage.clientWidth / 2, y: this.stage.clientHeight / 2 }) {
    const { x, y, scale } = this.at;
    const ratio = Math.max(this.fittingScale() / 2, Math.min(3, scale * factor)) / scale;
    this.touched = true;
    this.moveTo({
      x: fixed.x - (fixed.x - x) * ratio,
      y: fixed.y - (fixed.y - y) * ratio,
      scale: scale * ratio,
    });
  }

  fittingScale() {
    const { clientWidth, clientHeight } = this.stage;
    return Math.min(1.1, clientWidth / this.size.width, clientHeight / this.size.height) || 1;
  }

  get showsAll() {
    return this.fittingScale() >= READABLE_SCALE;
  }

  /** @param {Area} area */
  centre(area, scale = this.at.scale) {
    this.moveTo({
      x: this.stage.clientWidth / 2 - (area.x + area.width / 2) * scale,
      y: this.stage.clientHeight / 2 - (area.y + area.height / 2) * scale,
      scale,
    });
  }

  fit() {
    const { clientWidth, clientHeight } = this.stage;
    const { width, height } = this.size;
    /** @type {(room: number) => Viewpoint} */
    const within = (room) => {
      const scale = Math.min(this.fittingScale(), room / height);
      return { x: (clientWidth - width * scale) / 2, y: (room - height * scale) / 2, scale };
    };
    const { x, y, scale } = within(clientHeight);
    const coversCard = this.landmarks().some(({ area }) =>
      x + area.x * scale < BUTTONS_WIDTH && y + (area.y + area.height) * scale > clientHeight - 48);
    this.moveTo(within(Math.max(1, clientHeight - (coversCard ? ROOM_FOR_BUTTONS : 0))));
  }

  /**
   * The whole graph if it can be read that way, or else the part around `focus`.
   * @param {Area} focus
   */
  open(focus) {
    if (this.showsAll) return this.fit();
    const acrossStage = this.stage.clientWidth / this.size.width;
    const scale = acrossStage >= READABLE_SCALE ? Math.min(1, acrossStage) : 0.7;
    /** @type {(middle: number, whole: number, room: number) => number} */
    const start = (middle, whole, room) => {
      const spare = room - whole * scale;
      return spare > 0 ? spare / 2 : Math.min(0, Math.max(spare, room / 2 - middle * scale));
    };
    this.moveTo({
      x: start(focus.x + focus.width / 2, this.size.width, this.stage.clientWidth),
      y: start(focus.y + focus.height / 2, this.size.height, this.stage.clientHeight - ROOM_FOR_BUTTONS),
      scale,
    });
  }

  /**
   * Moves no more than it must to show `area` legibly.
   * @param {Area} area
   */
  reveal(area) {
    const { x, y, scale } = this.at;
    const fitsStage = Math.min(0.9, this.stage.clientWidth / (area.width + 32));
    this.touched = true;
    if (scale < Math.min(FAR_SCALE, fitsStage)) return this.centre(area, fitsStage);
    /** @type {(start: number, length: number, room: number) => number} */
    const shift = (start, length, room) => {
      if (start >= 0 && start + length <= room) return 0;
      const spare = room - length;
      const isNear = start > -room / 2 && start < room * 1.5;
      const margin = isNear ? Math.min(60, spare / 2) : spare / 2;
      return (start < 0 ? margin : spare - margin) - start;
    };
    const spareWidth = this.stage.clientWidth - this.size.width * scale;
    this.pan(
      spareWidth > 0 ? spareWidth / 2 - x : shift(x + area.x * scale, area.width * scale, this.stage.clientWidth),
      shift(y + area.y * scale, area.height * scale, this.stage.clientHeight - 48),
    );
  }

  /** @param {Area} inSight */
  drawMap({ x, y, width, height }) {
    const { map, size } = this;
    map.hidden = size.width <= width * 1.25 && size.height <= height * 1.25;
    const pen = map.getContext("2d");
    if (map.hidden || !pen) return;
    this.chart ??= this.drawChart();
    const [across, down] = [map.width / size.width, map.height / size.height];
    pen.clearRect(0, 0, map.width, map.height);
    pen.drawImage(this.chart, 0, 0);
    pen.strokeStyle = "#8792a4";
    pen.lineWidth = 3;
    pen.strokeRect(x * across, y * down, width * across, height * down);
  }

  drawChart() {
    const { map, size } = this;
    const longest = Math.max(size.width, size.height);
    // Twice the size on screen, for dense displays. A very thin graph is stretched.
    map.width = 2 * Math.max(36, (MAP_SIDE * size.width) / longest);
    map.height = 2 * Math.max(36, (MAP_SIDE * size.height) / longest);
    map.style.width = `calc(${map.width / 2}px * var(--map-scale))`;
    const [across, down] = [map.width / size.width, map.height / size.height];
    const chart = Object.assign(document.createElement("canvas"), { width: map.width, height: map.height });
    const pen = /** @type {CanvasRenderingContext2D} */ (chart.getContext("2d"));
    for (const { area, colour } of this.landmarks()) {
      pen.fillStyle = colour;
      const [wide, tall] = [Math.max(1.5, area.width * across), Math.max(1.5, area.height * down)];
      pen.fillRect(area.x * across, area.y * down, wide, tall);
    }
    return chart;
  }

  /** @param {MouseEvent} event */
  jumpByMap(event) {
    const x = (event.offsetX / this.map.clientWidth) * this.size.width;
    const y = (event.offsetY / this.map.clientHeight) * this.size.height;
    this.touched = true;
    this.centre({ x, y, width: 0, height: 0 });
  }
}
