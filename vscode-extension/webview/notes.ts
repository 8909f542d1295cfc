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
    const { x, y, width: across } = part.getBBox();
    return [
      { x: x + across - gap, y: y - 2, anchor: "start" },
      { x: x + gap, y: y - 2, anchor: "end" },
    ];
  }
  return shares.flatMap((share): Spot[] => {
    const length = line.getTotalLength() * share;
    const [{ x, y }, next] = [line.getPointAtLength(length), line.getPointAtLength(length + 1)];
    // The two corners that the line does not run through.
    const [left, right] = (next.x - x) * (next.y - y) > 0.05 ? [y + height, y - 2] : [y - 2, y + height];
    return [
      { x: x - gap, y: left, anchor: "end" },
      { x: x + gap, y: right, anchor: "start" },
    ];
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
