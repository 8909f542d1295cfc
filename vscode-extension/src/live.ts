// The shapes of what a live run says and obeys, and of the messages between the extension and the Run panel.
import type { Location, Place } from "./protocol";

export type Value = number | boolean | string | null;

export interface Row {
  step: number;
  time: string | null;
  values: Value[];
}

export interface Probes {
  probes: string[];
  charts: { title: string; probes: string[] }[];
}

export interface State {
  step: number;
  time: string | null;
  /** The furthest step that the timeline can go to. */
  reached: number;
  last_step: number | null;
  status: "paused" | "playing" | "finished" | "failed";
}

export type RunEvent =
  | ({ event: "start" } & Probes)
  | ({ event: "state" } & State)
  | ({
      event: "edit";
      status: "applied" | "incoherent" | "misfit" | "withdrawn";
      step: number;
      message?: string;
    } & Partial<Probes>)
  | { event: "rows"; rows: Row[] }
  | { event: "cut"; step: number }
  | { event: "log"; text: string; step?: number }
  | { event: "error"; message: string; step?: number | null; agent?: string | null; stack: Place[] }
  | ({ event: "reply"; id: number; error?: string } & Partial<Traffic>)
  | { event: "end"; status: "failed" | "stopped" };

export interface Agent {
  kind: string;
  agent: number;
}

export interface NamedValue extends Partial<Agent> {
  name: string;
  text: string;
}

/** West, south, east and north. */
export type Box = [number, number, number, number];

/** Places are in pixels from the top left of the frame's box, and each colour is a place in the palette. */
export interface Layer {
  kind: string;
  role: "cell" | "agent" | "link";
  count: number;
  stride: number;
  palette: string[];
  legend: {
    title: string;
    ramp?: { low: number; high: number; low_colour: string; high_colour: string } | null;
    entries: { label: string; colour: string }[];
  };
  cells?: {
    x: number;
    y: number;
    width: number;
    height: number;
    columns: number;
    rows: number;
    /** For hexagons, how far the first row lies to the east, in cells. Each row lies opposite to the last. */
    stagger: number;
    colours: number[];
    /** Of the cells that it covers, the north-western one, how many there are each way, and the ids in a row. */
    ids: [first: number, across: number, down: number, inRow: number];
  } | null;
  /** A radius or symbol that they all share is given once. */
  marks: { id: number[]; x: number[]; y: number[]; radius: number[]; colour: number[]; symbol: string[] };
  shapes: { id: number; area: boolean; colour: number; parts: number[][] }[];
  labels: { x: number; y: number; text: string }[];
}

export interface SourcePlace {
  file: string;
  line: number;
  column: number;
}

/** What brings a diagram alive. */
export interface Traffic {
  states: { kind: string; machine: string; state: string; agents: number }[];
  counts: (SourcePlace & { form: string; end_line: number; end_column: number; all: number; followed: number })[];
  /** Only some steps were counted. */
  estimated?: boolean;
}

export interface Frame extends Traffic {
  step: number;
  space: Box | null;
  box: Box | null;
  layers: Layer[];
  followed: (Agent & { x?: number; y?: number; values: NamedValue[] | null }) | null;
}

export interface Profile {
  seconds: number;
  entries: (SourcePlace & { form: string; name: string; seconds: number; own_seconds: number })[];
}

type Nothing = Record<string, never>;

/** Each command's parameters, then its answer. */
export interface Commands {
  play: [Nothing, unknown];
  pause: [Nothing, unknown];
  step: [Nothing, unknown];
  pace: [{ steps_per_second: number }, unknown];
  seek: [{ step: number }, unknown];
  set: [{ set: string[] }, unknown];
  follow: [Partial<Agent>, unknown];
  evaluate: [{ expression: string } & Partial<Agent>, { text: string }];
  export: [{ folder: string }, unknown];
  profile: [{ steps: number }, Profile];
  frame: [{ width: number; height: number; box?: Box; hidden: string[] }, Frame];
}

export interface Setup {
  scenario?: string;
  set?: [name: string, value: string][];
  with?: string[];
  seed?: string;
  steps?: string;
}

export interface SetupForm {
  settings: { name: string; value: string; doc: string; range: string; options: string[] }[];
  scenarios: string[];
  modules: { name: string; doc: string }[];
}

export type ToRun =
  | RunEvent
  | { event: "begin"; uri: string; title: string; setup: Setup; play: boolean }
  | { event: "form"; form: SetupForm }
  | { event: "exportTo"; folder: string };

export type FromRun =
  | { type: "ready" | "stop" | "export" }
  | { type: "restart"; setup: Setup; play: boolean }
  | { type: "describe" | "save"; setup: Setup }
  | { type: "command"; command: { command: keyof Commands; id: number } }
  | { type: "pictures"; pictures: string[]; map?: string }
  | { type: "open"; location: Location }
  | { type: "openPlace"; place: SourcePlace };
