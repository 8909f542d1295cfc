#include "interp/simulation/loading_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "interp/lowering/builder.hpp"
#include "interp/runtime/calendar.hpp"
#include "interp/runtime/shapes.hpp"
#include "lang/semantics/check.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::simulation {
namespace {

using model::TypeKind;

template <class Symbols>
Word placeOfName(const Symbols& symbols, std::string_view name) {
  const auto found =
      std::find_if(symbols.begin(), symbols.end(), [&](const model::Symbol* each) { return each->name == name; });
  return found == symbols.end() ? -1 : found - symbols.begin();
}

/// The engines rely on these limits without testing them.
void requireValid(const model::Type& type, const Word* words) {
  const Word word = words[0];
  const bool flag = type.kind == TypeKind::Bool || type.kind == TypeKind::Optional;
  if (flag && word != 0 && word != 1) refuseDamaged();
  if (type.kind == TypeKind::Optional && word == 1) requireValid(*type.element, words + 1);
  if (type.kind == TypeKind::Date && (word < runtime::kFirstDate || word >= runtime::kEndOfDates)) refuseDamaged();
  if (type.kind == TypeKind::Duration &&
      (runtime::measureOf(word) > runtime::Months || std::abs(runtime::countOf(word)) > runtime::kMaximumCount))
    refuseDamaged();
}

void requireValid(const model::Type& type, const SavedRows& saved, Word count) {
  if (type.kind == TypeKind::Int || type.kind == TypeKind::Real || type.kind == TypeKind::Vec) return;
  if (type.kind == TypeKind::Bool) return saved.requireBelow(2);
  for (Word slot = 0; slot < count; ++slot) {
    std::array<Word, runtime::kValueWords> words{};
    for (int word = 0; word < saved.words; ++word) words.at(word) = saved.at(slot, word);
    requireValid(type, words.data());
  }
}

}  // namespace

bool changesNothing(const Renumbering& numbers) {
  return std::ranges::all_of(numbers, [&](const auto& each) { return each.second == &each - numbers.data(); });
}

SavedRows::SavedRows(Reader& in, const Snapshot& snapshot, Word count)
    : bytes(int(in.below(9))), words(int(in.below(1 << 20))), data(in.column(snapshot)) {
  if ((bytes != 1 && bytes != 4 && bytes != 8) || (!data.empty() && Word(data.size()) != count * bytes * words))
    refuseDamaged();
}

void SavedRows::requireBelow(std::size_t limit) const {
  std::uint8_t greatest = 0;
  if (bytes == 1)
    for (const std::uint8_t each : data) greatest = std::max(greatest, each);
  for (Word slot = 0; bytes > 1 && slot * bytes < std::ssize(data); ++slot)
    if (std::size_t(wordAt(data.data(), bytes, slot)) >= limit) refuseDamaged();
  if (data.empty() || words != 1 || greatest >= limit) refuseDamaged();
}

void ValueLoader::store(const lowering::RowLayout& rows, Word index, Word value) const {
  const int bytes = ir::bytesOf(rows.width);
  std::memcpy(state_.world->array<char>(rows.global) + index * bytes, &value, bytes);
}

void ValueLoader::loadRows(const SavedRows& saved, const lowering::RowLayout& rows, Word count) const {
  if (count == 0 || rows.global < 0) return;
  if (saved.words != rows.words || saved.data.empty()) refuseDamaged();
  if (saved.bytes == ir::bytesOf(rows.width)) {
    std::memcpy(state_.world->array<char>(rows.global), saved.data.data(), saved.data.size());
    return;
  }
  const lowering::Interval room = lowering::intervalOf(rows.width);
  for (Word index = 0; index < count * rows.words; ++index) {
    const Word value = wordAt(saved.data.data(), saved.bytes, index);
    if (!room.contains({value, value})) throw TooWide("the saved state has a number that the model has no room for");
    store(rows, index, value);
  }
}

void ValueLoader::loadAttribute(Reader in, const lowering::SavedAttribute& attribute, Word count,
                                const std::string& what) {
  what_ = what;
  const model::Type& type = *attribute.type;
  if (const std::string_view before = in.run(); before != semantics::nameOf(&type))
    throw Misfit(fmt::format("`{}` was of the type {}, and is now {}", what, before, semantics::nameOf(&type)));
  for (const model::Enum* each : enumsIn(&type)) {
    auto& values = enums_[each];
    values.resize(in.count());
    for (auto& [name, place] : values) {
      name = in.run();
      place = placeOfName(each->values, name);
    }
  }
  if (isPlainData(type)) {
    const SavedRows saved(in, snapshot_, count);
    loadRows(saved, attribute.rows, count);
    return requireValid(type, saved, count);
  }
  if (type.kind == TypeKind::Enum) {
    const SavedRows saved(in, snapshot_, count);
    const Renumbering& values = enums_.at(type.enumeration);
    saved.requireBelow(values.size());
    if (changesNothing(values)) return loadRows(saved, attribute.rows, count);
    for (Word slot = 0; slot < count; ++slot) store(attribute.rows, slot, enumValue(type.enumeration, saved.at(slot)));
    return;
  }
  for (Word slot = 0; slot < count; ++slot) {
    Word* row = state_.world->array<Word>(attribute.rows.global) + slot * attribute.rows.words;
    if (!attribute.isBareHandle()) {
      loadValue(in, type, row);
    } else if (in.below(2) != 0) {
      loadValue(in, *type.element, row);
    }
  }
}

