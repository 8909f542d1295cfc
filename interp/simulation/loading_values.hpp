// Reads the values of a snapshot into a run whose model may number its kinds and enum values differently.
#pragma once

#include <map>

#include "interp/runtime/containers.hpp"
#include "interp/simulation/run_state.hpp"
#include "interp/simulation/snapshot_bytes.hpp"

namespace muster::simulation {

/// For each saved value of an enum or state of a machine, its name and its number now, or -1.
using Renumbering = std::vector<std::pair<std::string_view, Word>>;
bool changesNothing(const Renumbering& numbers);

/// A column as it was saved. It is empty when there was none.
struct SavedRows {
  SavedRows(Reader& in, const Snapshot& snapshot, Word count);
  Word at(Word slot, int word = 0) const { return wordAt(data.data(), bytes, slot * words + word); }
  /// Refuses all but rows of one word, from 0 up to but not including the limit.
  void requireBelow(std::size_t limit) const;

  int bytes, words;
  std::string_view data;
};

class ValueLoader {
 public:
  /// `populations` gives the number that each saved population has now, or -1.
  ValueLoader(RunState& state, const Snapshot& snapshot, std::vector<Word> populations)
      : state_(state), snapshot_(snapshot), populations_(std::move(populations)) {}

  /// `what` names the attribute in messages.
  void loadAttribute(Reader in, const lowering::SavedAttribute& attribute, Word count, const std::string& what);
  void loadRows(const SavedRows& saved, const lowering::RowLayout& rows, Word count) const;
  void store(const lowering::RowLayout& rows, Word index, Word value) const;
  const data::Shape* loadShape(Reader& in) const;

 private:
  void loadValue(Reader& in, const model::Type& type, Word* words);
  runtime::List* loadContainer(Reader& in, const model::Type& type);
  Word enumValue(const model::Enum* enumeration, Word saved) const;
  Word agent(const model::Type& type, Word saved) const;

  RunState& state_;
  const Snapshot& snapshot_;
  std::vector<Word> populations_;
  std::map<const model::Enum*, Renumbering> enums_;
  std::string what_;
};

}  // namespace muster::simulation
