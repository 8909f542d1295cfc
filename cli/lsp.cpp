#include <unistd.h>

#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "cli/commands.hpp"
#include "lang/base/installation.hpp"
#include "lsp/debug/adapter.hpp"
#include "lsp/server/server.hpp"

namespace muster::cli {

int serveLanguage(std::optional<std::uint16_t> port) {
  // Other users can read a command line, but not an environment.
  const char* secret = std::getenv("MUSTER_LSP_SECRET");
  if (port && (!secret || !*secret))
    throw std::invalid_argument("--port needs MUSTER_LSP_SECRET, set to a secret that the editor is to send");
  const std::string program = installationRoot() / "libexec/muster-lsp";
  execl(program.c_str(), program.c_str(), port ? std::to_string(*port).c_str() : nullptr, nullptr);
  throw std::system_error(errno, std::generic_category(), program + " cannot be started");
}

int serveLanguageHelper() { return lsp::serveHelper(); }

int serveDebugger() { debug::serveDebugger(); }

}  // namespace muster::cli
