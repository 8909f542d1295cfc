// Document Model: `muster doc` into a folder beside the model, and then the draft of its ODD description.
import * as path from "node:path";
import * as vscode from "vscode";
import { modelFileOf } from "./editors";
import { withoutLinks } from "./messages";
import { muster } from "./program";
import type { Server } from "./server";

export async function documentModel(server: Server): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error("a model is documented only in a folder that you trust");
  const file = await modelFileOf(server);
  await vscode.workspace.saveAll(false);
  const folder = path.join(path.dirname(file), "doc", path.parse(file).name);
  const { messages } = await muster(["doc", file, "--out", folder]);
  const draft = messages.includes("odd-new.md") ? "odd-new.md" : "odd.md";
  await vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.file(path.join(folder, draft)));
  const message = `The site and ${draft}, a draft of the ODD description, are in ${vscode.workspace.asRelativePath(folder)}.`;
  if (await vscode.window.showInformationMessage(withoutLinks(message), "Open the Site"))
    await vscode.env.openExternal(vscode.Uri.file(path.join(folder, "index.html")));
}
