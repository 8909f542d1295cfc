// Holds a run's events while the Run panel is busy with earlier ones, so that a fast run cannot bury the editor.
import type { Row, ToRun } from "./live";

const mostLines = 1000;
const mostRows = 400;
/** Up to this step every row is kept. */
const wholeSteps = 50_000;

function thinned(rows: Row[]): Row[] {
  if (rows.length <= mostRows || (rows.at(-1)?.step ?? 0) <= wholeSteps) return rows;
  return rows.filter(({ step }, place) => step <= wholeSteps || (rows.length - place) % 2 === 1);
}

export class Backlog {
  private events: ToRun[] = [];
  private lines = 0;

  add(event: ToRun): void {
    if (event.event === "log" && ++this.lines > mostLines) this.dropFirstLine();
    // Only the latest progress matters, as long as nothing else has happened since.
    if (event.event === "state" && event.status === "playing") {
      const earlier = this.recent().find((held) => held.event === "state");
      if (earlier) this.events.splice(this.events.indexOf(earlier), 1);
    }
    const rows = this.recent().find((held) => held.event === "rows");
    if (event.event === "rows" && rows) rows.rows = thinned([...rows.rows, ...event.rows]);
    else this.events.push(event);
  }

  take(): ToRun[] {
    this.lines = 0;
    return this.events.splice(0);
  }

  /** Those since the last that was more than progress. */
  private recent(): ToRun[] {
    const isProgress = (event?: ToRun) =>
      event?.event === "rows" || event?.event === "log" || (event?.event === "state" && event.status === "playing");
    let first = this.events.length;
    while (isProgress(this.events[first - 1])) --first;
    return this.events.slice(first);
  }

  private dropFirstLine(): void {
    const first = this.events.findIndex(({ event }) => event === "log");
    this.events.splice(first, 1);
  }
}
