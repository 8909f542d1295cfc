// The Run panel: the controls and timeline of a live run, with its map, charts and panes.
import "./run.css";
import { Chart, type Comparison } from "./chart";
import { button, element, withCode } from "./dom";
import { LiveMap } from "./map";
import { AgentPane, ConsolePane, ProfilePane, SetupPane, Tabs } from "./panes";
import { Recording } from "./recording";
import { command, listen, send } from "./runHost";
import type { Probes, RunEvent, Setup, State, ToRun } from "../src/live";

const paces = [0, 1, 3, 10, 30, 100];

let model = "";
let sameModel = false;
/** The part of this run's set-up that cannot change while it runs. */
let fixedSetup = "";
let playAtOnce = false;
/** Unset while there is no run to talk to. */
let state: State | undefined;
let charts: Chart[] = [];
let redrawDue = false;
let logged = false;
let ended: number | undefined;
const runs: Comparison = { now: new Recording(), before: new Recording() };

const restart = (play: boolean) => send({ type: "restart", setup: setup.setup, play });
const setup: SetupPane = new SetupPane(() => restart(true), applySetup);
const agent = new AgentPane();
const output = new ConsolePane(() => (agent.absent ? undefined : agent.followed));
const profile = new ProfilePane();
const tabs = new Tabs(
  { "Set-up": setup.root, Agent: agent.root, Console: output.root, Profile: profile.root },
  (name) => {
    if (name === "Set-up") setup.load();
  },
);
const map = new LiveMap(
  (frame) => agent.show(frame.followed),
  (picked) => {
    agent.follow(picked);
    if (picked) tabs.show("Agent");
  },
);

const title = element("b");
const status = element("span", { role: "status", className: "status" });
const play = Object.assign(button("Play", playOrPause), { className: "primary play" });
const step = button("Step", () => command("step", {}));
const stop = button("Stop", () => send({ type: "stop" }));
const save = button("Export…", () => send({ type: "export" }));
const pin = button("Pin", togglePin);
pin.title = "Keep this run on the charts, to compare the next ones with";
const timeline = element("input", { type: "range", min: "0", ariaLabel: "Timeline" });
timeline.oninput = () => (status.textContent = `Go to step ${timeline.value}`);
timeline.onchange = () => void command("seek", { step: Math.min(timeline.valueAsNumber, state?.reached ?? 0) });
const pace = element(
  "select",
  { ariaLabel: "Pace", onchange: sendPace },
  ...paces.map((rate) => element("option", { value: String(rate) }, rate ? `${rate} a second` : "Full speed")),
);
const controls = element(
  "div",
  { className: "bar", role: "toolbar", ariaLabel: "Run", hidden: true },
  ...[title, play, step, button("Restart", () => restart(false)), stop, pace, timeline, status, pin, save],
  ...tabs.buttons.values(),
);
const notices = element("div", { role: "alert", className: "notices" }, "Press Run above a model to see it here.");
const figures = element("div", { className: "charts" });
document.body.append(controls, notices, element("div", { className: "results" }, map.root, figures, tabs.root));

function playOrPause(): unknown {
  if (state?.status === "playing") return command("pause", {});
  return state?.status === "paused" ? command("play", {}) : restart(true);
}

function fixedPartOf({ scenario, with: modules, seed, steps }: Setup): string {
  return JSON.stringify([scenario ?? "", [...(modules ?? [])].sort(), seed ?? "1", steps ?? ""]);
}

function applySetup(): unknown {
  const message = "its scenario, modules, seed or steps are not those of this one";
  if (fixedPartOf(setup.setup) !== fixedSetup) return showEdit({ event: "edit", status: "misfit", step: 0, message });
  // A refusal comes as the outcome of an edit too, and is shown as that.
  return command("set", { set: (setup.setup.set ?? []).map((pair) => pair.join("=")) }).catch(() => undefined);
}

function sendPace(): void {
  if (state) void command("pace", { steps_per_second: Number(pace.value) });
}

function togglePin(): void {
  pin.ariaPressed = String(pin.ariaPressed !== "true");
  if (pin.ariaPressed === "true") runs.before = runs.now.upTo();
  redraw();
}

/** What is about to be lost becomes the comparison, unless one is pinned. */
function replaceRecording(next: Recording): void {
  if (pin.ariaPressed !== "true" && runs.now.lastStep) runs.before = runs.now;
  runs.now = next;
}

function redraw(): void {
  if (redrawDue) return;
  redrawDue = true;
  requestAnimationFrame(() => {
    redrawDue = false;
    for (const chart of charts) chart.update();
  });
}

function showControls(): void {
  const labels = { playing: "Pause", paused: "Play", finished: "Run again", failed: "Run again" };
  play.textContent = labels[state?.status ?? "failed"];
  step.disabled = state?.status !== "paused";
  timeline.disabled = save.disabled = !state;
}

