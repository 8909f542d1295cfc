// Shows a picture, with pan and zoom, and reports what is clicked or dragged. It knows nothing of the language.
import { element } from "./dom";
import { Spots } from "./notes";

const svgSpace = "http://www.w3.org/2000/svg";
const margin = 16;
const largestFit = 1.15;
const dragThreshold = 5;

export interface Listener {
  select(id: string | undefined): void;
  open(id: string): void;
  /** Whether an arrow may be dragged from this part. */
  draggable(id: string): boolean;
  /** For an arrow, `nearStart` says at which end it was picked up. */
  drop(id: string, on: string, nearStart: boolean): void;
}

export interface Note {
  text: string;
  /** From 0 to 1: how thick an arrow is drawn. */
  weight: number;
  followed: boolean;
}

function centreOf(part: Element): DOMPoint {
  const box = part.getBoundingClientRect();
  return new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
}

function median(numbers: number[]): number {
  return numbers.sort((a, b) => a - b)[numbers.length >> 1] ?? 0;
}

export class Canvas {
  readonly root = element("div", { className: "canvas" });
  private readonly sheet = element("div", { className: "sheet" });
  private readonly band = document.createElementNS(svgSpace, "line");
  private parts = new Map<string, SVGGElement>();
  private spots?: Spots;
  private view = { x: 0, y: 0, scale: 1 };
  /** Until the modeller pans or zooms, the whole picture is kept in sight. */
  private fitted = true;

  constructor(private readonly listener: Listener) {
    const overlay = document.createElementNS(svgSpace, "svg");
    overlay.classList.add("overlay");
    overlay.append(this.band);
    this.root.append(this.sheet, overlay);
    this.root.addEventListener("pointerdown", (event) => this.press(event));
    this.root.addEventListener("dblclick", (event) => {
      const id = this.partAt(event)?.id;
      if (id) listener.open(id);
    });
    this.root.addEventListener("focusin", ({ target }) => {
      if (target instanceof SVGGElement) listener.select(target.id);
    });
    this.root.addEventListener("wheel", (event) => this.roll(event), { passive: false });
    new ResizeObserver(() => this.keepInSight(true)).observe(this.root);
  }

  /** `labels` names the parts by id. With `continues`, parts that stay glide from where they were. */
  show(svg: string, labels: Map<string, string>, continues: boolean): void {
    const before = new Map([...this.nodes()].map((node) => [node.id, centreOf(node)]));
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    for (const title of parsed.querySelectorAll("title")) title.remove();
    this.sheet.replaceChildren(...(parsed instanceof SVGSVGElement ? [parsed] : []));
    this.spots = undefined;
    this.parts = new Map(
      [...this.sheet.querySelectorAll("g")].filter(({ id }) => labels.has(id)).map((g) => [g.id, g]),
    );
    for (const [id, part] of this.parts) this.prepare(part, labels.get(id) ?? "");
    if (!continues) return this.fit();

    const moves = () =>
      [...this.nodes()].flatMap((node) => {
        const [old, now] = [before.get(node.id), centreOf(node)];
        return old ? [{ node, x: old.x - now.x, y: old.y - now.y }] : [];
      });
    const drift = moves();
    this.pan(median(drift.map(({ x }) => x)), median(drift.map(({ y }) => y)));
    this.keepInSight(false);
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    const moved = moves().filter(({ x, y }) => Math.hypot(x, y) > 2);
    const timing = { duration: 220, easing: "ease-out" };
    for (const { node, x, y } of moved) {
      const unit = node.getScreenCTM()?.a ?? 1;
      node.animate({ translate: [`${x / unit}px ${y / unit}px`, "0 0"] }, timing);
    }
    if (moved.length > 0)
      for (const edge of this.sheet.querySelectorAll(".edge")) edge.animate({ opacity: [0, 1] }, timing);
  }

  mark(id: string | undefined, focus = false): void {
    for (const [other, part] of this.parts) part.classList.toggle("selected", other === id);
    if (focus) this.parts.get(id ?? "")?.focus({ preventScroll: true });
  }

  /** Writes a note beside each part that has one, by id. */
  annotate(notes: Map<string, Note>): void {
    for (const [id, part] of this.parts) {
      const note = notes.get(id);
      part.querySelector(".note")?.remove();
      part.classList.toggle("followed", note?.followed ?? false);
      part.style.setProperty("--weight", String(note?.weight ?? 0));
      const spot = note?.text && (this.spots ??= new Spots(this.sheet)).of(part);
      if (!spot) continue;
      const label = document.createElementNS(svgSpace, "text");
      label.classList.add("note");
      label.setAttribute("transform", `translate(${spot.x} ${spot.y})`);
      label.setAttribute("text-anchor", spot.anchor);
      label.textContent = note.text;
      part.append(label);
    }
  }

  markDebugging(current: string[], breakpoints: string[]): void {
    for (const [id, part] of this.parts) {
      part.ariaCurrent = current.includes(id) ? "step" : null;
      part.querySelector(".breakpoint")?.remove();
      if (!breakpoints.includes(id)) continue;
      const [line, box] = [part.querySelector<SVGPathElement>(".grip"), part.getBBox()];
      const { x, y } = line?.getPointAtLength(line.getTotalLength() * 0.25) ?? { x: box.x, y: box.y + box.height / 2 };
      const dot = document.createElementNS(svgSpace, "circle");
      dot.classList.add("breakpoint");
      dot.setAttribute("transform", `translate(${x} ${y})`);
      part.append(dot);
    }
  }

