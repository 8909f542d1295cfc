// Text edits that fit in with what is already written: its indentation and its line ends.
#pragma once

#include "lang/base/diagnostic.hpp"

namespace muster {

/// The offer to write `text` in place of a word that is wrong.
Fix changeTo(std::string_view text, SourceRange word, bool certain = false);

/// Writes `lines` last inside the `}` that ends a declaration. They are parted by LF, and indented from the margin.
TextEdit appendInsideBraces(std::string_view text, SourceRange declaration, std::string_view lines);

/// Puts `indentation` before each of the lines that is not empty, and `lineEnd` after each.
std::string indentLines(std::string_view lines, std::string_view indentation, std::string_view lineEnd);

}  // namespace muster
