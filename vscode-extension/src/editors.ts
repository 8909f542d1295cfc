// Finding and showing text editors, and giving a webview its page.
import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import type { Location } from "./protocol";
import type { Server } from "./server";

/** The model in the active editor, or else one that is in sight, as when a webview has the focus. */
export function modelEditor(): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor) => editor?.document.languageId === "muster",
  );
}

/** That model, or else one whose tab is covered, as by the walkthrough. */
export function modelUri(): vscode.Uri | undefined {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  const covered = inputs
    .filter((input) => input instanceof vscode.TabInputText)
    .filter(({ uri }) => uri.path.endsWith(".muster"));
  return modelEditor()?.document.uri ?? covered.at(-1)?.uri;
}

/** The path of the open model, or of the one that uses the open module. */
export async function modelFileOf(server: Server): Promise<string> {
  const open = modelUri();
  if (!open || open.scheme === "untitled") throw new Error("open a saved model first");
  const { uri } = await server.ask<{ uri: string }>("model", { textDocument: { uri: open.toString() } });
  return vscode.Uri.parse(uri).fsPath;
}

export function rangeOf({ start, end }: Location["range"]): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function isShownIn(editor: vscode.TextEditor, uri: string): boolean {
  return vscode.Uri.parse(uri).toString() === editor.document.uri.toString();
}

/** Where the file is in sight already, or else where the model is, so that it never covers a diagram. */
export function showText(uri: string, options: vscode.TextDocumentShowOptions = {}): Thenable<vscode.TextEditor> {
  const target = vscode.Uri.parse(uri);
  const visible = vscode.window.visibleTextEditors.find((editor) => isShownIn(editor, uri));
  const viewColumn = (visible ?? modelEditor())?.viewColumn ?? vscode.ViewColumn.One;
  return vscode.window.showTextDocument(target, { viewColumn, ...options });
}

export async function showLocation(location: Location): Promise<void> {
  await showText(location.uri, { selection: rangeOf(location.range) });
}

export interface Changes {
  changes: Record<string, { range: Location["range"]; newText: string }[]>;
}

export function applyChanges({ changes }: Changes): Thenable<boolean> {
  const edit = new vscode.WorkspaceEdit();
  for (const [uri, edits] of Object.entries(changes))
    for (const { range, newText } of edits) edit.replace(vscode.Uri.parse(uri), rangeOf(range), newText);
  return vscode.workspace.applyEdit(edit);
}

/** Only an editor can join one change to the next for undo, and only within its own file. */
export const canJoinIn = (editor: vscode.TextEditor, { changes }: Changes): boolean =>
  Object.keys(changes).every((uri) => isShownIn(editor, uri));

export function applyChangesIn(
  editor: vscode.TextEditor,
  { changes }: Changes,
  stops: { undoStopBefore: boolean; undoStopAfter: boolean },
): Thenable<boolean> {
  if (!canJoinIn(editor, { changes })) return applyChanges({ changes });
  return editor.edit((builder) => {
    for (const { range, newText } of Object.values(changes).flat()) builder.replace(rangeOf(range), newText);
  }, stops);
}

/** The page may load its own script and styles, and nothing else. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri, name: string): void {
  const folder = vscode.Uri.joinPath(extension, "dist");
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>${name}</title>
    <link rel="stylesheet" href="${address(`${name}.css`)}">
  </head>
  <body class="${name}"><script nonce="${nonce}" src="${address(`${name}.js`)}"></script></body>
</html>`;
}
