// Turns a model's C++ files into a catalogue. The C++ is parsed, never run.
//
// Clang reads each unit in a child process with limits on time and memory, so no file can crash or stall the caller.
// Each result is cached by the content of all that was read. Any thread may call this, and several at once.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lang/base/source.hpp"
#include "lang/primitives/catalogue.hpp"

namespace muster::primitives {

struct Request {
  std::vector<std::string> files;    ///< The headers and sources that the model uses.
  std::vector<SourceFile> overlays;  ///< Unsaved texts, read in place of the files on disk.
  bool projectFlags = true;          ///< False ignores `compile_commands.json` and `compile_flags.txt`.
};

/// Whatever goes wrong is a fault in the catalogue. Its paths are absolute and lexically normal.
/// `cancelled` is asked every few milliseconds; once it holds, the work stops and the result is to be thrown away.
Catalogue readCatalogue(const Request& request, const std::function<bool()>& cancelled = {});

}  // namespace muster::primitives