Word ValueLoader::enumValue(const model::Enum* enumeration, Word saved) const {
  const auto& values = enums_.at(enumeration);
  if (std::size_t(saved) >= values.size()) refuseDamaged();
  if (values[saved].second < 0)
    throw Misfit(fmt::format("`{}` still holds `{}`, which is no longer a value of {}", what_, values[saved].first,
                             enumeration->name));
  return values[saved].second;
}

Word ValueLoader::agent(const model::Type& type, Word saved) const {
  if (saved == 0) return 0;
  if (std::size_t(runtime::populationOf(saved)) >= populations_.size()) refuseDamaged();
  const Word population = populations_[runtime::populationOf(saved)];
  if (population < 0 || runtime::slotOf(saved) >= state_.world->count(population)) refuseDamaged();
  const model::Kind* kind = state_.world->layout.populations[population].kind;
  if (!model::isA(kind, type.agent))
    throw Misfit(fmt::format("`{}` refers to a {}, which no longer extends {}", what_, kind->name, type.agent->name));
  return runtime::handleOf(population, runtime::slotOf(saved));
}

const data::Shape* ValueLoader::loadShape(Reader& in) const {
  const Word form = in.below(3);
  if (form == 0) return nullptr;
  if (form == 1)
    return runtime::rectangleOf(std::bit_cast<data::Box>(std::array{in.word(), in.word(), in.word(), in.word()}));
  const std::string_view name = in.run();
  const Word table = placeOfName(state_.model.tables, name);
  const auto row = std::size_t(in.word());
  for (std::size_t column = 0; table >= 0 && column < state_.inputs.tables[table].columns.size(); ++column)
    if (const auto& shapes = state_.inputs.tables[table].columns[column].shapes; row < shapes.size())
      return shapes[row].get();
  throw Misfit(fmt::format("the shape in row {} of `{}` is still in use, but is no longer in the data", row + 1, name));
}

runtime::List* ValueLoader::loadContainer(Reader& in, const model::Type& type) {
  const Word size = in.count();
  runtime::List* const container = runtime::newContainer(&type, size);
  for (Word item = 0; item < size; ++item) {
    std::array<Word, runtime::kValueWords> key{}, value{};
    if (type.key) loadValue(in, *type.key, key.data());
    loadValue(in, *type.element, value.data());
    if (type.key) {
      std::copy_n(value.data(), runtime::storedWords(*type.element),
                  runtime::insertKey(&type, static_cast<runtime::Dictionary*>(container), key[0], key[1], key[2]));
    } else {
      runtime::appendItem(type, *container, value.data());
    }
  }
  return container;
}

void ValueLoader::loadValue(Reader& in, const model::Type& type, Word* words) {
  switch (type.kind) {
    case TypeKind::Optional:
      words[0] = in.below(2);
      if (words[0] != 0) loadValue(in, *type.element, words + 1);
      return;
    case TypeKind::Shape: words[0] = std::bit_cast<Word>(loadShape(in)); return;
    case TypeKind::Text: words[0] = std::bit_cast<Word>(runtime::makeText(in.run())); return;
    case TypeKind::List:
    case TypeKind::Dictionary: words[0] = std::bit_cast<Word>(loadContainer(in, type)); return;
    case TypeKind::Enum: words[0] = enumValue(type.enumeration, in.word()); return;
    case TypeKind::Agent: words[0] = agent(type, in.word()); return;
    case TypeKind::Row:
      words[0] = in.word();
      if (std::size_t(words[0]) >= state_.inputs.tables[placeOfName(state_.model.tables, type.table->name)].rows)
        throw Misfit(fmt::format("`{}` holds row {} of `{}`, which is no longer in the data", what_, words[0] + 1,
                                 type.table->name));
      return;
    default:
      for (int word = 0; word < runtime::storedWords(type); ++word) words[word] = in.word();
      requireValid(type, words);
  }
}

}  // namespace muster::simulation