function showState(next: State): void {
  const first = !state;
  if (state?.status === "failed" && next.status !== "failed") notices.replaceChildren();
  state = next;
  if (first) {
    ended = undefined;
    sendPace();
    map.start(sameModel);
    if (playAtOnce && next.status === "paused") void command("play", {});
  }
  const end = next.last_step === null ? "" : ` of ${next.last_step}`;
  const words = {
    playing: "Step",
    paused: "Paused at step",
    finished: "Finished at step",
    failed: "Failed after step",
  };
  if (!timeline.matches(":active")) {
    status.textContent = `${words[next.status]} ${next.step}${next.status === "finished" ? "" : end}${next.time ? `, ${next.time}` : ""}`;
    // A run that `until` has ended will never reach its last step.
    ended = next.status === "finished" ? next.step : next.reached === ended ? ended : undefined;
    timeline.max = String(ended ?? Math.max(next.last_step ?? 0, next.reached));
    timeline.value = String(next.step);
  }
  runs.step = next.step < next.reached ? next.step : undefined;
  showControls();
  redraw();
}

function showCharts({ probes, charts: declared }: Probes): void {
  runs.now.probes = probes;
  for (const chart of charts) chart.destroy();
  const alone = probes.filter((probe) => !declared.some((chart) => chart.probes.includes(probe)));
  charts = [...declared, ...alone.map((probe) => ({ title: "", probes: [probe] }))].map(
    (chart) => new Chart(chart.title, chart.probes, runs),
  );
  const none = element("p", { className: "faint" }, "This model has no probe, so there is no chart.");
  figures.replaceChildren(...(charts.length > 0 ? charts.map((chart) => chart.root) : [none]));
  redraw();
}

function notice(className: string, text: string, ...actions: HTMLElement[]): void {
  notices.append(element("p", {}, element("span", { className }, ...withCode(text)), ...actions));
}

function showError({ message, step, agent, stack }: RunEvent & { event: "error" }): void {
  const when = typeof step === "number" ? `In step ${step}${agent ? `, ${agent}` : ""}: ` : "";
  const places = stack.map(({ name, location }) => {
    const place = `${decodeURIComponent(location.uri.split("/").at(-1) ?? "")}:${location.range.start.line + 1}`;
    return button(name ? `${name}, ${place}` : place, () => send({ type: "open", location }));
  });
  notice("error", when + message, ...places);
}

function showEdit({ status, step, message, probes, charts }: RunEvent & { event: "edit" }): void {
  if (state?.status !== "failed" || status === "applied") notices.replaceChildren();
  if (status === "withdrawn") return;
  if (status === "incoherent")
    return notice(
      "warning",
      `The run goes on as it was, because of a fault: ${message?.replace(/^--set (\S+?):\d+:\d+:/, "in `$1`,") ?? ""}`,
    );
  if (status === "misfit")
    return notice(
      "warning",
      `This edit needs a new run: ${message ?? ""}`,
      button("Restart now", () => restart(true)),
    );
  if (message) notice("warning", `The edit applies, but ${message}`);
  if (!runs.now.edits.includes(step)) runs.now.edits.push(step);
  if (tabs.shown === "Set-up") setup.load();
  if (probes && charts) showCharts({ probes, charts });
}

function begin(event: ToRun & { event: "begin" }): void {
  sameModel = event.uri === model;
  [model, playAtOnce, state, logged] = [event.uri, event.play, undefined, false];
  fixedSetup = fixedPartOf(event.setup);
  replaceRecording(new Recording());
  if (!sameModel && pin.ariaPressed !== "true") runs.before = new Recording();
  const fromForm = sameModel && JSON.stringify(event.setup) === JSON.stringify(setup.setup);
  if (!fromForm) setup.setup = event.setup;
  if (tabs.shown === "Set-up") setup.load();
  const { scenario, set = [], with: modules = [] } = event.setup;
  title.textContent = [event.title, scenario, set.length + modules.length > 0 && "changed"].filter(Boolean).join(", ");
  status.textContent = "Starting…";
  agent.followed = undefined;
  map.stop();
  map.root.hidden ||= !sameModel;
  for (const chart of charts.splice(0)) chart.destroy();
  for (const part of [notices, figures]) part.replaceChildren();
  for (const pane of [output, profile]) pane.clear();
  controls.hidden = stop.disabled = false;
  showControls();
}

async function exportTo(folder: string): Promise<void> {
  await command("export", { folder });
  send({ type: "pictures", pictures: charts.map((chart) => chart.picture()), map: map.picture() });
}

listen((event) => {
  switch (event.event) {
    case "begin":
      return begin(event);
    case "start":
      return showCharts(event);
    case "state":
      return showState(event);
    case "rows":
      for (const row of event.rows) runs.now.add(row);
      return redraw();
    case "cut":
      return replaceRecording(runs.now.upTo(event.step));
    case "edit":
      return showEdit(event);
    case "error":
      return showError(event);
    case "log":
      if (!logged && !tabs.shown) tabs.show("Console");
      logged = true;
      return output.write(event.step === undefined ? event.text : `step ${event.step}: ${event.text}`);
    case "form":
      return setup.show(event.form);
    case "exportTo":
      return void exportTo(event.folder);
    case "end":
      status.textContent =
        (event.status === "failed" ? "Failed" : "Stopped") + (state ? ` after step ${state.step}` : "");
      state = undefined;
      stop.disabled = true;
      map.stop();
      return showControls();
  }
});
// VS Code has no condition for a key binding that holds within this page.
document.addEventListener("keydown", (event) => {
  if (event.key !== "F5" || !event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  restart(true);
});
// A command that the run refuses, wherever it was given.
window.onunhandledrejection = ({ reason }) => notice("error", (reason as Error).message);
new MutationObserver(redraw).observe(document.body, { attributes: true }); // The theme has changed.
