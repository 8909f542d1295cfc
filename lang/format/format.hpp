// The one layout of Muster text. It changes only blank space: every token and comment stays, on the line it was on.
#pragma once

#include <string>
#include <vector>

#include "lang/syntax/tree.hpp"

namespace muster::format {

/// Small edits in order of place, with FileId 0. A tree with syntax errors gets none.
std::vector<TextEdit> formatEdits(const syntax::Tree& tree);

/// The text after those edits.
std::string formatted(const syntax::Tree& tree);

}  // namespace muster::format
