// Starts `muster lsp`, and starts it again when trust or the program's path changes.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import type { RunEvent } from "./live";

declare const DEFAULT_PROGRAM: string;

/** An editor that was started from the desktop may lack the usual places on its path. */
function installedProgram(): string | undefined {
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(homedir(), ".local/bin"),
    "/usr/local/bin",
  ];
  return [DEFAULT_PROGRAM, ...folders.map((folder) => path.join(folder, "muster"))].find(
    (file) => path.isAbsolute(file) && existsSync(file),
  );
}

/** VS Code leaves out a workspace's own value of this setting until the workspace is trusted. */
export function program(): string {
  return vscode.workspace.getConfiguration("muster").get<string>("path", "") || (installedProgram() ?? "muster");
}

/** The server's messages are clauses, to be set in a sentence. */
export function sentence(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}

/** A notification would make a link, even to a command, of `[text](target)` in a model's names or paths. */
export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(sentence(error).replaceAll("](", "] ("));
}

export class Server implements vscode.Disposable {
  private readonly checked = new vscode.EventEmitter<void>();
  private readonly stopped = new vscode.EventEmitter<void>();
  private readonly runEvents = new vscode.EventEmitter<RunEvent & { run: number }>();
  private readonly output = vscode.window.createOutputChannel("Muster");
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
        vscode.Uri.file(path.join(__dirname, "../README.md")),
      );
  }

  private async start(): Promise<LanguageClient | undefined> {
    const client = new LanguageClient(
      "muster",
      "Muster",
      // Not in the workspace, where a relative entry of PATH could find a stranger's program.
      { command: program(), args: ["lsp"], options: { cwd: __dirname } },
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
