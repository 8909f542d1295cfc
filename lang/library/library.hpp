// What every model may use without declaring it: library.muster, which is compiled into the program.
#pragma once

#include "lang/syntax/tree.hpp"

namespace muster::library {

/// The path that the library's SourceFile bears. There is no such file on disk.
inline constexpr std::string_view kPath = "muster:library.muster";

/// Parsed once, and shared by every model.
const std::shared_ptr<const syntax::Tree>& tree();

/// True of the functions that it declares under the heading "Random draws".
bool drawsAtRandom(std::string_view function);

}  // namespace muster::library
