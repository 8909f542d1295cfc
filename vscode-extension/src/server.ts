// Starts `muster lsp`, and starts it again when trust or the program's path changes.
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import type { RunEvent } from "./live";
import { program, workingFolder } from "./program";

export class Server implements vscode.Disposable {
  private readonly checked = new vscode.EventEmitter<void>();
  private readonly stopped = new vscode.EventEmitter<void>();
  private readonly runEvents = new vscode.EventEmitter<RunEvent & { run: number }>();
  private readonly output = vscode.window.createOutputChannel("Muster", { log: true });
  private restarting = false;
  private client = this.start();

  readonly onChecked = this.checked.event;
  readonly onStopped = this.stopped.event;
  readonly onRunEvent = this.runEvents.event;

  async ask<Answer>(method: string, params: object): Promise<Answer> {
    const client = await this.client;
    if (!client) throw new Error("the Muster program is not running");
    return client.sendRequest<Answer>(`muster/${method}`, params);
  }

  /** Granting trust can change the program's path in the same moment, and one restart serves both. */
  restart(): void {
    if (this.restarting) return;
    this.restarting = true;
    this.client = this.stop().then(() => {
      this.restarting = false;
      return this.start();
    });
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.dispose().catch(() => undefined); // It is ended anyway.
  }

  dispose(): void {
    this.output.dispose();
  }

  private async offerHelp(): Promise<void> {
    const choice = await vscode.window.showErrorMessage(
      "The Muster program cannot be started. Install it, or say where it is in the setting muster.path.",
      "How to Install",
      "Open Settings",
      "Try Again",
    );
    if (choice === "Try Again") this.restart();
    if (choice === "Open Settings")
      await vscode.commands.executeCommand("workbench.action.openSettings", "muster.path");
    if (choice === "How to Install")
      await vscode.commands.executeCommand(
        "markdown.showPreview",
        vscode.Uri.file(path.join(__dirname, "../readme.md")), // As it is packaged.
      );
  }

  private async start(): Promise<LanguageClient | undefined> {
    const client = new LanguageClient(
      "muster",
      "Muster",
      { command: program(), args: ["lsp"], options: { cwd: workingFolder } },
      {
        documentSelector: [
          { language: "muster", scheme: "file" },
          { language: "muster", scheme: "untitled" },
          { language: "cpp", scheme: "file" },
        ],
        initializationOptions: { trusted: vscode.workspace.isTrusted },
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) this.stopped.fire();
    });
    client.onNotification("muster/checked", () => this.checked.fire());
    client.onNotification("muster/runEvent", (event: RunEvent & { run: number }) => this.runEvents.fire(event));
    try {
      await client.start();
      return client;
    } catch {
      void this.offerHelp();
      return undefined;
    }
  }
}
