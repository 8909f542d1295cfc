// The shapes of the server's own messages, and of those between the extension and its webviews. Runs are in live.ts.
import type { Traffic } from "./live";

export interface Position {
  line: number;
  character: number;
}

export interface Location {
  uri: string;
  range: { start: Position; end: Position };
}

/** What a code lens passes to its command. */
export interface Target {
  uri: string;
  position?: Position;
  scenario?: string;
  experiment?: string;
}

export interface Fault {
  message: string;
  severity: "error" | "warning";
}

/** A part of a picture. Its id is that of a group in the SVG. */
export interface Part {
  id: string;
  role: string;
  name: string;
  from: string;
  to: string;
  guard: string;
  effect: string;
  entry: string;
  do: string;
  exit: string;
  faults: Fault[];
  code?: Location;
  diagram?: string;
  place?: PartPlace;
}

/** File, line, column, last line and end column, as a run counts them. */
export type PartPlace = [string, number, number, number, number];

/** The debugger stops at the nodes of an activity, and at the states and rules of a machine. */
export function canStopAt(kind: Picture["kind"], { role, from, place }: Part): boolean {
  if (!place || ["start", "end", "any"].includes(role)) return false;
  return role !== "edge" || (kind === "machine" && from !== "start");
}

export interface Picture {
  name: string;
  kind: "classes" | "schedule" | "activity" | "machine";
  /** The file that gestures edit. */
  uri: string;
  /** The server leaves these out while a large model waits to be checked whole. */
  diagrams: string[];
  svg: string;
  elements: Part[];
  faults: Fault[];
}

export interface Choice {
  name: string;
  origin?: string;
  doc?: string;
  code?: string;
}

export interface Tag {
  name: string;
  signature: string;
  doc: string;
  required: boolean;
  initial: string;
  suggestions: string[];
}

/** Something that is written about a kind. Its fields are listed in lang/editing/forms.hpp. */
export interface Declaration {
  sort: "kind" | "attribute" | "channel" | "stereotype" | "probe" | "creation";
  label: string;
  code: string;
  fields: Record<string, string>;
}

export interface ClassForm {
  declarations: Declaration[];
  kinds: string[];
  enums: string[];
  hasSpace: boolean;
  measures: string[];
  stereotypes: { name: string; doc: string; tags: Tag[] }[];
}

export type Gesture =
  | { verb: "addActivity" | "addMachine" | "addStep"; kind: string; name: string }
  | { verb: "addKind"; name: string; parent: string; abstract: boolean }
  | { verb: "addAttribute"; kind: string; name: string; type: string; initial: string; clamp: string; next: string }
  | { verb: "applyStereotype"; kind: string; stereotype: string; name: string; tags: [string, string][] }
  | { verb: "addGrid"; width: string; height: string; wrap: boolean }
  | { verb: "addPopulation"; kind: string; count: string }
  | { verb: "addProbe"; name: string; value: string }
  | { verb: "change"; kind: string; declaration: string; fields: [string, string][] }
  | { verb: "rename"; kind: string; declaration: string; name: string }
  | { verb: "delete"; kind: string; declaration: string }
  | { verb: "renameDiagram"; name: string }
  | { verb: "deleteDiagram" }
  | { verb: "addNode"; name: string; edge?: string }
  | { verb: "addState"; name: string; parent: string; instant: boolean }
  | { verb: "connect"; from: string; to: string }
  | { verb: "reconnect"; edge: string; from?: string; to?: string }
  | { verb: "deleteEdge"; edge: string }
  | { verb: "deleteNode" | "swapYesAndNo"; node: string }
  | { verb: "setGuard"; edge: string; guard: string }
  | { verb: "setEffect"; edge: string; code: string }
  | { verb: "setStateCode"; node: string; part: string; code: string }
  | { verb: "setOperation" | "renameState"; node: string; name: string };

/** What the diagram's webview may ask the server about the diagram that it shows. */
export interface Questions {
  choices: { params: { node: string } | { wanted: "actions" | "decisions" }; answer: Choice[] };
  outcomes: { params: { node: string }; answer: string[] };
  classForm: { params: { kind: string }; answer: ClassForm };
}

export type FromDiagram =
  | { type: "ready" | "undo" | "redo" | "export" | "run" }
  | { type: "show"; diagram: string }
  | { type: "open"; location: Location }
  | { type: "breakpoint"; part: Part }
  | { type: "gesture"; gesture: Gesture }
  | { type: "form"; id: number; gestures: Gesture[] }
  | { type: "ask"; id: number; question: keyof Questions; params: object };

export type ToDiagram =
  | { type: "picture"; picture: Picture; select?: string }
  | { type: "traffic"; traffic?: Traffic }
  | { type: "debugging"; current: string[]; breakpoints: string[] }
  | { type: "problem"; message: string }
  | { type: "answer"; id: number; answer: unknown };

export interface Place {
  name: string;
  location: Location;
}

export interface PrimitiveClass {
  name: string;
  doc: string;
  location: Location | null;
  members: { name: string; role: string; doc: string; location: Location | null; uses: Place[] }[];
}
