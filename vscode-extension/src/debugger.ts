// Lets F5 debug the open model with no launch configuration. `muster dap` does the rest.
import * as vscode from "vscode";
import { program } from "./server";

function forOpenModel(given: vscode.DebugConfiguration): vscode.DebugConfiguration | undefined {
  if (given.program) return given;
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId !== "muster" || document.isUntitled) {
    void vscode.window.showErrorMessage("Open a saved model, then start debugging.");
    return undefined;
  }
  return { ...given, type: "muster", request: "launch", name: "Debug the model", program: document.fileName };
}

export function registerDebugger(): vscode.Disposable[] {
  return [
    vscode.debug.registerDebugConfigurationProvider("muster", {
      resolveDebugConfiguration: (_folder, given) => forOpenModel(given),
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory("muster", {
      // Not in the workspace, where a relative entry of PATH could find a stranger's program.
      createDebugAdapterDescriptor: () => new vscode.DebugAdapterExecutable(program(), ["dap"], { cwd: __dirname }),
    }),
  ];
}
