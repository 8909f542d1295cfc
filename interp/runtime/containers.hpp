// Text, lists and dictionaries in collected memory, and equality and order for any stored value.
// Several threads may read one container at once. Only its one holder changes it: a shared one is copied first.
#pragma once

#include <string_view>

#include "interp/runtime/references.hpp"

namespace muster::runtime {

inline constexpr Word kMaximumItems = 200'000'000;
inline constexpr Word kMaximumTextBytes = 1'000'000'000;
/// Of the widest value, an optional vec. A host function takes a value of any type as this many words.
inline constexpr int kValueWords = 3;

struct Purge;

struct List : abi::List {
  Word capacity;
  Word shared;         ///< It may have several holders. This is never undone.
  const Purge* purge;  ///< What `withoutRemoved` last found, or null. Storing a removed agent must clear it.
};

/// A list of keys, each followed by its value, in order of insertion.
struct Dictionary : List {
  Word holes;  ///< Items that were dropped. They count in `size`, and keep their places until they are half of it.
  std::uint32_t* buckets;  ///< Places from 1, or 0.
  Word bucketCount;        ///< A power of two, or 0.
  bool* isHole;            ///< For each of the first `holeMarks` places.
  Word holeMarks;
};

const abi::Text* makeText(const char* bytes, Word size);
inline const abi::Text* makeText(std::string_view text) { return makeText(text.data(), Word(text.size())); }
inline std::string_view viewOf(const abi::Text* text) { return {text->bytes(), std::size_t(text->size)}; }
/// Extending a text again and again takes time in proportion to what is added.
const abi::Text* extendText(const abi::Text* text, std::string_view more);
const abi::Text* joinTexts(const abi::Text* first, const abi::Text* second);
const abi::Text* joinWith(const List* texts, const abi::Text* separator);

// Below, `type` is that of the container.

int itemWords(const model::Type& type);
Word itemCount(const model::Type& type, const List& container);
/// Calls `visit` with the words of each element, or of each key and its value.
void forEachItem(const model::Type& type, const List& container, auto visit) {
  const auto* dictionary = type.key ? static_cast<const Dictionary*>(&container) : nullptr;
  for (Word place = 0, width = itemWords(type); place < container.size; ++place)
    if (!dictionary || place >= dictionary->holeMarks || !dictionary->isHole[place])
      visit(container.words + place * width);
}
List* allocateList(Word size, Word wordsPerItem, bool collected);
/// An empty list or dictionary.
List* newContainer(const model::Type* type, Word capacity);
/// An unshared copy.
List* copyContainer(const model::Type* type, const List* container);
/// A copy of its words with room for at least one more item, and the capacity of that copy.
std::pair<Word*, Word> grownWords(const model::Type* type, const List* list);
/// An empty list for the members that pass a filter. The limit on items is left to `fittedWords`, which must follow.
List* newRoomyList(const model::Type* type, Word capacity);
/// Its words and capacity, with at most half to spare. It may free the old words, so only the list may point to them.
std::pair<Word*, Word> fittedWords(const model::Type* type, const List* list);
/// Adds an item that something else holds too.
void appendItem(const model::Type& type, List& list, const Word* item);
void appendList(const model::Type* type, List* list, const List* more);
List* joinLists(const model::Type* type, const List* first, const List* second);
/// The first of each group of equal elements, in order.
List* distinctElements(const model::Type* type, const List* list);

/// The words of the key's value, or null. A null dictionary has no keys.
Word* findValue(const model::Type* type, const Dictionary* dictionary, Word key0, Word key1, Word key2);
/// Adds a key that it lacks, and gives the words for its value.
Word* insertKey(const model::Type* type, Dictionary* dictionary, Word key0, Word key1, Word key2);
void dropKey(const model::Type* type, Dictionary* dictionary, Word key0, Word key1, Word key2);
List* keysOf(const model::Type* type, const Dictionary* dictionary);
List* valuesOf(const model::Type* type, const Dictionary* dictionary);

/// The container without the agents that were removed in this phase, which number `removed` among the kinds that it
/// may hold. It is searched again only when that number grows.
const List* withoutRemoved(Thread& thread, const model::Type* type, List* container, Word removed);

// Here `type` is that of the values.

bool equalValues(const model::Type& type, const Word* a, const Word* b);
/// Negative, zero or positive. None comes first, NaN last, text by code point and a list item by item.
int compareValues(const model::Type& type, const Word* a, const Word* b);

}  // namespace muster::runtime
