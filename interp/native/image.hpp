// What passes between the native engine and the module that holds LLVM.
#pragma once

#include "interp/native/native.hpp"

namespace muster::native {

/// Linked machine code and its constants. It refers to nothing outside itself, so it runs wherever it is put, from a
/// page boundary, and needs no LLVM to load.
struct Image {
  std::vector<std::uint64_t> entries;  ///< By FunctionId, the offset of each exported function.
  std::string bytes;
};

using Entry = bool (*)(ir::Word* globals, ir::ThreadHeader* thread, ir::Word* io);

struct Compiler {
  Image (*compile)(const ir::Program&, Level);
  std::string (*assembly)(const ir::Program&, Level);
};

inline constexpr const char *kModuleName = "native", *kCompilerSymbol = "musterNativeCompiler";

}  // namespace muster::native
