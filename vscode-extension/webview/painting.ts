// Paints the layers of a frame, and finds the agent at a point of it.
import { element, themeColour } from "./dom";
import type { Agent, Layer } from "../src/live";

type Pen = CanvasRenderingContext2D;

/** Corners on the unit circle, clockwise from the top. Every second corner of a star is drawn in. */
const corners: Record<string, number> = { triangle: 3, arrow: 3, diamond: 4, star: 10 };

/** Lets the browser work out each CSS colour, as the four bytes of a pixel. */
function pixelsOf(palette: string[]): Uint32Array {
  const pen = element("canvas", { width: palette.length + 1, height: 1 }).getContext("2d", {
    willReadFrequently: true,
  });
  if (!pen) return new Uint32Array();
  for (const [place, colour] of palette.entries()) {
    pen.fillStyle = colour;
    pen.fillRect(place, 0, 1, 1);
  }
  return new Uint32Array(pen.getImageData(0, 0, palette.length + 1, 1).data.buffer);
}

/** A mixture takes the browser longer to read than a mark takes to paint. */
function plainColours(palette: string[]): string[] {
  const bytes = new Uint8Array(pixelsOf(palette).buffer);
  const hexOf = (byte: number) => byte.toString(16).padStart(2, "0");
  return palette.map((_, place) => `#${Array.from(bytes.subarray(4 * place, 4 * place + 4), hexOf).join("")}`);
}

/** From the north-western corner, clockwise, in cells. */
const hexagon = [
  [0, 1 / 6],
  [0.5, -1 / 6],
  [1, 1 / 6],
  [1, 5 / 6],
  [0.5, 7 / 6],
  [0, 5 / 6],
] as const;

function paintHexagons(pen: Pen, cells: NonNullable<Layer["cells"]>, palette: string[]): void {
  const [width, height] = [cells.width / cells.columns, cells.height / cells.rows];
  const paths = palette.map(() => new Path2D());
  for (const [place, colour] of cells.colours.entries()) {
    const row = Math.floor(place / cells.columns);
    const column = (place % cells.columns) + (row % 2 ? -cells.stagger : cells.stagger);
    for (const [corner, [x, y]] of hexagon.entries())
      paths[colour]?.[corner === 0 ? "moveTo" : "lineTo"](cells.x + (column + x) * width, cells.y + (row + y) * height);
  }
  for (const [colour, path] of paths.entries()) {
    pen.fillStyle = palette[colour] ?? "grey";
    pen.fill(path);
  }
}

function paintCells(pen: Pen, { cells, palette }: Layer): void {
  if (!cells?.colours.length) return;
  if (cells.stagger) return paintHexagons(pen, cells, palette);
  const pixels = pixelsOf(palette);
  const bytes = new Uint8ClampedArray(Uint32Array.from(cells.colours, (colour) => pixels[colour] ?? 0).buffer);
  const tile = element("canvas", { width: cells.columns, height: cells.rows });
  tile.getContext("2d")?.putImageData(new ImageData(bytes, cells.columns, cells.rows), 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(tile, cells.x, cells.y, cells.width, cells.height);
}

function pathOf({ parts }: Layer["shapes"][number]): Path2D {
  const path = new Path2D();
  for (const part of parts)
    for (let place = 0; place < part.length; place += 2)
      path[place === 0 ? "moveTo" : "lineTo"](part[place] ?? 0, part[place + 1] ?? 0);
  return path;
}

function paintMark(pen: Pen, x: number, y: number, radius: number, symbol: string): void {
  if (radius <= 1.5) return pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  const count = corners[symbol] ?? 0;
  pen.beginPath();
  if (symbol === "square") pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else if (count === 0) pen.arc(x, y, radius, 0, 2 * Math.PI);
  for (let corner = 0; corner < count; ++corner) {
    const [angle, reach] = [(2 * Math.PI * corner) / count, radius * (symbol === "star" && corner % 2 ? 0.55 : 1.25)];
    pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
    if (symbol === "arrow" && corner === 1) pen.lineTo(x, y);
  }
  pen.closePath();
  pen.fill();
  pen.stroke();
}

export function paintLayer(pen: Pen, layer: Layer): void {
  const colourOf = (place = 0) => layer.palette[place] ?? "grey";
  const outline = { strokeStyle: "#80808099", lineWidth: 0.5 };
  paintCells(pen, layer);
  for (const shape of layer.shapes) {
    const path = pathOf(shape);
    pen.fillStyle = colourOf(shape.colour);
    Object.assign(pen, shape.area ? outline : { strokeStyle: colourOf(shape.colour), lineWidth: 1.5 });
    if (shape.area) pen.fill(path, "evenodd");
    pen.stroke(path);
  }
  Object.assign(pen, outline);
  const { x, y, radius, colour, symbol } = layer.marks;
  const fills = plainColours(layer.palette);
  for (const [place, east] of x.entries()) {
    if (place === 0 || colour[place] !== colour[place - 1]) pen.fillStyle = fills[colour[place] ?? 0] ?? "grey";
    paintMark(pen, east, y[place] ?? 0, radius[place] ?? radius[0] ?? 1, symbol[place] ?? symbol[0] ?? "");
  }
  Object.assign(pen, { fillStyle: themeColour("foreground"), font: "11px sans-serif" });
  for (const label of layer.labels) pen.fillText(label.text, label.x + 5, label.y - 5);
}

function cellAt({ kind, cells }: Layer, x: number, y: number): Agent | undefined {
  if (!cells) return undefined;
  const [first, across, down, inRow] = cells.ids;
  const row = Math.floor(((y - cells.y) / cells.height) * down);
  const column = Math.floor(((x - cells.x) / cells.width) * across - (row % 2 ? -cells.stagger : cells.stagger));
  const inside = column >= 0 && column < across && row >= 0 && row < down;
  return inside ? { kind, agent: first - row * inRow + column } : undefined;
}

/** The nearest mark within reach, or else the topmost shape there, or else the cell. `pen` has no transform. */
export function agentAt(pen: Pen, layers: Layer[], x: number, y: number): Agent | undefined {
  const reach = 6;
  let nearest: Agent | undefined;
  let least = reach;
  for (const { kind, marks } of layers)
    for (const [place, agent] of marks.id.entries()) {
      const gap =
        Math.hypot((marks.x[place] ?? 0) - x, (marks.y[place] ?? 0) - y) -
        (marks.radius[place] ?? marks.radius[0] ?? 0);
      if (gap <= least) [nearest, least] = [{ kind, agent }, gap];
    }
  if (nearest) return nearest;
  pen.lineWidth = reach;
  for (const { kind, shapes } of layers)
    for (const shape of shapes)
      if (shape.area ? pen.isPointInPath(pathOf(shape), x, y, "evenodd") : pen.isPointInStroke(pathOf(shape), x, y))
        nearest = { kind, agent: shape.id };
  return nearest ?? layers.map((layer) => cellAt(layer, x, y)).find(Boolean);
}
