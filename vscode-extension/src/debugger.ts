// Lets F5 debug the open model with no launch configuration, and tells the diagram where the run has stopped and where
// it is to stop. `muster dap` does the rest.
import * as path from "node:path";
import * as vscode from "vscode";
import { modelFileOf } from "./editors";
import { showError } from "./messages";
import { program, workingFolder } from "./program";
import { canStopAt, type Part, type PartPlace, type Picture, type Target } from "./protocol";
import type { Server } from "./server";

/** What matters here of a message from the debug adapter. */
interface Message {
  type: string;
  command?: string;
  success?: boolean;
  body?: { stackFrames?: { line: number; column: number; musterPart?: PartPlace }[] };
}

const moves = ["continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue"];

async function forOpenModel(server: Server, given: vscode.DebugConfiguration): Promise<vscode.DebugConfiguration> {
  if (given.program) return given;
  return { ...given, type: "muster", request: "launch", name: "Debug the model", program: await modelFileOf(server) };
}

/** A place counts characters from 1, and a position UTF-16 units from 0. */
function positionOf(document: vscode.TextDocument, [, line, column]: PartPlace): vscode.Position {
  const { lineNumber, text } = document.lineAt(Math.min(line, document.lineCount) - 1);
  return new vscode.Position(
    lineNumber,
    Array.from(text)
      .slice(0, column - 1)
      .join("").length,
  );
}

async function locationOf({ place }: Part): Promise<vscode.Location | undefined> {
  if (!place || !path.isAbsolute(place[0])) return undefined;
  const document = await vscode.workspace.openTextDocument(place[0]);
  return new vscode.Location(document.uri, positionOf(document, place));
}

/** One on a whole line stands for a part that begins the line. */
async function breakpointsAt({ uri, range: { start } }: vscode.Location): Promise<vscode.Breakpoint[]> {
  const indent = (await vscode.workspace.openTextDocument(uri)).lineAt(start).firstNonWhitespaceCharacterIndex;
  return vscode.debug.breakpoints.filter((each) => {
    if (!(each instanceof vscode.SourceBreakpoint) || each.location.uri.toString() !== uri.toString()) return false;
    const { line, character } = each.location.range.start;
    return line === start.line && Math.max(character, indent) === start.character;
  });
}

export class Debugger implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<Target | undefined>();
  /** With the innermost part of a diagram, when the run has just stopped in one. */
  readonly onChange = this.changes.event;
  /** The nodes, states and rules on the stack of the stopped run. */
  private parts: PartPlace[] = [];
  private readonly registrations: vscode.Disposable[];

  constructor(server: Server) {
    this.registrations = [
      vscode.debug.registerDebugConfigurationProvider("muster", {
        resolveDebugConfiguration: (_folder, given) =>
          forOpenModel(server, given).catch((error: unknown) => {
            showError(error);
            return undefined;
          }),
        resolveDebugConfigurationWithSubstitutedVariables: (folder, given) => ({
          ...given,
          program: path.resolve(folder?.uri.fsPath ?? "", String(given.program)),
        }),
      }),
      vscode.debug.registerDebugAdapterDescriptorFactory("muster", {
        createDebugAdapterDescriptor: () =>
          new vscode.DebugAdapterExecutable(program(), ["dap"], { cwd: workingFolder }),
      }),
      vscode.debug.registerDebugAdapterTrackerFactory("muster", {
        createDebugAdapterTracker: () => ({
          onDidSendMessage: (message: Message) => this.hear(message),
          onWillStopSession: () => this.leave(),
        }),
      }),
      vscode.debug.onDidChangeBreakpoints(() => this.changes.fire(undefined)),
    ];
  }

  /** The debugger then moves the cursor, and says itself which diagram to show. */
  get isActive(): boolean {
    return vscode.debug.activeDebugSession?.type === "muster";
  }

  /** The ids of the parts that the run has stopped in, and of those that have a breakpoint. */
  async marksOn({ kind, elements }: Picture): Promise<{ current: string[]; breakpoints: string[] }> {
    const current = elements.filter(({ place }) => this.parts.some((part) => part.join() === place?.join()));
    const breakpoints = [];
    for (const part of vscode.debug.breakpoints.length > 0 ? elements.filter((each) => canStopAt(kind, each)) : []) {
      const location = await locationOf(part);
      if (location && (await breakpointsAt(location)).length > 0) breakpoints.push(part.id);
    }
    return { current: current.map(({ id }) => id), breakpoints };
  }

  async toggleBreakpoint(part: Part): Promise<void> {
    const location = await locationOf(part);
    if (!location) throw new Error("save the model first");
    const present = await breakpointsAt(location);
    if (present.length > 0) vscode.debug.removeBreakpoints(present);
    else vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(location)]);
  }

  dispose(): void {
    for (const each of [...this.registrations, this.changes]) each.dispose();
  }

  private leave(): void {
    this.parts = [];
    this.changes.fire(undefined);
  }

  /** VS Code asks for the stack in pieces, the innermost frame first. */
  private hear({ type, command, success, body }: Message): void {
    if (type === "response" && success && moves.includes(command ?? "")) this.leave();
    for (const { line, column, musterPart } of body?.stackFrames ?? []) {
      if (!musterPart) continue;
      const innermost = this.parts.push(musterPart) === 1;
      const position = { line: line - 1, character: column - 1 };
      this.changes.fire(innermost ? { uri: vscode.Uri.file(musterPart[0]).toString(), position } : undefined);
    }
  }
}
