// Probes over the steps of a run, with those of the run before as dashed lines.
import uPlot from "uplot";
import { element } from "./dom";
import type { Row, Value } from "../src/protocol";

const hues = ["blue", "red", "green", "purple", "yellow", "foreground"];
const mostPoints = 50_000;
const numberFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
const axisFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

const themeColour = (name: string) => getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);

function shown(value: Value | undefined): string {
  if (typeof value !== "number") return String(value ?? "none");
  return Math.abs(value) >= 1e6 ? Math.round(value).toLocaleString("en") : numberFormat.format(value);
}

/** The rows of one run. A long run is thinned evenly, and its last row is always kept. */
export class Recording {
  private kept: Row[] = [];
  private last?: Row;
  private count = 0;
  private stride = 1;

  constructor(private readonly probes: string[]) {}

  add(row: Row): void {
    this.last = row;
    if (this.count++ % this.stride === 0) this.kept.push(row);
    if (this.kept.length <= mostPoints) return;
    this.kept = this.kept.filter((_, place) => place % 2 === 0);
    this.stride *= 2;
  }

  has(probe: string): boolean {
    return this.probes.includes(probe) && this.last !== undefined;
  }

  /** At that step, or else the last that was recorded. */
  value(probe: string, step?: number): Value | undefined {
    const row = step === undefined ? this.last : this.kept.find((kept) => kept.step === step);
    return row?.values[this.probes.indexOf(probe)];
  }

  table(probes: string[]): uPlot.AlignedData {
    const rows = !this.last || this.kept.at(-1) === this.last ? this.kept : [...this.kept, this.last];
    const column = (place: number) =>
      rows.map(({ values }) => {
        const value = values[place];
        return typeof value === "number" || typeof value === "boolean" ? Number(value) : null;
      });
    return [rows.map(({ step }) => step), ...probes.map((probe) => column(this.probes.indexOf(probe)))];
  }
}

export class Chart {
  readonly root: HTMLElement;
  private readonly caption = element("figcaption");
  private readonly plot: uPlot;
  private readonly sizing: ResizeObserver;

  constructor(
    private readonly title: string,
    private readonly probes: string[],
    private readonly now: Recording,
    private readonly before: Recording,
  ) {
    const frame = element("div", { className: "plot" });
    this.root = element("figure", {}, this.caption, frame);
    const lines = (style: uPlot.Series) =>
      probes.map((_, place) => ({
        stroke: () => themeColour(`charts-${hues[place % hues.length] ?? ""}`),
        spanGaps: true,
        ...style,
      }));
    const faint = { stroke: () => "#8882", width: 1 };
    const axis: uPlot.Axis = {
      stroke: () => themeColour("descriptionForeground"),
      values: (_, ticks) => ticks.map((tick) => axisFormat.format(tick)),
      grid: faint,
      ticks: { ...faint, size: 4 },
    };
    const options: uPlot.Options = {
      width: 300,
      height: 130,
      legend: { show: false },
      cursor: { y: false },
      padding: [8, 12, 0, 0],
      scales: { x: { time: false } },
      axes: [{ ...axis, size: 26 }, axis],
      series: [{}, ...lines({ width: 2 }), ...lines({ width: 1, dash: [4, 4], points: { show: false } })],
      hooks: { setCursor: [(plot) => this.label(plot.data[0][plot.cursor.idx ?? -1])] },
    };
    this.plot = new uPlot(options, this.data(), frame);
    this.sizing = new ResizeObserver(() => this.plot.setSize({ width: frame.clientWidth, height: frame.clientHeight }));
    this.sizing.observe(frame);
  }

  update(): void {
    this.plot.setData(this.data());
    this.label();
  }

  destroy(): void {
    this.sizing.disconnect();
    this.plot.destroy();
  }

  private data(): uPlot.AlignedData {
    return uPlot.join([this.now.table(this.probes), this.before.table(this.probes)]);
  }

  private label(step?: number): void {
    const entries = this.probes.map((probe, place) => {
      const swatch = element("span", { className: "swatch" });
      swatch.style.background = `var(--vscode-charts-${hues[place % hues.length] ?? ""})`;
      const [value, earlier] = [shown(this.now.value(probe, step)), shown(this.before.value(probe, step))];
      return element(
        "span",
        { className: "probe" },
        swatch,
        `${probe} `,
        element("b", {}, value),
        this.before.has(probe) && earlier !== value && element("span", { className: "faint" }, ` (was ${earlier})`),
      );
    });
    const heading = [this.title, step === undefined ? "" : `step ${step}`].filter(Boolean).join(", ");
    this.caption.replaceChildren(...(heading ? [element("b", {}, heading)] : []), ...entries);
  }
}
