// Lays out diagrams in a child process, which stays between pictures: GraphViz takes longer to start than to draw.
#pragma once

#include <stop_token>
#include <string>

#include "lang/primitives/process.hpp"

namespace muster::lsp {

/// The `muster` program of this installation.
std::string ownProgram();

/// For one thread at a time.
class Layouts {
 public:
  /// Blocks, so call it away from the worker. Throws an error whose message is for the modeller.
  std::string layOut(const std::string& dot, const std::string& format, const std::stop_token& stop);

 private:
  primitives::Resident helper_{{ownProgram(), "lsp", "--helper"}};
  int pictures_ = 0;
};

}  // namespace muster::lsp
