#include <cstdlib>
#include <stdexcept>

#include "cli/commands.hpp"
#include "lsp/debug/adapter.hpp"
#include "lsp/server/server.hpp"

namespace muster::cli {

int serveLanguage(std::optional<std::uint16_t> port) {
  if (!port) return lsp::serveStdio();
  // Other users can read a command line, but not an environment.
  const char* secret = std::getenv("MUSTER_LSP_SECRET");
  if (!secret || !*secret)
    throw std::invalid_argument(
        "--port needs MUSTER_LSP_SECRET, set to a "
        "secret that the editor is to send");
  return lsp::serveTcp(*port, secret);
}

int serveLanguageHelper() { return lsp::serveHelper(); }

int serveDebugger() { debug::serveDebugger(); }

}  // namespace muster::cli
