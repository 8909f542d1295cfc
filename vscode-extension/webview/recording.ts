// The rows of one run. A long run is thinned evenly, and its last row is always kept.
import type { Row, Value } from "../src/live";

const mostRows = 50_000;

/** An edit may change the probes, so each row remembers which it has. */
interface Entry extends Row {
  probes: string[];
}

export class Recording {
  probes: string[] = [];
  /** The steps at which the model was edited. */
  edits: number[] = [];
  private kept: Entry[] = [];
  private last?: Entry;
  private count = 0;
  private stride = 1;

  add(row: Row): void {
    if (this.last && row.step <= this.last.step) return;
    this.last = { ...row, probes: this.probes };
    if (this.count++ % this.stride === 0) this.kept.push(this.last);
    if (this.kept.length <= mostRows) return;
    this.kept = this.kept.filter((_, place) => place % 2 === 0);
    this.stride *= 2;
  }

  /** A copy that ends at that step. */
  upTo(step = Infinity): Recording {
    const kept = this.rows().filter((row) => row.step <= step);
    return Object.assign(new Recording(), this, {
      kept,
      last: kept.at(-1),
      edits: this.edits.filter((at) => at <= step),
    });
  }

  get lastStep(): number | undefined {
    return this.last?.step;
  }

  /** At that step or the nearest recorded before it; by default the last. Undefined if there is none. */
  value(probe: string, step = Infinity): Value | undefined {
    const valueIn = (row?: Entry) => row?.values[row.probes.indexOf(probe)];
    const rows = this.rows();
    for (let place = rows.length - 1; place >= 0; --place)
      if ((rows[place]?.step ?? 0) <= step) return valueIn(rows[place]);
    return undefined;
  }

  table(probes: string[]): [number[], ...(number | null)[][]] {
    const rows = this.rows();
    const column = (probe: string) =>
      rows.map((row) => {
        const value = row.values[row.probes.indexOf(probe)];
        return typeof value === "number" || typeof value === "boolean" ? Number(value) : null;
      });
    return [rows.map(({ step }) => step), ...probes.map(column)];
  }

  private rows(): Entry[] {
    return !this.last || this.kept.at(-1) === this.last ? this.kept : [...this.kept, this.last];
  }
}
