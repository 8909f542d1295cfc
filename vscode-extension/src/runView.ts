// Starts and stops runs, and carries events and commands between a run and the Run panel.
import * as vscode from "vscode";
import { Backlog } from "./backlog";
import { applyChanges, type Changes, loadPage, modelEditor, modelUri, showLocation, showText } from "./editors";
import type { FromRun, RunEvent, Setup, SetupForm, ToRun, Traffic } from "./live";
import { showError } from "./messages";
import type { Target } from "./protocol";
import type { Server } from "./server";

const noTraffic: Traffic = { states: [], counts: [] };

export class RunView implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private readonly backlog = new Backlog();
  /** The page has loaded, and has dealt with all that it was sent. */
  private ready = false;
  /** Events may overtake the answer that says which run is ours. */
  private early?: (RunEvent & { run: number })[];
  private current = 0;
  private model?: string;
  private exportFolder?: vscode.Uri;
  /** Commands keep their order, though some wait for files to be saved. */
  private commands: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
    private readonly showTraffic: (traffic: Traffic) => void,
  ) {
    server.onRunEvent((event) => this.receive(event));
    server.onStopped(() => this.receive({ event: "end", status: "stopped", run: this.current }));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      this.view = undefined;
      this.ready = false;
      this.stop().catch(showError);
    });
    view.webview.onDidReceiveMessage((message: FromRun) => this.obey(message).catch(showError));
    loadPage(view.webview, this.extension, "run");
  }

  async run(
    target?: Target,
    { play = true, setup = { scenario: target?.scenario } }: { play?: boolean; setup?: Setup } = {},
  ): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      const answer = await vscode.window.showWarningMessage(
        "A model is not run in a folder that you do not trust, because its C++ could do anything.",
        "Manage Trust",
      );
      if (answer) await vscode.commands.executeCommand("workbench.trust.manage");
      return;
    }
    const saved = await this.save(target);
    if (!saved) return;
    const early = (this.early ??= []);
    try {
      const params = { textDocument: { uri: saved }, setup };
      const { run, uri } = await this.server.ask<{ run: number; uri: string }>("run", params);
      [this.current, this.model] = [run, uri];
      this.showTraffic(noTraffic);
      this.post({ event: "begin", uri, title: vscode.workspace.asRelativePath(vscode.Uri.parse(uri)), setup, play });
      void vscode.commands.executeCommand("setContext", "muster.running", true);
    } finally {
      this.early = undefined;
      for (const event of early.splice(0)) this.receive(event);
    }
    if (this.view) this.view.show(true);
    else await vscode.commands.executeCommand("muster.runView.focus", { preserveFocus: true });
  }

  async stop(): Promise<void> {
    await this.server.ask("stop", {});
  }

  /** A run reads the files on disk. Gives the file to run, or nothing if the modeller declines to save. */
  private async save(target?: Target): Promise<string | undefined> {
    const uri = target?.uri ?? modelEditor()?.document.uri.toString() ?? this.model ?? modelUri()?.toString();
    if (!uri) throw new Error("open a model first");
    const parsed = vscode.Uri.parse(uri);
    const saved = parsed.scheme === "untitled" ? await vscode.workspace.save(parsed) : parsed;
    return saved && (await vscode.workspace.saveAll()) ? saved.toString() : undefined;
  }

  private receive(event: RunEvent & { run: number }): void {
    if (this.early) return void this.early.push(event);
    if (event.run !== this.current) return;
    if (event.event === "reply" && event.counts && event.states)
      this.showTraffic({ counts: event.counts, states: event.states, estimated: event.estimated });
    if (event.event === "end") {
      this.current = 0;
      this.showTraffic(noTraffic);
      void vscode.commands.executeCommand("setContext", "muster.running", false);
    }
    this.post(event);
  }

  private post(message: ToRun): void {
    this.backlog.add(message);
    this.deliver();
  }

  private deliver(): void {
    const events = this.ready ? this.backlog.take() : [];
    if (events.length === 0) return;
    this.ready = false;
    void this.view?.webview.postMessage(events);
  }

  private async obey(message: FromRun): Promise<unknown> {
    switch (message.type) {
      case "ready":
        this.ready = true;
        return this.deliver();
      case "command":
        this.commands = this.commands.then(() => this.command(message.command)).catch(showError);
        return;
      case "stop":
        return this.stop();
      case "restart":
        return this.run(this.model ? { uri: this.model } : undefined, message);
      case "describe":
        return this.describe(message.setup);
      case "save":
        return this.saveSetup(message.setup);
      case "export":
        return this.chooseFolder();
      case "pictures":
        return this.writePictures(message.pictures, message.map);
      case "open":
        return showLocation(message.location);
      case "openPlace": {
        const { file, line, column } = message.place;
        const position = new vscode.Position(line - 1, column - 1);
        return showText(vscode.Uri.file(file).toString(), { selection: new vscode.Range(position, position) });
      }
    }
  }

  /** Playing on takes in what has been edited meanwhile. */
  private async command(command: { command: string }): Promise<void> {
    if (["play", "step"].includes(command.command)) await vscode.workspace.saveAll();
    await this.server.ask("command", command);
  }

  private async describe(setup: Setup): Promise<void> {
    const form = await this.server.ask<SetupForm>("setup", { textDocument: { uri: this.model }, setup });
    this.post({ event: "form", form });
  }

  private async saveSetup(setup: Setup): Promise<void> {
    const prompt = setup.with?.length ? "A name for the new model that uses these modules" : "A name for the scenario";
    const name = await vscode.window.showInputBox({ title: "Save Set-up", prompt });
    if (!name) return;
    const params = { textDocument: { uri: this.model }, setup, name };
    const { uri, edit, text } = await this.server.ask<{ uri: string; edit?: Changes; text?: string }>(
      "saveSetup",
      params,
    );
    const creation = new vscode.WorkspaceEdit();
    creation.createFile(vscode.Uri.parse(uri), { contents: Buffer.from(text ?? "") });
    if (!(await (edit ? applyChanges(edit) : vscode.workspace.applyEdit(creation))))
      throw new Error(
        edit ? "the model could not be changed" : `${name}.muster could not be made; it may exist already`,
      );
    const editor = await showText(uri);
    editor.revealRange(editor.document.lineAt(editor.document.lineCount - 1).range);
    await editor.document.save();
    await this.describe(setup);
  }

  private async chooseFolder(): Promise<void> {
    if (!this.model) return;
    const defaultUri = vscode.Uri.joinPath(vscode.Uri.parse(this.model), "..", "results");
    const folder = await vscode.window.showSaveDialog({ defaultUri, title: "A new folder for the results" });
    if (!folder) return;
    this.exportFolder = folder;
    this.post({ event: "exportTo", folder: folder.fsPath });
  }

  private async writePictures(charts: string[], map?: string): Promise<void> {
    const folder = this.exportFolder;
    if (!folder) return;
    const write = (name: string, picture: string) =>
      vscode.workspace.fs.writeFile(vscode.Uri.joinPath(folder, name), Buffer.from(picture, "base64"));
    for (const [place, picture] of charts.entries()) await write(`chart-${place + 1}.png`, picture);
    if (map) await write("map.png", map);
    vscode.window.setStatusBarMessage(`The results are in ${vscode.workspace.asRelativePath(folder)}`, 10_000);
  }
}
