// Small questions about UTF-8 text. A byte that is not valid UTF-8 counts as one character.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace muster {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr char32_t kReplacementCharacter = 0xFFFD;

/// Gives the character at `offset`, which must be inside the text, and moves past it.
char32_t nextCharacter(std::string_view text, std::size_t& offset);

/// Without white space at either end.
std::string_view trimmed(std::string_view text);

/// The text as it is written between quotes in a model.
std::string escapedForText(std::string_view text);

/// The line end that the text uses first, or `\n`.
std::string_view lineEndOf(std::string_view text);

/// The white space that opens the line holding `offset`.
std::string_view indentationAt(std::string_view text, std::size_t offset);

/// The candidate that `name` most likely misspells, or nothing when none is close. Ties go to the first.
std::string_view nearestName(std::string_view name, std::span<const std::string_view> candidates);

/// The end of a message: "; did you mean `nearest`?". With no such name it is "; otherwise", or nothing.
std::string didYouMean(std::string_view nearest, std::string_view otherwise = {});

/// "`a`", "`a` and `b`" or "`a`, `b` and `c`". Past six names, the rest are counted.
std::string listOfNames(std::span<const std::string_view> names, std::string_view conjunction = "and");

/// Safe as the text of an HTML or XML element, and inside a quoted attribute.
std::string escapeMarkup(std::string_view text);

}  // namespace muster
