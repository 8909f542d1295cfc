// What can be done with a diagram, and with the part of it that is selected.
import {
  addAttribute,
  addKind,
  addPopulation,
  addProbe,
  addToCells,
  applyStereotype,
  editKind,
  theWorld,
} from "./classForms";
import { choose, fillIn } from "./dialogs";
import { ask, perform, send, submit } from "./host";
import type { Gesture, Part, Picture } from "../src/protocol";

export type Action = [label: string, run: () => unknown];

const nodeRoles = ["start", "end", "any", "action", "decision", "faulty", "state", "composite"];

export const isNode = (part: Part) => nodeRoles.includes(part.role);

const isOwnKind = ({ role, name }: Part) => ["kind", "stereotype"].includes(role) && !["", "Cell"].includes(name);

export function describe(part: Part): string {
  if (part.role !== "edge") return part.name || (part.role === "kind" ? theWorld : part.role);
  return `${part.from} → ${part.to}` + (part.guard ? ` [${part.guard}]` : "");
}

export function openPart(part: Part): void {
  if (part.diagram) send({ type: "show", diagram: part.diagram });
  else if (part.code) send({ type: "open", location: part.code });
}

export function deletePart(part: Part): void {
  if (part.role === "edge") perform({ verb: "deleteEdge", edge: part.id });
  else if (isNode(part)) perform({ verb: "deleteNode", node: part.name });
  else if (isOwnKind(part)) perform({ verb: "delete", kind: part.name, declaration: part.name });
}

async function addNode(wanted: "actions" | "decisions", edge?: string): Promise<void> {
  const title = wanted === "actions" ? "Add an action" : "Add a decision";
  choose(title, await ask("choices", { wanted }), (name) => perform({ verb: "addNode", name, edge }), {
    typed: "as typed",
  });
}

function addState(parent: string): void {
  const fields = [
    { label: "Name", placeholder: "Made up if you give none" },
    { label: "Instant", checkbox: true, help: "An instant state is left in the turn in which it is entered." },
  ];
  fillIn("Add a state", fields, ([name = "", instant]) =>
    submit({ verb: "addState", name, parent, instant: !!instant }),
  );
}

function rename(old: string, gesture: (name: string) => Gesture): void {
  const fields = [{ label: "Name", value: old, required: true }];
  fillIn(`Rename \`${old}\``, fields, ([name = ""]) => submit(gesture(name)), undefined, "Rename");
}

function addStep(picture: Picture): void {
  const [name = "", kind = ""] = picture.name.split(".").reverse();
  perform({ verb: "addStep", kind, name });
}

async function addDiagram(picture: Picture, selectedKind?: string): Promise<void> {
  const { kinds } = await ask("classForm", { kind: "" });
  const owner = selectedKind ?? picture.name.split(".")[0] ?? "";
  const owners = [...new Set([...kinds, ...(selectedKind ? [selectedKind] : []), theWorld])];
  let number = 1;
  while (picture.diagrams.some((name) => name.split(".").at(-1) === `plan${number}`)) ++number;
  const fields = [
    { label: "Diagram", options: ["Activity", "State machine"] },
    { label: "Of", options: owners, value: owners.includes(owner) ? owner : undefined },
    { label: "Name", value: `plan${number}`, required: true },
  ];
  fillIn("New diagram", fields, ([sort, kind = "", name = ""]) =>
    submit({ verb: sort === "Activity" ? "addActivity" : "addMachine", kind: kind === theWorld ? "" : kind, name }),
  );
}

function chooseNode(picture: Picture, end: "from" | "to", take: (name: string) => void): void {
  const barred = end === "from" ? ["end"] : ["start", "any"];
  const names = picture.elements.filter((part) => isNode(part) && !barred.includes(part.role)).map(({ name }) => name);
  // A machine's picture shows these only once an arrow names them.
  const composites = picture.elements.filter(({ role }) => role === "composite").map(({ name }) => `${name}.`);
  if (picture.kind === "machine")
    for (const place of ["", ...composites])
      names.push(...(end === "to" ? [`${place}end`] : [`${place}start`, `${place}any`]));
  const choices = [...new Set(names)].map((name) => ({ name }));
  choose(end === "from" ? "The arrow comes from" : "The arrow goes to", choices, take);
}

async function chooseCode(title: string, current: string, take: (code: string) => void): Promise<void> {
  choose(title, await ask("choices", { wanted: "actions" }), take, { current, none: "nothing", typed: "as typed" });
}

async function setGuard(picture: Picture, edge: Part): Promise<void> {
  const take = (guard: string) => perform({ verb: "setGuard", edge: edge.id, guard });
  const options = { current: edge.guard, none: "no guard" };
  if (picture.kind === "activity") {
    const outcomes = await ask("outcomes", { node: edge.from });
    return choose(
      "Take this arrow on",
      outcomes.map((name) => ({ name })),
      take,
      options,
    );
  }
  const others = [
    ...["1 step", "5 steps", "10 steps"].map((time) => ({
      name: `after ${time}`,
      doc: "Type `after` for another time.",
    })),
    { name: "else", doc: "When no other rule of this state holds." },
  ];
  const choices = [...(await ask("choices", { wanted: "decisions" })), ...others];
  choose("Take this arrow when", choices, take, { ...options, typed: "as typed" });
}

