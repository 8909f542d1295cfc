// What a live run adds to a diagram: how often each arrow was taken, and how many agents are in each state.
import type { Note } from "./canvas";
import type { Traffic } from "../src/live";
import type { Picture } from "../src/protocol";

const countFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function trafficNotes(picture: Picture | undefined, traffic: Traffic | undefined): Map<string, Note> {
  const notes = new Map<string, Note>();
  if (!picture || !traffic) return notes;
  const counts = new Map(
    traffic.counts.map((each) => [[each.file, each.line, each.column, each.end_line, each.end_column].join(), each]),
  );
  const countOf = (place?: unknown[]) => counts.get(place?.join() ?? "");
  const most = Math.max(1, ...picture.elements.map(({ place }) => countOf(place)?.all ?? 0));
  for (const { id, role, name, place } of picture.elements) {
    const count = countOf(place);
    const held = traffic.states.filter(
      ({ kind, machine, state }) => state === name && [machine, `${kind}.${machine}`].includes(picture.name),
    );
    const number =
      role === "edge" ? count?.all : held.length > 0 ? held.reduce((sum, { agents }) => sum + agents, 0) : undefined;
    const text =
      number === undefined ? "" : (role === "edge" && traffic.estimated ? "≈" : "") + countFormat.format(number);
    notes.set(id, { text, weight: (count?.all ?? 0) / most, followed: (count?.followed ?? 0) > 0 });
  }
  return notes;
}
