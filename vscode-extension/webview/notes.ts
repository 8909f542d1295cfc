// Finds a place for the number beside each arrow and state of a live diagram, clear of the picture's own text.

export interface Spot {
  x: number;
  y: number;
  /** Which end of the number lies there. */
  anchor: "start" | "end";
}

/** Room for the longest number, so that none moves as it grows. */
const [width, height, gap] = [34, 10, 4];
const shares = [0.55, 0.4, 0.7, 0.25, 0.85, 0.1];

function boxOf({ x, y, anchor }: Spot): DOMRect {
  return new DOMRect(anchor === "end" ? x - width : x, y - height + 1, width, height);
}

function overlap(a: DOMRect, b: DOMRect): number {
  const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(0, across) * Math.max(0, down);
}

/** The best first. */
function spotsBeside(part: SVGGElement): Spot[] {
  const line = part.querySelector<SVGPathElement>(".grip");
  if (!line) {
    const box = part.getBBox();
    const heights = [box.y - 3, box.y + box.height + height];
    return heights.flatMap((y): Spot[] => [
      { x: box.x + box.width - gap, y, anchor: "end" },
      { x: box.x + gap, y, anchor: "start" },
    ]);
  }
  return shares.flatMap((share) => {
    const { x, y } = line.getPointAtLength(line.getTotalLength() * share);
    return [y - 2, y + height].flatMap((level): Spot[] => [
      { x: x - gap, y: level, anchor: "end" },
      { x: x + gap, y: level, anchor: "start" },
    ]);
  });
}

/** For one picture, before anything is written on it. */
export class Spots {
  private readonly taken: DOMRect[];
  private readonly chosen = new Map<SVGGElement, Spot | undefined>();

  constructor(sheet: Element) {
    this.taken = [...sheet.querySelectorAll<SVGGraphicsElement>("text, .node")].map((each) => each.getBBox());
  }

  of(part: SVGGElement): Spot | undefined {
    if (this.chosen.has(part)) return this.chosen.get(part);
    const spots = spotsBeside(part);
    const covered = spots.map(boxOf).map((box) => this.taken.reduce((sum, other) => sum + overlap(box, other), 0));
    const best = spots[covered.indexOf(Math.min(...covered))];
    if (best) this.taken.push(boxOf(best));
    this.chosen.set(part, best);
    return best;
  }
}
