// Bundles the extension and its webviews into dist/, or, given a folder of tests/, its programs into out/.
import { rmSync } from "node:fs";
import process from "node:process";
import { build } from "esbuild";

const tests = process.argv[2];
if (tests) {
  rmSync("out", { recursive: true, force: true });
  await build({
    entryPoints: [`../tests/${tests}/*.ts`],
    outdir: "out",
    bundle: true,
    platform: "node",
    external: ["ajv-draft-04", "ajv-formats", "playwright-core"],
    tsconfigRaw: "{}",
    sourcemap: "inline",
  });
} else {
  await build({
    entryPoints: ["src/extension.ts"],
    outdir: "dist",
    bundle: true,
    minify: true,
    platform: "node",
    target: "node22", // That of the oldest VS Code in package.json, which runs the extension.
    external: ["vscode"],
    define: { DEFAULT_PROGRAM: JSON.stringify(process.env.MUSTER_PATH ?? "muster") },
  });
  await build({ entryPoints: ["webview/run.ts", "webview/diagram.ts"], outdir: "dist", bundle: true, minify: true });
}
