-- Drives Neovim's own client, once the set-up from docs/editor.md has been loaded, and prints what it saw.
local seen = {}

local function await(what, holds)
  if not vim.wait(60000, holds, 10) then error("timed out waiting for " .. what) end
end

local function ask(method, params)
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, method, params, 60000)))
  return answer.result
end

local function apply(edit) vim.lsp.util.apply_workspace_edit(edit, "utf-16") end

local ok, failure = pcall(function()
  vim.cmd("edit main.muster")
  await("the fault", function() return #vim.diagnostic.get(0) == 1 end)
  local fault = vim.diagnostic.get(0)[1]
  seen.underlined = vim.fn.getline(fault.lnum + 1):sub(fault.col + 1, fault.end_col)

  vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
  local params = vim.lsp.util.make_range_params(0, "utf-16")
  params.context = { diagnostics = {} }
  apply(ask("textDocument/codeAction", params)[1].edit)
  await("the fault to go", function() return #vim.diagnostic.get(0) == 0 end)

  params = vim.lsp.util.make_position_params(0, "utf-16")
  seen.hover = ask("textDocument/hover", params).contents.value
  params.newName = "tamaño"
  apply(ask("textDocument/rename", params))
  seen.text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end)
seen.failure = not ok and failure or nil
io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")
