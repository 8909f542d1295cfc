// What `muster lsp` turns into. It stays for as long as the editor does, so it links nothing that only runs need.
// With an argument it serves that port.
#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>
#include <exception>
#include <string>

#include "lsp/server/server.hpp"

int main(int count, char** arguments) {
  // Each check frees a model and makes another as large, which is quicker if the pages stay. The workspace gives them
  // back when a model is closed.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  try {
    if (count < 2) std::_Exit(muster::lsp::serveStdio());
    const char* secret = std::getenv("MUSTER_LSP_SECRET");
    return muster::lsp::serveTcp(std::uint16_t(std::stoi(arguments[1])), secret ? secret : "");
  } catch (const std::exception& error) {
    fmt::print(stderr, "muster: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
