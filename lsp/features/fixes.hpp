// Quick fixes that add a declaration or a file. The others come with the diagnostics.
#pragma once

#include "lsp/features/snapshot.hpp"
#include "lsp/features/wanted.hpp"

namespace muster::features {

/// True when the file declares this name for all files to see.
bool declaresGlobal(const syntax::Tree& tree, std::string_view name);

/// A guess from the text alone, as a file that no model uses has not been read by Clang.
bool declaresClass(std::string_view cpp, std::string_view name);

/// Adds `use "path"` below the file's `model` and `use` lines.
Fix addUse(const Snapshot& snapshot, FileId file, std::string_view path);

/// Declares an unknown name in the model.
Fix createMember(const Snapshot& snapshot, SourceRange unknown, const Wanted& wanted);

/// Declares an unknown name as a primitive of the C++ class that its agent binds.
std::optional<Fix> createPrimitive(const Snapshot& snapshot, const Wanted& wanted);

}  // namespace muster::features
