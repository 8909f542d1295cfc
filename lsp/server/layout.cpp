#include "lsp/server/layout.hpp"

#include <iostream>
#include <iterator>

#include "lang/base/installation.hpp"
#include "lang/base/text.hpp"
#include "lang/diagrams/diagrams.hpp"
#include "lang/primitives/process.hpp"
#include "lsp/server/server.hpp"

namespace muster::lsp {

std::string ownProgram() { return (installationRoot() / "bin/muster").string(); }

std::string layOut(const std::string& dot, const std::string& format, const std::stop_token& stop) {
  using End = primitives::Outcome::End;
  primitives::Outcome outcome = primitives::runProgram({ownProgram(), "lsp", "--helper"}, format + "\n" + dot,
                                                       std::chrono::seconds(30), [&] { return stop.stop_requested(); });
  if (outcome.end == End::Succeeded) return std::move(outcome.output);
  if (outcome.end == End::Failed) throw diagrams::DiagramError(std::string(trimmed(outcome.errors)));
  throw diagrams::DiagramError(outcome.end == End::Stopped ? "this diagram takes too long to lay out"
                                                           : "GraphViz could not lay out this diagram");
}

int serveHelper() {
  std::string format;
  std::getline(std::cin, format);
  try {
    std::cout << diagrams::render({std::istreambuf_iterator<char>(std::cin), {}}, format) << std::flush;
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace muster::lsp
