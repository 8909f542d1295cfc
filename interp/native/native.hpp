// The native engine: the IR compiled by LLVM ORC, and kept in the user's cache by its content.
#pragma once

#include <memory>

#include "interp/ir/engine.hpp"
#include "interp/ir/processor.hpp"

namespace muster::native {

using ir::hostLevel;
using ir::Level;

struct Options {
  Level level = hostLevel();
  bool useCache = true;
};

/// The engine, if this program was compiled before, or else null. It is quick, and does not load LLVM.
std::unique_ptr<ir::Engine> loadCached(const ir::Program& program, const Options& options = {});

/// Takes the code from the cache, or compiles it and stores it there. The engine does not refer to `program`
/// afterwards. Throws std::runtime_error if it cannot. Any thread may call it. To end the process while it is at work,
/// use std::_Exit, which leaves LLVM's static objects standing; the cache stays sound.
std::unique_ptr<ir::Engine> compile(const ir::Program& program, const Options& options = {});

/// The machine code as text.
std::string assembly(const ir::Program& program, Level level = hostLevel());

}  // namespace muster::native
