// Muster's IR as LLVM's.
#pragma once

#include "interp/native/native.hpp"

namespace llvm {
class Module;
}

namespace muster::native {

/// The symbol through which an exported function is called, as an `Entry`.
inline std::string entryName(ir::FunctionId id) { return "entry." + std::to_string(id); }

void translate(const ir::Program& program, Level level, llvm::Module& module);

}  // namespace muster::native
