// Words errors and notices for the modeller.
import * as vscode from "vscode";

/** The server's messages are clauses, to be set in a sentence. */
export function sentence(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}

/** A notification would make a link, even to a command, of `[text](target)` in a model's names or paths. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(withoutLinks(sentence(error)));
}
