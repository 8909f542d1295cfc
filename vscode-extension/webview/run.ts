// The Run panel: progress, charts of the probes, the log, and the error that ended a run.
import "./run.css";
import { Chart, Recording } from "./chart";
import { button, element, withCode } from "./dom";
import type { FromRun, RunStart, ToRun } from "../src/protocol";

const mostLogLines = 1000;
const host = acquireVsCodeApi();
const send = (message: FromRun) => host.postMessage(message);

const title = element("b");
const status = element("span", { role: "status" }, "Press Run above a model to see its results here.");
const progress = element("progress", { hidden: true, ariaLabel: "Progress" });
const stop = Object.assign(
  button("Stop", () => send({ type: "stop" })),
  { hidden: true },
);
const again = Object.assign(
  button("Run again", () => send({ type: "again" })),
  { hidden: true },
);
const failures = element("div", { role: "alert" });
const figures = element("div", { className: "charts" });
const log = element("div", { className: "log", role: "log" });
document.body.append(
  element("div", { className: "bar" }, title, progress, status, stop, again),
  element("div", { className: "results" }, failures, figures, log),
);

let model = "";
let lastStep: number | null = null;
let recording = new Recording([]);
let charts: Chart[] = [];
let redrawDue = false;

function redraw(): void {
  if (redrawDue) return;
  redrawDue = true;
  requestAnimationFrame(() => {
    redrawDue = false;
    for (const chart of charts) chart.update();
    if (!log.matches(":hover")) log.scrollTop = log.scrollHeight;
  });
}

function setRunning(running: boolean): void {
  stop.hidden = progress.hidden = !running;
  again.hidden = running;
}

function showStep(step: number): void {
  status.textContent = `Step ${step}` + (lastStep === null ? "" : ` of ${lastStep}`);
  if (lastStep) progress.value = step / lastStep;
}

function start({ probes, charts: declared, last_step }: RunStart): void {
  const before = recording;
  recording = new Recording(probes);
  lastStep = last_step;
  const alone = probes.filter((probe) => !declared.some((chart) => chart.probes.includes(probe)));
  charts = [...declared, ...alone.map((probe) => ({ title: "", probes: [probe] }))].map(
    (chart) => new Chart(chart.title, chart.probes, recording, before),
  );
  figures.replaceChildren(...charts.map((chart) => chart.root));
  figures.hidden = charts.length === 0;
  if (charts.length === 0) log.append(element("div", {}, "This model has no probe, so there is nothing to draw."));
}

function showError({ message, step, agent, stack }: ToRun & { event: "error" }): void {
  const when = typeof step === "number" ? `In step ${step}${agent ? `, ${agent}` : ""}: ` : "";
  const places = stack.map(({ name, location }) => {
    const place = `${decodeURIComponent(location.uri.split("/").at(-1) ?? "")}:${location.range.start.line + 1}`;
    return button(name ? `${name}, ${place}` : place, () => send({ type: "open", location }));
  });
  failures.append(
    element(
      "p",
      { className: "failure" },
      element("span", { className: "error" }, when, ...withCode(message)),
      ...places,
    ),
  );
}

function receive(event: ToRun): void {
  switch (event.event) {
    case "begin":
      if (event.uri !== model) recording = new Recording([]);
      model = event.uri;
      title.textContent = event.title;
      status.textContent = "Starting…";
      progress.removeAttribute("value");
      for (const chart of charts.splice(0)) chart.destroy();
      for (const part of [failures, log]) part.replaceChildren();
      figures.hidden = true;
      return setRunning(true);
    case "start":
      return start(event);
    case "rows":
      for (const row of event.rows) recording.add(row);
      showStep(event.rows.at(-1)?.step ?? 0);
      return redraw();
    case "progress":
      return showStep(event.step);
    case "log":
      log.append(element("div", {}, event.step === undefined ? event.text : `step ${event.step}: ${event.text}`));
      if (log.childElementCount > mostLogLines) log.firstElementChild?.remove();
      redraw();
      return;
    case "error":
      return showError(event);
    case "end": {
      const outcome = { ok: "Finished", failed: "Failed", interrupted: "Stopped" }[event.status];
      const time = event.seconds && event.seconds >= 0.1 ? `, after ${event.seconds.toFixed(1)} s` : "";
      status.textContent = outcome + (event.step ? ` at step ${event.step}` : "") + time;
      return setRunning(false);
    }
  }
}

window.addEventListener("message", ({ data }: MessageEvent<ToRun>) => receive(data));
new MutationObserver(redraw).observe(document.body, { attributes: true }); // The theme has changed.
send({ type: "ready" });