function edgeActions(picture: Picture, part: Part): Action[] {
  const edge = part.id;
  const own: Action[] =
    picture.kind === "activity"
      ? [
          ["Insert action…", () => addNode("actions", edge)],
          ["Insert decision…", () => addNode("decisions", edge)],
        ]
      : [
          [
            "Effect…",
            () => chooseCode("On the way, do", part.effect, (code) => perform({ verb: "setEffect", edge, code })),
          ],
        ];
  return [
    ...own,
    ["Guard…", () => setGuard(picture, part)],
    ["From…", () => chooseNode(picture, "from", (from) => perform({ verb: "reconnect", edge, from }))],
    ["To…", () => chooseNode(picture, "to", (to) => perform({ verb: "reconnect", edge, to }))],
    ["Delete", () => deletePart(part)],
  ];
}

function nodeActions(picture: Picture, part: Part): Action[] {
  const node = part.name;
  const connect: Action = [
    "Connect to…",
    () => chooseNode(picture, "to", (to) => perform({ verb: "connect", from: node, to })),
  ];
  const connectFrom: Action = [
    "Connect from…",
    () => chooseNode(picture, "from", (from) => perform({ verb: "connect", from, to: node })),
  ];
  if (part.role === "end") return [connectFrom];
  if (part.role === "start" || part.role === "any") return [connect];
  const actions: Action[] = [connect, connectFrom];
  if (picture.kind === "activity") {
    const change = async () =>
      choose(
        `Change \`${node}\` to`,
        await ask("choices", { node }),
        (name) => perform({ verb: "setOperation", node, name }),
        {
          current: node,
          typed: "as typed",
        },
      );
    actions.unshift(["Change…", change]);
    if (picture.elements.some(({ from, guard }) => from === node && ["yes", "no"].includes(guard)))
      actions.push(["Swap yes and no", () => perform({ verb: "swapYesAndNo", node })]);
  } else {
    for (const [label, name] of [
      ["Entry", "entry"],
      ["Do", "do"],
      ["Exit", "exit"],
    ] as const) {
      const take = (code: string) => perform({ verb: "setStateCode", node, part: name, code });
      actions.push([`${label}…`, () => chooseCode(`\`${node}\`: ${name}`, part[name], take)]);
    }
    actions.push(
      ["Add inner state…", () => addState(node)],
      ["Rename…", () => rename(node, (name) => ({ verb: "renameState", node, name }))],
    );
  }
  return [...actions, ["Delete", () => deletePart(part)]];
}

export function partActions(picture: Picture, part: Part): Action[] {
  const open: Action[] = part.diagram || part.code ? [["Open", () => openPart(part)]] : [];
  if (part.role === "edge") return edgeActions(picture, part);
  if (isNode(part)) return [...nodeActions(picture, part), ...open];
  const edit: Action[] = [["Edit…", () => editKind(part.name)]];
  if (isOwnKind(part)) edit.push(["Delete", () => deletePart(part)]);
  if (part.role === "stereotype") return [...edit, ...open];
  if (part.role !== "kind") return open;
  if (part.name === "") return [["Add attribute…", () => addAttribute("")], ...edit];
  const ofAgents: Action[] = [
    ["Create…", () => addPopulation(part.name)],
    ["Add subkind…", () => addKind(part.name)],
  ];
  return [
    ["Add attribute…", () => addAttribute(part.name)],
    ["Apply stereotype…", () => applyStereotype(part.name)],
    ...(part.name === "Cell" ? [] : ofAgents),
    ["Add diagram…", () => addDiagram(picture, part.name)],
    ...edit,
    ...open,
  ];
}

export function diagramActions(picture: Picture): Action[] {
  const ownName = picture.name.split(".").at(-1) ?? "";
  const ofWhole: Action[] = [
    ["Rename diagram…", () => rename(ownName, (name) => ({ verb: "renameDiagram", name }))],
    ["Delete diagram", () => perform({ verb: "deleteDiagram" })],
  ];
  const own: Record<Picture["kind"], Action[]> = {
    activity: [
      ["Add action…", () => addNode("actions")],
      ["Add decision…", () => addNode("decisions")],
      ["Do each turn", () => addStep(picture)],
      ...ofWhole,
    ],
    machine: [["Add state…", () => addState("")], ...ofWhole],
    classes: [
      ["Add kind…", () => addKind("")],
      ["Cells…", addToCells],
      ["Add probe…", addProbe],
    ],
    schedule: [],
  };
  return [...own[picture.kind], ["New diagram…", () => addDiagram(picture)]];
}
