// A second real client, set up exactly as the manual says.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import { check, muster, root, temporaryFolder } from "./client";

check("Neovim shows a fault, fixes it, hovers and renames", async () => {
  const folder = temporaryFolder();
  const setUp = /```lua\n([^]*?)```/.exec(readFileSync(path.join(root, "docs/editor.md"), "utf8"))?.[1];
  assert(setUp);
  writeFileSync(path.join(folder, "init.lua"), setUp);
  writeFileSync(path.join(folder, "drive.lua"), readFileSync(path.join(root, "tests/lsp/neovim.lua")));
  writeFileSync(path.join(folder, "main.muster"), '/// How big.\nconst size = 1\nconst label = "é😀 {sise}"\n');
  const PATH = [path.dirname(muster), process.env.PATH].join(path.delimiter);
  const { stdout } = await promisify(execFile)(
    "nvim",
    ["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile drive.lua"],
    {
      cwd: folder,
      env: { ...process.env, PATH, XDG_STATE_HOME: folder },
      timeout: 120_000,
    },
  );
  assert.deepEqual(JSON.parse(stdout), {
    underlined: "sise",
    hover: "```muster\nconst size: int = 1\n```\n\nHow big.",
    text: '/// How big.\nconst tamaño = 1\nconst label = "é😀 {tamaño}"',
  });
});
