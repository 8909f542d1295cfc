// The ways in which people and their spreadsheets write one value. Where a spelling can be read in two ways, the
// caller asks for each reading in turn, and the rest of the table decides.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace muster::data {

std::string_view withoutPadding(std::string_view text);
/// Without spaces at either end, the non-breaking and zero-width ones included. Few cells have any.
inline std::string_view unpadded(std::string_view text) {
  const auto plain = [](unsigned char letter) { return letter > ' ' && letter < 0x80; };
  return text.empty() || (plain(text.front()) && plain(text.back())) ? text : withoutPadding(text);
}

/// Equal for names that differ only in case, padding, Unicode form, or in spaces and hyphens for underscores.
std::string folded(std::string_view name);

/// With accents composed, as they are typed in a model, and `\n` for each line end.
std::string normalisedText(std::string_view text);

/// `NA`, `#N/A`, `null` and the like.
bool marksMissing(std::string_view text);

/// `Total` and the like.
bool marksTotal(std::string_view text);
/// Also `Total général` or `Total 2020`, which may as well be names.
bool startsLikeTotal(std::string_view text);

std::optional<bool> readBool(std::string_view text);

/// Gives the number as a program would write it, without marks between the thousands, or nothing when the text is not
/// a number under that decimal mark. `1.234,5` is one under `,` alone.
std::optional<std::string> plainNumber(std::string_view text, char decimalMark);

struct Moment {
  std::int64_t date = 0;               ///< As written, whatever the offset.
  std::optional<std::int64_t> offset;  ///< Seconds ahead of UTC, if it says.
};

enum class First : std::uint8_t { Day, Month, Year };

/// `first` matters only for three numbers that do not start with a year of four digits. Points never put the month
/// first.
std::optional<Moment> readDate(std::string_view text, First first);

}  // namespace muster::data
