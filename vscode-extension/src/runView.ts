// Starts and stops runs, and passes their events to the Run panel.
import * as vscode from "vscode";
import { loadPage, modelEditor, showLocation } from "./editors";
import type { FromRun, RunEvent, Target, ToRun } from "./protocol";
import { type Server, showError } from "./server";

export class RunView implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  /** Events wait here while the page loads. */
  private waiting?: ToRun[] = [];
  /** Events may overtake the answer that says which run is ours. */
  private early?: (RunEvent & { run: number })[];
  private current = 0;
  private last?: Target;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    server.onRunEvent((event) => this.receive(event));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      this.view = undefined;
      this.waiting = [];
    });
    view.webview.onDidReceiveMessage((message: FromRun) => this.obey(message).catch(showError));
    loadPage(view.webview, this.extension, "run");
  }

  async run(given: Target | undefined): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      const answer = await vscode.window.showWarningMessage(
        "A model is not run in a folder that you do not trust, because its C++ could do anything.",
        "Manage Trust",
      );
      if (answer) await vscode.commands.executeCommand("workbench.trust.manage");
      return;
    }
    const target = await this.save(given);
    if (!target) return;
    this.last = target;
    const early = (this.early ??= []);
    try {
      const params = { textDocument: { uri: target.uri }, scenario: target.scenario };
      const { run, uri } = await this.server.ask<{ run: number; uri: string }>("run", params);
      const file = vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
      const title = target.scenario ? `${file}, ${target.scenario}` : file;
      this.current = run;
      this.post({ event: "begin", uri, title });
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

  /** A run reads the files on disk. Gives nothing if the modeller declines to save. */
  private async save(given: Target | undefined): Promise<Target | undefined> {
    const uri = given?.uri ?? modelEditor()?.document.uri.toString() ?? this.last?.uri;
    if (!uri) throw new Error("open a model first");
    const parsed = vscode.Uri.parse(uri);
    const saved = parsed.scheme === "untitled" ? await vscode.workspace.save(parsed) : parsed;
    return saved && (await vscode.workspace.saveAll()) ? { ...given, uri: saved.toString() } : undefined;
  }

  private receive(event: RunEvent & { run: number }): void {
    if (this.early) {
      this.early.push(event);
    } else if (event.run === this.current) {
      if (event.event === "end") void vscode.commands.executeCommand("setContext", "muster.running", false);
      this.post(event);
    }
  }

  private post(message: ToRun): void {
    if (this.waiting) this.waiting.push(message);
    else void this.view?.webview.postMessage(message);
  }

  private async obey(message: FromRun): Promise<void> {
    if (message.type === "open") await showLocation(message.location);
    if (message.type === "stop") await this.stop();
    if (message.type === "again") await this.run(this.last);
    if (message.type === "ready") {
      const waiting = this.waiting ?? [];
      this.waiting = undefined;
      for (const event of waiting) this.post(event);
    }
  }
}