  fit(): void {
    const { offsetWidth: width, offsetHeight: height } = this.sheet;
    const { clientWidth, clientHeight } = this.root;
    const room = Math.min((clientWidth - 2 * margin) / width, (clientHeight - 2 * margin) / height);
    const scale = Math.max(0.05, Math.min(largestFit, room));
    this.view = { x: (clientWidth - width * scale) / 2, y: (clientHeight - height * scale) / 2, scale };
    this.fitted = true;
    this.pan(0, 0);
  }

  zoom(factor: number, about = centreOf(this.root)): void {
    const scale = Math.min(8, Math.max(0.05, this.view.scale * factor));
    const corner = this.sheet.getBoundingClientRect();
    const growth = scale / this.view.scale - 1;
    this.view.scale = scale;
    this.fitted = false;
    this.pan((corner.x - about.x) * growth, (corner.y - about.y) * growth);
  }

  scroll(x: number, y: number): void {
    this.fitted = false;
    this.pan(x, y);
  }

  private pan(x: number, y: number): void {
    this.view.x += x;
    this.view.y += y;
    this.sheet.style.transform = `translate(${this.view.x}px, ${this.view.y}px) scale(${this.view.scale})`;
  }

  private keepInSight(resized: boolean): void {
    const [inner, outer] = [this.sheet.getBoundingClientRect(), this.root.getBoundingClientRect()];
    const spills =
      inner.left < outer.left || inner.right > outer.right || inner.top < outer.top || inner.bottom > outer.bottom;
    if (this.fitted && (spills || resized)) this.fit();
  }

  private nodes(): Iterable<SVGGElement> {
    return this.sheet.querySelectorAll<SVGGElement>("g.node");
  }

  private prepare(part: SVGGElement, label: string): void {
    Object.assign(part, { tabIndex: 0, role: "button", ariaLabel: label });
    const line = part.classList.contains("edge") ? part.querySelector("path") : null;
    if (!line) return;
    const grip = line.cloneNode() as SVGPathElement; // A thin line is hard to hit.
    grip.classList.add("grip");
    part.prepend(grip);
  }

  private partAt({ clientX, clientY }: MouseEvent, wanted = "[role=button]"): SVGGElement | undefined {
    const found = document
      .elementsFromPoint(clientX, clientY)
      .map((hit) => hit.closest<SVGGElement>(`.sheet ${wanted}`));
    return found.find((part) => part?.classList.contains("node")) ?? found.find(Boolean) ?? undefined;
  }

  private roll(event: WheelEvent): void {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-event.deltaY / 400), new DOMPoint(event.clientX, event.clientY));
    else this.scroll(-event.deltaX, -event.deltaY);
  }

  private press(down: PointerEvent): void {
    if (down.button !== 0) return;
    const held = this.partAt(down);
    const source = held && this.listener.draggable(held.id) ? held : undefined;
    const ends = this.endsOf(source);
    const away = (point: DOMPoint) => Math.hypot(point.x - down.clientX, point.y - down.clientY);
    const nearStart = ends !== undefined && away(ends[0]) < away(ends[1]) / 2;
    const anchor = ends?.[nearStart ? 1 : 0] ?? new DOMPoint(down.clientX, down.clientY);
    const targetAt = (event: PointerEvent) => this.partAt(event, "[role=button]:not(.edge)");
    const dragging = new AbortController();
    let last: PointerEvent | undefined;

    const move = (event: PointerEvent) => {
      if (!last && away(new DOMPoint(event.clientX, event.clientY)) < dragThreshold) return;
      this.root.setPointerCapture(down.pointerId);
      if (source) this.stretch(anchor, event, targetAt(event));
      else this.scroll(event.clientX - (last ?? down).clientX, event.clientY - (last ?? down).clientY);
      last = event;
    };
    const release = (event: PointerEvent) => {
      dragging.abort();
      this.stretch();
      const target = last && event.type === "pointerup" ? targetAt(event) : undefined;
      if (source && target && target !== source) this.listener.drop(source.id, target.id, nearStart);
      if (last) return;
      this.listener.select(held?.id);
      this.mark(held?.id, true);
    };
    window.addEventListener("pointermove", move, { signal: dragging.signal });
    for (const type of ["pointerup", "pointercancel"] as const)
      window.addEventListener(type, release, { signal: dragging.signal });
  }

  private endsOf(part: SVGGElement | undefined): [DOMPoint, DOMPoint] | undefined {
    const line = part?.querySelector<SVGPathElement>(".grip");
    if (!line) return undefined;
    const at = (length: number) => line.getPointAtLength(length).matrixTransform(line.getScreenCTM() ?? undefined);
    return [at(0), at(line.getTotalLength())];
  }

  private stretch(from?: DOMPoint, to?: PointerEvent, target?: SVGGElement): void {
    this.root.classList.toggle("connecting", from !== undefined);
    for (const part of this.parts.values()) part.classList.toggle("target", part === target);
    if (!from || !to) return;
    const { x, y } = this.root.getBoundingClientRect();
    const ends = { x1: from.x - x, y1: from.y - y, x2: to.clientX - x, y2: to.clientY - y };
    for (const [name, value] of Object.entries(ends)) this.band.setAttribute(name, String(value));
  }
}
