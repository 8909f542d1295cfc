// Finds the `muster` program, and runs its commands.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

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

/** Not the workspace, where a relative entry of PATH could find a stranger's program. */
export const workingFolder = __dirname;

export interface Printed {
  output: string;
  messages: string;
}

/** Rejects with the messages of a command that fails, unless `answers` holds of its output all the same. */
export function muster(
  args: string[],
  { answers, token }: { answers?: (output: string) => boolean; token?: vscode.CancellationToken } = {},
): Promise<Printed> {
  return new Promise((resolve, reject) => {
    const child = execFile(program(), args, { cwd: workingFolder, maxBuffer: 1 << 28 }, (error, output, messages) => {
      if (error && !answers?.(output)) reject(new Error(messages || error.message));
      else resolve({ output, messages });
    });
    token?.onCancellationRequested(() => child.kill("SIGKILL"));
  });
}
