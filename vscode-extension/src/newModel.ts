// New Model: copies an example through `muster new`, and opens it.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { program } from "./server";

function muster(...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program(), args, { cwd: __dirname }, (error, output, errors) => {
      if (error) reject(new Error(errors || error.message));
      else resolve(output);
    });
  });
}

export async function newModel(): Promise<void> {
  const examples = JSON.parse(await muster("new", "--list", "--format", "json")) as {
    name: string;
    description: string;
    model: string;
  }[];
  const example = await vscode.window.showQuickPick(
    examples.map(({ name, description, model }) => ({ label: name, detail: description, model })),
    { title: "New Model", placeHolder: "The example to start from", matchOnDetail: true },
  );
  if (!example) return;
  const parent = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const name = await vscode.window.showInputBox({
    title: "New Model",
    prompt: `The folder to make in ${parent}`,
    value: `my_${example.label}`,
    validateInput: (text) => (existsSync(path.resolve(parent, text)) ? "That name is taken." : undefined),
  });
  if (!name) return;
  const folder = path.resolve(parent, name);
  await muster("new", example.label, folder);
  await vscode.window.showTextDocument(vscode.Uri.file(path.join(folder, example.model)));
}
