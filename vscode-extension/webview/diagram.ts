// The diagram editor's page: a toolbar, the picture, and below it the selected part's actions and the faults.
import "./diagram.css";
import { type Action, deletePart, describe, diagramActions, isNode, openPart, partActions } from "./actions";
import { Canvas } from "./canvas";
import { button, element, withCode } from "./dom";
import { listen, perform, send } from "./host";
import { trafficNotes } from "./traffic";
import { canStopAt, type Fault, type Picture } from "../src/protocol";

const zoomStep = 1.25;
const panStep = 40;
const hints: Record<Picture["kind"], string> = {
  activity: "Click a node or an arrow to change it. Drag from one node to another to connect them.",
  machine: "Click a state or an arrow to change it. Drag from one state to another to connect them.",
  classes: "Click a kind to add to it or edit it. Double-click to open its code.",
  schedule: "Double-click a phase to open its code.",
};

let picture: Picture | undefined;
let selected: string | undefined;
const partOf = (id: string | undefined) => picture?.elements.find((part) => part.id === id);

const canvas = new Canvas({
  select,
  open(id) {
    const part = partOf(id);
    if (part) openPart(part);
  },
  draggable(id) {
    const part = partOf(id);
    return part !== undefined && (isNode(part) || part.role === "edge");
  },
  drop(id, on, nearStart) {
    const [part, target] = [partOf(id), partOf(on)];
    if (!part || !target) return;
    if (isNode(part)) perform({ verb: "connect", from: part.name, to: target.name });
    else perform({ verb: "reconnect", edge: id, [nearStart ? "from" : "to"]: target.name });
  },
});
const diagrams = element("select", { ariaLabel: "Diagram" });
diagrams.onchange = () => send({ type: "show", diagram: diagrams.value });
const additions = element("span", { className: "group" });
const selection = element("div", { className: "bar selection", role: "toolbar", ariaLabel: "Selection" });
const faults = element("div", { className: "faults", role: "status" });
document.body.append(
  element("div", { className: "bar", role: "toolbar", ariaLabel: "Additions" }, diagrams, additions),
  element(
    "div",
    { className: "stage" },
    canvas.root,
    faults,
    element(
      "div",
      { className: "tools", role: "toolbar", ariaLabel: "View" },
      button("↶", () => send({ type: "undo" }), "Undo"),
      button("↷", () => send({ type: "redo" }), "Redo"),
      button("+", () => canvas.zoom(zoomStep), "Zoom in"),
      button("−", () => canvas.zoom(1 / zoomStep), "Zoom out"),
      button("□", () => canvas.fit(), "Fit"),
      button("⇩", () => send({ type: "export" }), "Export"),
    ),
  ),
  selection,
);

const buttons = (actions: Action[]) => actions.map(([label, run]) => button(label, run));

/** By default those of the selected part, or else all. */
function showFaults(list: Fault[] = partOf(selected)?.faults ?? []): void {
  if (list.length === 0) list = picture?.faults ?? [];
  faults.replaceChildren(
    ...list.map(({ message, severity }) => element("div", { className: severity }, ...withCode(message))),
  );
}

function select(id: string | undefined): void {
  if (id !== selected) showSelection(id);
}

function showSelection(id: string | undefined): void {
  if (!picture) return;
  const part = partOf(id);
  selected = part?.id;
  canvas.mark(selected);
  showFaults();
  if (part) selection.replaceChildren(element("b", {}, describe(part)), ...buttons(partActions(picture, part)));
  else selection.replaceChildren(element("span", { className: "faint" }, hints[picture.kind]));
  if (part && canStopAt(picture.kind, part))
    selection.append(button("Breakpoint", () => send({ type: "breakpoint", part })));
}

function show(next: Picture, made: string | undefined): void {
  const [redrawn, continues] = [picture?.svg !== next.svg, picture?.name === next.name];
  // Places shift with each edit of the text, and rebuilding the page for that would take away the focus.
  const unplaced = (shown?: Picture) =>
    JSON.stringify(shown, (key, value: unknown) => (key === "code" ? undefined : value));
  if (picture && unplaced(picture) === unplaced(next)) {
    for (const [place, part] of picture.elements.entries()) part.code = next.elements[place]?.code;
    return showFaults();
  }
  picture = next;
  diagrams.replaceChildren(...next.diagrams.map((name) => element("option", { selected: name === next.name }, name)));
  additions.replaceChildren(...buttons(diagramActions(next)));
  if (redrawn) canvas.show(next.svg, new Map(next.elements.map((part) => [part.id, describe(part)])), continues);
  showSelection(next.elements.find(({ name }) => name === made)?.id ?? (continues ? selected : undefined));
  canvas.mark(selected, document.hasFocus() && !document.querySelector("dialog"));
}

function keyAction({ key, ctrlKey, metaKey, shiftKey, target }: KeyboardEvent): (() => void) | undefined {
  if (!(target instanceof Element) || target.closest("dialog, select")) return undefined;
  if (ctrlKey || metaKey) {
    // Older versions of VS Code do not apply the key binding of Run Model within this page.
    const type = ({ z: shiftKey ? "redo" : "undo", y: "redo", f5: shiftKey ? undefined : "run" } as const)[
      key.toLowerCase()
    ];
    return type && (() => send({ type }));
  }
  const part = partOf(selected);
  const keys: Record<string, (() => void) | undefined> = {
    Delete: part && (() => deletePart(part)),
    Backspace: part && (() => deletePart(part)),
    Enter: target instanceof SVGGElement ? () => selection.querySelector("button")?.focus() : undefined,
    Escape: () => select(undefined),
    "+": () => canvas.zoom(zoomStep),
    "-": () => canvas.zoom(1 / zoomStep),
    "0": () => canvas.fit(),
    ArrowLeft: () => canvas.scroll(panStep, 0),
    ArrowRight: () => canvas.scroll(-panStep, 0),
    ArrowUp: () => canvas.scroll(0, panStep),
    ArrowDown: () => canvas.scroll(0, -panStep),
  };
  return keys[key];
}

document.addEventListener("keydown", (event) => {
  const action = keyAction(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation(); // VS Code would act on it too.
  action();
});

listen((message) => {
  if (message.type === "picture") show(message.picture, message.select);
  else if (message.type === "traffic") canvas.annotate(trafficNotes(picture, message.traffic));
  else if (message.type === "debugging") canvas.markDebugging(message.current, message.breakpoints);
  else showFaults([{ message: message.message, severity: "error" }]);
});
