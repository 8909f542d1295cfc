// The map of a live run. It asks for the next frame only once it has shown the last, so it never holds the run back.
import { button, element, pictureOf, themeColour } from "./dom";
import { agentAt, paintLayer } from "./painting";
import { command } from "./runHost";
import type { Agent, Box, Frame, Layer } from "../src/live";

const dragThreshold = 4;

export class LiveMap {
  private readonly canvas = element("canvas", { role: "img", ariaLabel: "Map" });
  private readonly window = element("div", { className: "window" }, this.canvas);
  private readonly legend = element("div", { className: "legend" });
  readonly root = element("div", { className: "map", hidden: true }, this.window, this.legend);
  private readonly hidden = new Set<string>();
  private readonly rows = new Map<string, { key: HTMLElement; count: HTMLElement }>();
  private frame?: Frame;
  /** The middle of the view, and how many times the whole space it is enlarged. Unset, it shows the whole. */
  private view?: { x: number; y: number; zoom: number };
  private requests = 0;
  private live = false;

  constructor(
    private readonly onFrame: (frame: Frame) => void,
    private readonly onPick: (agent: Agent | undefined) => void,
  ) {
    const tools = [
      button("+", () => this.zoom(1.5), "Zoom in"),
      button("−", () => this.zoom(1 / 1.5), "Zoom out"),
      button("□", () => this.look(undefined), "Whole map"),
    ];
    this.window.append(element("div", { className: "tools" }, ...tools));
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    };
    new ResizeObserver(() => this.pull()).observe(this.window);
  }

  start(sameModel: boolean): void {
    if (!sameModel) {
      this.hidden.clear();
      this.view = this.frame = undefined;
    }
    this.rows.clear();
    this.legend.replaceChildren();
    this.live = true;
    this.pull();
  }

  stop(): void {
    this.live = false;
  }

  picture(): string | undefined {
    return this.frame?.space ? pictureOf(this.canvas, `Step ${this.frame.step}`) : undefined;
  }

  private get size(): [number, number] {
    return [Math.max(50, this.window.clientWidth), Math.max(50, this.window.clientHeight)];
  }

  /** The view with its scale, in pixels to a unit of the space. */
  private placed(): { x: number; y: number; zoom: number; scale: number } | undefined {
    if (!this.frame?.space) return undefined;
    const [[west, south, east, north], [width, height]] = [this.frame.space, this.size];
    const view = this.view ?? { x: (west + east) / 2, y: (south + north) / 2, zoom: 1 };
    return { ...view, scale: view.zoom * Math.min(width / (east - west), height / (north - south)) };
  }

  private pull(): void {
    if (!this.live) return;
    const request = ++this.requests;
    const [[width, height], view] = [this.size, this.placed()];
    const [across, up] = [width / 2 / (view?.scale ?? 1), height / 2 / (view?.scale ?? 1)];
    const box: Box | undefined = view && [view.x - across, view.y - up, view.x + across, view.y + up];
    const latest = () => request === this.requests;
    void command("frame", { width, height, box, hidden: [...this.hidden] }).then(
      (frame) => {
        this.frame = frame;
        this.root.hidden = !frame.space;
        if (box) this.paint();
        this.onFrame(frame);
        requestAnimationFrame(() => {
          if (latest()) this.pull();
        });
      },
      (error: unknown) => {
        if (latest()) throw error; // The run refuses a request that a later one has replaced.
      },
    );
  }

  private paint(): void {
    const [[width, height], pen] = [this.size, this.canvas.getContext("2d")];
    if (!pen || !this.frame) return;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    // A kind that has died out has no layer.
    for (const { count } of this.rows.values()) count.textContent = "0";
    for (const layer of this.frame.layers) {
      if (!this.hidden.has(layer.kind)) paintLayer(pen, layer);
      this.describe(layer);
    }
    const { x, y } = this.frame.followed ?? {};
    if (x !== undefined && y !== undefined) {
      pen.beginPath();
      pen.arc(x, y, 10, 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: "white", lineWidth: 5 }).stroke();
      Object.assign(pen, { strokeStyle: themeColour("focusBorder"), lineWidth: 2.5 }).stroke();
    }
    pen.resetTransform();
  }

  /** A layer's switch is made once, so that it can be clicked while frames go by. */
  private describe({ kind, count, stride, legend }: Layer): void {
    let row = this.rows.get(kind);
    if (!row) {
      const onchange = () => {
        if (!this.hidden.delete(kind)) this.hidden.add(kind);
        this.pull();
      };
      const toggle = element("input", { type: "checkbox", checked: !this.hidden.has(kind), onchange });
      this.rows.set(kind, (row = { key: element("div"), count: element("span", { className: "faint" }) }));
      this.legend.append(element("div", {}, element("label", {}, toggle, kind), " ", row.count), row.key);
    }
    row.count.textContent = count.toLocaleString("en") + (stride > 1 ? ` (1 in ${stride} drawn)` : "");
    const swatch = (className: string, background: string) => {
      const made = element("span", { className });
      made.style.background = background;
      return made;
    };
    const { title, ramp, entries } = legend;
    const short = (value: number) => String(Number(value.toPrecision(3)));
    const scale = ramp && [
      short(ramp.low),
      swatch("ramp", `linear-gradient(90deg, ${ramp.low_colour}, ${ramp.high_colour})`),
      short(ramp.high),
    ];
    if (entries.length === 1 && entries[0]?.label === "") {
      row.count.append(swatch("dot", entries[0].colour));
      return row.key.replaceChildren();
    }
    row.key.replaceChildren(
      element("div", { className: "faint" }, title),
      element("div", {}, ...(scale ?? [])),
      ...entries.map(({ label, colour }) => element("div", {}, swatch("dot", colour), label)),
    );
  }

  private look(view: typeof this.view): void {
    this.view = view;
    this.pull();
  }

  private zoom(factor: number, aboutX = this.size[0] / 2, aboutY = this.size[1] / 2): void {
    const [[width, height], view] = [this.size, this.placed()];
    if (!view) return;
    const zoom = Math.min(10_000, Math.max(0.5, view.zoom * factor));
    const shift = (1 - view.zoom / zoom) / view.scale;
    this.look({ x: view.x + (aboutX - width / 2) * shift, y: view.y - (aboutY - height / 2) * shift, zoom });
  }

  private press(down: PointerEvent): void {
    const [view, pen] = [this.placed(), this.canvas.getContext("2d")];
    if (down.button !== 0 || !view || !pen) return;
    let moved = false;
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.onpointermove = ({ clientX, clientY }) => {
      const [right, lower] = [clientX - down.clientX, clientY - down.clientY];
      moved ||= Math.hypot(right, lower) > dragThreshold;
      if (moved) this.look({ x: view.x - right / view.scale, y: view.y + lower / view.scale, zoom: view.zoom });
    };
    this.canvas.onlostpointercapture = () => {
      this.canvas.onpointermove = null;
      if (!moved) this.onPick(agentAt(pen, this.frame?.layers ?? [], down.offsetX, down.offsetY));
    };
  }
}
