#include "lang/papyrus/writing.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <vector>

#include "lang/base/text.hpp"
#include "lang/syntax/token.hpp"

namespace muster::papyrus {
namespace {

/// Built-in names that imported text uses or that would be hidden, and words that start a statement or declaration.
constexpr std::string_view kTaken[] = {
    "Agent",   "Cell",     "Emerge",  "Harvest",  "Move",     "Perish",       "Replicate", "Show",       "Supply",
    "Wander",  "abstract", "action",  "activity", "agent",    "any",          "apply",     "attribute",  "bool",
    "cell",    "cell_at",  "channel", "clamp",    "clock",    "count",        "date",      "distance",   "duration",
    "end",     "expect",   "feature", "function", "id",       "incoming",     "int",       "it",         "key",
    "log",     "max",      "min",     "move_by",  "move_to",  "move_toward",  "nearest",   "neighbours", "next",
    "offset",  "outgoing", "path",    "pi",       "position", "predecessors", "probe",     "real",       "remove",
    "retract", "shape",    "start",   "states",   "step",     "steps",        "stop",      "successors", "test",
    "text",    "uniform",  "vacant",  "vec",      "wander"};

void append(std::string& text, char32_t character) {
  utf8proc_uint8_t bytes[4];
  text.append(reinterpret_cast<char*>(bytes), utf8proc_encode_char(character, bytes));
}

bool isInWord(char32_t character) {
  if (character < 0x80) return std::isalnum(int(character));
  std::string probe = "x";
  append(probe, character);
  return syntax::isName(probe);
}

std::vector<std::u32string> wordsOf(std::string_view name) {
  std::vector<std::u32string> words;
  char32_t previous = 0;
  for (std::size_t offset = 0; offset < name.size();) {
    const char32_t character = nextCharacter(name, offset);
    if (!isInWord(character)) {
      previous = 0;
      continue;
    }
    if (previous == 0 || (utf8proc_islower(previous) && utf8proc_isupper(character))) words.emplace_back();
    words.back() += previous = character;
  }
  return words;
}

}  // namespace

std::string typeName(std::string_view name) {
  std::string result;
  for (const std::u32string& word : wordsOf(name)) {
    append(result, utf8proc_toupper(word[0]));
    for (const char32_t character : word.substr(1)) append(result, character);
  }
  return syntax::isName(result) ? result : "Kind" + result;
}

std::string valueName(std::string_view name) {
  std::string result;
  for (const std::u32string& word : wordsOf(name)) {
    if (!result.empty()) result += '_';
    for (const char32_t character : word) append(result, utf8proc_tolower(character));
  }
  if (result.empty()) return "value";
  return syntax::isName(result + "_") ? result : "value_" + result;
}

std::string lowerCase(std::string_view name) {
  std::string result;
  for (std::size_t offset = 0; offset < name.size();) append(result, utf8proc_tolower(nextCharacter(name, offset)));
  return result;
}

std::string Scope::claim(const std::string& name, std::string_view suffix) {
  std::string candidate = name;
  if (!isFree(candidate)) candidate += suffix;
  for (int number = 2; !isFree(candidate); ++number) candidate = fmt::format("{}{}{}", name, suffix, number);
  taken_.insert(candidate);
  return candidate;
}

bool Scope::isFree(const std::string& name) const {
  if (taken_.contains(name)) return false;
  return outer_ ? outer_->isFree(name) : syntax::isName(name) && !std::ranges::contains(kTaken, name);
}

std::string textLiteral(std::string_view text) { return '"' + escapedForText(text) + '"'; }

std::string commentLines(std::string_view mark, std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    if (const std::string_view line = trimmed(text.substr(0, end)); !line.empty())
      lines += fmt::format("{}{}\n", mark, line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace muster::papyrus
