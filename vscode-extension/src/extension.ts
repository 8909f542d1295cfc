// Wires the commands and views to the language server, which alone knows the language's rules.
import * as vscode from "vscode";
import { Debugger } from "./debugger";
import { DiagramPanel } from "./diagramPanel";
import { documentModel } from "./documenting";
import { runExperiment } from "./experiment";
import { showError } from "./messages";
import { newModel } from "./newModel";
import { PrimitivesView } from "./primitivesView";
import type { Target } from "./protocol";
import { RunView } from "./runView";
import { Server } from "./server";
import { Testing } from "./testing";

let server: Server | undefined;

/** A button in the editor's title passes the file, and a code lens a target. */
function command(name: string, action: (target?: Target) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`muster.${name}`, async (argument?: Target | vscode.Uri) => {
    try {
      if (!(argument instanceof vscode.Uri)) await action(argument);
      else await action(argument.scheme === "webview-panel" ? undefined : { uri: argument.toString() });
    } catch (error) {
      showError(error);
    }
  });
}

export function activate(context: vscode.ExtensionContext): void {
  const started = (server = new Server());
  const debugging = new Debugger(started);
  const diagram = new DiagramPanel(started, debugging, context);
  const testing = new Testing();
  const runs = new RunView(started, context.extensionUri, (traffic) => diagram.showTraffic(traffic));
  context.subscriptions.push(
    started,
    testing,
    command("verify", (target) => testing.verify(target)),
    command("run", (target) => runs.run(target)),
    command("watch", (target) => runs.run(target, { play: false })),
    command("stop", () => runs.stop()),
    command("showDiagram", (target) => diagram.show(target)),
    command("experiment", runExperiment),
    command("document", () => documentModel(started)),
    command("newModel", newModel),
    debugging,
    command("restart", () => started.restart()),
    vscode.window.registerWebviewViewProvider("muster.runView", runs, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.window.registerTreeDataProvider("muster.primitives", new PrimitivesView(started, context)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => started.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("muster.path")) started.restart();
    }),
  );
  void vscode.commands.executeCommand("setContext", "muster.active", true);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
