// The diagram's line to the extension.
import type { FromDiagram, Gesture, Questions, ToDiagram } from "../src/protocol";

const host = acquireVsCodeApi();
let lastQuestion = 0;
let deliver: ((answer: unknown) => void) | undefined;

export function send(message: FromDiagram): void {
  host.postMessage(message);
}

export function perform(gesture: Gesture): void {
  send({ type: "gesture", gesture });
}

function answerTo<Answer>(question: FromDiagram & { id: number }): Promise<Answer> {
  send(question);
  return new Promise((resolve) => (deliver = resolve as typeof deliver));
}

/** Makes the gestures as one step of undo. Gives the reason if one is refused. */
export function submit(...gestures: Gesture[]): Promise<string | null> {
  return answerTo({ type: "form", id: ++lastQuestion, gestures });
}

/** Only the latest question is answered, and none that fails: the extension reports that by itself. */
export function ask<Name extends keyof Questions>(
  question: Name,
  params: Questions[Name]["params"],
): Promise<Questions[Name]["answer"]> {
  return answerTo({ type: "ask", id: ++lastQuestion, question, params });
}

export function listen(receive: (message: Exclude<ToDiagram, { type: "answer" }>) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToDiagram>) => {
    if (data.type !== "answer") receive(data);
    else if (data.id === lastQuestion) deliver?.(data.answer);
  });
  send({ type: "ready" });
}
