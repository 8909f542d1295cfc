#include "interp/runtime/texts.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "interp/runtime/calendar.hpp"
#include "interp/runtime/world.hpp"
#include "lang/base/data_formats.hpp"
#include "lang/base/value_text.hpp"

namespace muster::runtime {
using model::TypeKind;
namespace {

thread_local std::string draft;

std::string realText(Word bits) { return formatReal(std::bit_cast<double>(bits)); }

std::string containerText(const World& world, const model::Type& type, const List& container) {
  std::string text;
  forEachItem(type, container, [&](const Word* item) {
    if (Word(text.size()) > kMaximumTextBytes) return;
    if (!text.empty()) text += ", ";
    if (type.key) text += valueText(world, *type.key, item) + ": ";
    text += valueText(world, *type.element, item + (type.key ? storedWords(*type.key) : 0));
  });
  return text.empty() && type.key ? "[:]" : "[" + text + "]";
}

}  // namespace

std::string valueText(const World& world, const model::Type& type, const Word* words) {
  switch (type.kind) {
    case TypeKind::Bool: return words[0] ? "true" : "false";
    case TypeKind::Int: return std::to_string(words[0]);
    case TypeKind::Real: return realText(words[0]);
    case TypeKind::Text: return fmt::format("\"{}\"", viewOf(std::bit_cast<const abi::Text*>(words[0])));
    case TypeKind::Vec: return fmt::format("vec({}, {})", realText(words[0]), realText(words[1]));
    case TypeKind::Date: return formatDate(words[0]);
    case TypeKind::Duration: return durationText(words[0]);
    case TypeKind::Enum: return std::string(type.enumeration->values[words[0]]->name);
    case TypeKind::Agent: return words[0] == 0 ? "world" : world.describe(words[0]);
    case TypeKind::Row: return fmt::format("row {} of {}", words[0] + 1, type.table->name);
    case TypeKind::Shape: {
      const data::Point centre = std::bit_cast<const data::Shape*>(words[0])->centre();
      return fmt::format("shape around vec({}, {})", formatReal(centre.x), formatReal(centre.y));
    }
    case TypeKind::List:
    case TypeKind::Dictionary: return containerText(world, type, *std::bit_cast<const List*>(words[0]));
    case TypeKind::Optional: return words[0] ? valueText(world, *type.element, words + 1) : "none";
    default: return "none";
  }
}

std::string identify(const World& world, Word agent) {
  const PopulationLayout& population = world.layout.populations[populationOf(agent)];
  if (!population.key) return world.describe(agent);
  const ColumnLayout& column = population.keyColumn;
  Word key[kValueWords] = {};
  std::memcpy(key, world.array<char>(column.global) + slotOf(agent) * column.rowBytes, column.rowBytes);
  return fmt::format("{} ({} {})", world.describe(agent), population.key->name, valueText(world, *column.type, key));
}

const abi::Text* textOf(Thread& thread, const model::Type* type, Word word0, Word word1, Word word2) {
  if (type->kind == TypeKind::Optional && word0) return textOf(thread, type->element, word1, word2, 0);
  if (type->kind == TypeKind::Text) return std::bit_cast<const abi::Text*>(word0);
  const Word words[] = {word0, word1, word2};
  return makeText(valueText(*thread.world, *type, words));
}

void addToDraft(Thread& thread, const model::Type* type, Word word0, Word word1, Word word2) {
  if (type->kind == TypeKind::Optional && word0) return addToDraft(thread, type->element, word1, word2, 0);
  const Word words[] = {word0, word1, word2};
  if (type->kind == TypeKind::Text) {
    draft += viewOf(std::bit_cast<const abi::Text*>(word0));
  } else if (type->kind == TypeKind::Int) {
    const fmt::format_int digits(word0);
    draft.append(digits.data(), digits.size());
  } else {
    draft += valueText(*thread.world, *type, words);
  }
  if (Word(draft.size()) > kMaximumTextBytes) makeText(std::exchange(draft, {}));  // Fails, naming the limit.
}

const abi::Text* followedByDraft(const abi::Text* text) {
  const std::unique_ptr<std::string, decltype([](std::string* used) { used->clear(); })> clearedAfter(&draft);
  return extendText(text, draft);
}

void appendText(std::vector<Word>& words, std::string_view text) {
  words.insert(words.end(), {Word(text.size()), 0});
  const std::size_t first = words.size();
  words.resize(first + text.size() / sizeof(Word) + 1);
  text.copy(reinterpret_cast<char*>(&words[first]), text.size());
}

const std::string& RowSource::fileOf(Word row) const {
  const auto& files = contents->files;
  return std::ranges::partition_point(files, [&](const auto& file) { return Word(file.first) <= row; })[-1].second;
}

std::string rowText(std::string_view table, const std::string& path, Word row, Word line) {
  const DataFormat format = dataFormatOf(path);
  const char* unit = format == DataFormat::Delimited ? "line" : format == DataFormat::Workbook ? "row" : "feature";
  return fmt::format("row {} of `{}` (`{}`, {} {})", row + 1, table, path, unit, line);
}

std::string rowText(const RowSource& source, Word row) {
  return rowText(source.declared->name, source.fileOf(row), row, Word(source.contents->lines[row]));
}

void logText(Thread& thread, const abi::Text* text) {
  if (thread.world->log) thread.world->log(viewOf(text));
}

void failWith(const abi::Text* message) { throw Failure(std::string(viewOf(message))); }

bool textContains(const abi::Text* text, const abi::Text* part) {
  return memmem(text->bytes(), text->size, part->bytes(), part->size) != nullptr;
}

List* splitText(const abi::Text* text, const abi::Text* separator) {
  static constexpr model::Type kText{.kind = TypeKind::Text}, kTexts{.kind = TypeKind::List, .element = &kText};
  const std::string_view whole = viewOf(text), between = viewOf(separator);
  List* parts = newContainer(&kTexts, between.size() == 1 ? std::ranges::count(whole, between[0]) + 1 : 8);
  const auto endOfPart = [&](std::size_t begin) {
    if (between.size() == 1) return std::min(whole.find(between[0], begin), whole.size());
    if (!between.empty()) return std::min(whole.find(between, begin), whole.size());
    std::size_t end = begin + 1;
    while (end < whole.size() && (whole[end] & 0xc0) == 0x80) ++end;
    return end;
  };
  for (std::size_t begin = 0; !whole.empty() && begin + between.empty() <= whole.size();) {
    const std::size_t end = endOfPart(begin);
    const Word part = std::bit_cast<Word>(makeText(whole.substr(begin, end - begin)));
    appendItem(kTexts, *parts, &part);
    begin = end + between.size();
  }
  return parts;
}

std::pair<bool, double> numberInText(const abi::Text* text) {
  std::string_view digits = viewOf(text);
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  digits = digits.substr(0, digits.find_last_not_of(' ') + 1);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  double number = 0;
  const auto [end, error] = fast_float::from_chars(digits.begin(), digits.end(), number);
  const bool sound = error == std::errc() && end == digits.end() && std::isfinite(number);
  return {sound, sound ? number : 0};
}

}  // namespace muster::runtime
