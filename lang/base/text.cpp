#include "lang/base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace muster {
namespace {

/// In lower case and without underscores, so that `lowGrass` is as near as can be to `low_grass`.
void fold(std::string_view name, std::u32string& folded) {
  folded.clear();
  for (std::size_t offset = 0; offset < name.size();)
    if (const char32_t character = nextCharacter(name, offset); character != '_')
      folded += char32_t(utf8proc_tolower(utf8proc_int32_t(character)));
}

/// Counts insertions, deletions, changes and swaps of neighbours, giving up at `limit`.
std::size_t editDistance(const std::u32string& a, const std::u32string& b, std::size_t limit) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= limit) return limit;
  std::vector<std::size_t> rows(3 * (b.size() + 1));
  std::size_t *older = rows.data(), *previous = older + b.size() + 1, *current = previous + b.size() + 1;
  std::iota(previous, current, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        current[j] = std::min(current[j], older[j - 2] + 1);
    }
    if (*std::min_element(current, current + b.size() + 1) >= limit) return limit;
    std::swap(older, previous);
    std::swap(previous, current);
  }
  return previous[b.size()];
}

}  // namespace

char32_t nextCharacter(std::string_view text, std::size_t& offset) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data() + offset);
  if (*bytes < 0x80) return char32_t(text[offset++]);
  utf8proc_int32_t character = 0;
  const auto length = utf8proc_iterate(bytes, utf8proc_ssize_t(text.size() - offset), &character);
  offset += length > 0 ? std::size_t(length) : 1;
  return length > 0 ? char32_t(character) : kReplacementCharacter;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string_view lineEndOf(std::string_view text) {
  const std::size_t first = text.find_first_of("\r\n");
  if (first == std::string_view::npos || text[first] == '\n') return "\n";
  return text.substr(first, 2) == "\r\n" ? "\r\n" : "\r";
}

std::string_view indentationAt(std::string_view text, std::size_t offset) {
  const std::string_view line = text.substr(text.substr(0, offset).find_last_of("\r\n") + 1);
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::string_view nearestName(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr std::size_t kLongestName = 200;
  if (name.size() > kLongestName) return {};
  std::u32string wanted, offered;
  fold(name, wanted);
  std::size_t best = std::min<std::size_t>(wanted.size() / 3, 3) + 1;
  std::string_view nearest;
  for (const std::string_view candidate : candidates) {
    if (candidate == name) continue;
    fold(candidate, offered);
    if (const std::size_t distance = editDistance(wanted, offered, best); distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string didYouMean(std::string_view nearest, std::string_view otherwise) {
  if (!nearest.empty()) return fmt::format("; did you mean `{}`?", nearest);
  return otherwise.empty() ? "" : fmt::format("; {}", otherwise);
}

std::string listOfNames(std::span<const std::string_view> names, std::string_view conjunction) {
  const std::size_t shown = names.size() > 6 ? 5 : names.size();
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) list += i + 1 == names.size() ? fmt::format(" {} ", conjunction) : ", ";
    list += fmt::format("`{}`", names[i]);
  }
  if (shown < names.size()) list += fmt::format(" {} {} more", conjunction, names.size() - shown);
  return list;
}

std::string escapeMarkup(std::string_view text) {
  std::string escaped;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t begin = offset;
    switch (const char32_t character = nextCharacter(text, offset)) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: {
        const bool control = character < ' ' && character != '\n' && character != '\r' && character != '\t';
        const bool refusedByXml = control || (character >= kReplacementCharacter && character <= 0xFFFF);
        escaped += refusedByXml ? "\uFFFD" : text.substr(begin, offset - begin);
      }
    }
  }
  return escaped;
}

std::string escapedForText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '{' || letter == '\n') escaped += '\\';
    if (letter != '\r') escaped += letter == '\n' ? 'n' : letter;
  }
  return escaped;
}

}  // namespace muster
