// Run Experiment: `muster experiment` under a progress bar that can cancel it, and then its report.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { modelEditor } from "./editors";
import { program } from "./program";
import type { Target } from "./protocol";

interface Ending {
  outcome: "finished" | "cancelled" | "stopped";
  messages: string;
}

function perform(file: string, name: string, folder: string): Thenable<Ending> {
  const options = { location: vscode.ProgressLocation.Notification, title: `Experiment ${name}`, cancellable: true };
  return vscode.window.withProgress(
    options,
    (progress, cancel) =>
      new Promise<Ending>((resolve, reject) => {
        const child = spawn(program(), ["experiment", file, name, "--out", folder, "--events"], {
          cwd: path.dirname(file),
        });
        const ending: Ending = { outcome: "stopped", messages: "" };
        let shown = 0;
        createInterface(child.stdout).on("line", (line) => {
          const { event, done, total } = JSON.parse(line) as { event: string; done: number; total: number };
          if (event === "end") ending.outcome = "finished";
          else progress.report({ message: `${done} of ${total} runs`, increment: (100 * (done - shown)) / total });
          shown = done;
        });
        child.stderr.setEncoding("utf8").on("data", (text: string) => {
          ending.messages = (ending.messages + text).slice(-2000);
        });
        cancel.onCancellationRequested(() => {
          ending.outcome = "cancelled";
          child.kill();
        });
        child.on("error", reject).on("close", () => resolve(ending));
      }),
  );
}

/** Offers those of the open file, as its lenses do. */
async function chooseExperiment(): Promise<Target | undefined> {
  const uri = modelEditor()?.document.uri;
  const lenses = uri
    ? await vscode.commands.executeCommand<vscode.CodeLens[]>("vscode.executeCodeLensProvider", uri)
    : [];
  const choices = lenses.flatMap(({ command }) => {
    const target = command?.arguments?.[0] as Target | undefined;
    return target?.experiment ? [{ label: target.experiment, target }] : [];
  });
  if (choices.length === 0) throw new Error("open a model that has an `experiment`");
  return (await vscode.window.showQuickPick(choices, { placeHolder: "The experiment to run" }))?.target;
}

export async function runExperiment(given?: Target): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error("a model runs only in a folder that you trust");
  const target = given?.experiment ? given : await chooseExperiment();
  if (!target?.experiment) return;
  await vscode.workspace.saveAll();
  const file = vscode.Uri.parse(target.uri).fsPath;
  const base = path.join(path.dirname(file), "results", `${path.parse(file).name}-${target.experiment}`);
  // A folder of this very experiment is finished. One of an earlier model is kept, and the next name is tried.
  for (let number = 1; ; number++) {
    const folder = number === 1 ? base : `${base}-${number}`;
    const { outcome, messages } = await perform(file, target.experiment, folder);
    if (outcome === "stopped" && messages.includes("holds other results")) continue;
    if (outcome === "stopped") throw new Error(messages);
    if (outcome === "cancelled") {
      void vscode.window.showInformationMessage("The finished runs are kept. Run the experiment again to go on.");
      return;
    }
    const title = vscode.workspace.asRelativePath(folder);
    const panel = vscode.window.createWebviewPanel("muster.report", title, vscode.ViewColumn.Beside, {
      localResourceRoots: [],
    });
    panel.webview.html = readFileSync(path.join(folder, "report.html"), "utf8");
    return;
  }
}
