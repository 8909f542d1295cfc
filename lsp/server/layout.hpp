// Lays out diagrams in a child process.
#pragma once

#include <stop_token>
#include <string>

namespace muster::lsp {

/// The running `muster` program.
std::string ownProgram();

/// Blocks, so call it away from the worker. Throws an error whose message is for the modeller.
std::string layOut(const std::string& dot, const std::string& format, const std::stop_token& stop);

}  // namespace muster::lsp
