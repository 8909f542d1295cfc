// New Model: copies an example through `muster new`, and opens it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { withoutLinks } from "./messages";
import { muster } from "./program";

export async function newModel(): Promise<void> {
  const { output } = await muster(["new", "--list", "--format", "json"]);
  const examples = JSON.parse(output) as { name: string; description: string; model: string }[];
  const example = await vscode.window.showQuickPick(
    examples.map(({ name, description, model }) => ({ label: name, detail: description, model })),
    { title: "New Model", placeHolder: "The example to start from", matchOnDetail: true },
  );
  if (!example) return;
  const parent = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const name = await vscode.window.showInputBox({
    title: "New Model",
    prompt: withoutLinks(`The folder to make in ${parent}`),
    value: `my_${example.label}`,
    validateInput: (text) => (existsSync(path.resolve(parent, text)) ? "That name is taken." : undefined),
  });
  if (!name) return;
  const folder = path.resolve(parent, name);
  await muster(["new", example.label, folder]);
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(folder, example.model)));
}
