// Any stored value as the text that a modeller reads, in `log`, between braces and in messages.
#pragma once

#include <string>

#include "interp/data/table.hpp"
#include "interp/runtime/containers.hpp"

namespace muster::runtime {

/// As a model would write it, with text in quotes.
std::string valueText(const World& world, const model::Type& type, const Word* words);
/// Such as `Bus 18 (number 17)`: with its key, if it has one, since that is what the modeller's data calls it.
std::string identify(const World& world, Word agent);
/// As `valueText`, but a text by itself stays as it is.
const abi::Text* textOf(Thread& thread, const model::Type* type, Word word0, Word word1, Word word2);
/// Adds what `textOf` would give to the thread's draft.
void addToDraft(Thread& thread, const model::Type* type, Word word0, Word word1, Word word2);
/// The text, then the draft, which this empties.
const abi::Text* followedByDraft(const abi::Text* text);

/// Adds the words of an abi::Text, for one that the collector does not own.
void appendText(std::vector<Word>& words, std::string_view text);

struct RowSource {
  const model::Table* declared;
  const data::Table* contents;
  const std::string& fileOf(Word row) const;
};
/// Such as "row 3 of `lines` (lines.csv, line 4)".
std::string rowText(std::string_view table, const std::string& path, Word row, Word line);
std::string rowText(const RowSource& source, Word row);

void logText(Thread& thread, const abi::Text* text);
/// Ends the run.
void failWith(const abi::Text* message);

bool textContains(const abi::Text* text, const abi::Text* part);
/// An empty separator gives each character.
List* splitText(const abi::Text* text, const abi::Text* separator);
/// Whether the text is a finite number as a model would write it, and that number or 0.
std::pair<bool, double> numberInText(const abi::Text* text);

}  // namespace muster::runtime
