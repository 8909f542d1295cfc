#include "interp/runtime/containers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <span>

#include "interp/runtime/calendar.hpp"
#include "interp/runtime/collector.hpp"

namespace muster::runtime {
using model::Type;
using model::TypeKind;
namespace {

/// A list of up to this many words is one allocation.
constexpr Word kInlineWords = 16;
/// A text of up to this many bytes is quicker to copy than to share.
constexpr Word kShortTextBytes = 128;
/// In a bucket whose key was dropped, so that a search goes on past it.
constexpr std::uint32_t kVacated = UINT32_MAX;

template <class T>
T* allocate(Word bytes, bool collected) {
  return allocated<T>(collected ? GC_malloc(bytes) : GC_malloc_atomic(bytes));
}

Word* allocateWords(Word count, bool collected) { return allocate<Word>(count * Word(sizeof(Word)), collected); }

List* allocateRoom(Word size, Word wordsPerItem, bool collected) {
  const Word words = size * wordsPerItem;
  const bool inlined = words <= kInlineWords;
  auto* list = allocate<List>(Word(sizeof(List)) + (inlined ? words * Word(sizeof(Word)) : 0), true);
  list->words = inlined ? reinterpret_cast<Word*>(list + 1) : allocateWords(words, collected);
  list->size = list->capacity = size;
  return list;
}

void checkSize(Word items) {
  if (items > kMaximumItems)
    throw Failure(fmt::format("a list or dictionary cannot hold more than {} items", kMaximumItems));
}

[[noreturn]] void refuseLongText() {
  throw Failure(fmt::format("a text cannot be longer than {} bytes", kMaximumTextBytes));
}

void checkTextSize(Word size) {
  if (size > kMaximumTextBytes) refuseLongText();
}

abi::Text* allocateText(Word size) {
  checkTextSize(size);
  return new (allocate<void>(Word(sizeof(abi::Text)) + size, false)) abi::Text{size, nullptr};
}

char* bytesOf(abi::Text* text) { return reinterpret_cast<char*>(text + 1); }

/// Precedes the bytes of long texts that each start with the one before. Only the longest may grow into the room left.
struct SharedBytes {
  std::atomic<Word> used;
  Word capacity;
  char* bytes() { return reinterpret_cast<char*>(this + 1); }
};

/// Bytes that start with the text, and are the caller's to fill from there up to `size`.
char* claimBytes(const abi::Text& text, Word size) {
  if (text.shared) {
    SharedBytes* old = std::bit_cast<SharedBytes*>(text.shared) - 1;
    Word used = text.size;
    if (size <= old->capacity && old->used.compare_exchange_strong(used, size)) return old->bytes();
  }
  const Word capacity = text.shared ? 2 * size : size;
  auto* made = new (allocate<void>(Word(sizeof(SharedBytes)) + capacity, false)) SharedBytes{size, capacity};
  std::copy_n(text.bytes(), text.size, made->bytes());
  return made->bytes();
}

bool hasCollectedItems(const Type& type) { return isCollected(*type.element) || (type.key && isCollected(*type.key)); }

void shareValue(const Type& type, const Word* words) {
  const bool optional = type.kind == TypeKind::Optional;
  const TypeKind kind = (optional ? *type.element : type).kind;
  if ((kind != TypeKind::List && kind != TypeKind::Dictionary) || (optional && !words[0])) return;
  auto* container = std::bit_cast<List*>(words[optional ? 1 : 0]);
  if (!container->shared) container->shared = 1;
}

void shareItems(const Type& type, const Word* words, Word count) {
  if (!hasCollectedItems(type) || (!type.key && type.element->kind == TypeKind::Text)) return;
  const int width = itemWords(type), keyWords = type.key ? storedWords(*type.key) : 0;
  for (const Word* item = words; item != words + count * width; item += width) {
    if (type.key) shareValue(*type.key, item);
    shareValue(*type.element, item + keyWords);
  }
}

std::pair<Word*, Word> widened(const Type& type, const List& list, Word needed) {
  checkSize(needed);
  const Word capacity = std::min(std::max({needed, 2 * list.capacity, Word(4)}), kMaximumItems);
  const int width = itemWords(type);
  Word* words = allocateWords(capacity * width, hasCollectedItems(type));
  std::copy_n(list.words, list.size * width, words);
  return {words, capacity};
}

/// Gives the first of the new items.
Word* extend(const Type& type, List& list, Word more) {
  if (list.size + more > list.capacity) std::tie(list.words, list.capacity) = widened(type, list, list.size + more);
  return list.words + std::exchange(list.size, list.size + more) * itemWords(type);
}

double realAt(const Word* words) { return std::bit_cast<double>(*words); }
const abi::Text* textAt(const Word* words) { return std::bit_cast<const abi::Text*>(*words); }
const Dictionary* dictionaryAt(const Word* words) { return std::bit_cast<const Dictionary*>(*words); }
const List& listAt(const Word* words) { return *std::bit_cast<const List*>(*words); }

std::uint64_t hashOf(const Type& type, const Word* words) {
  // Adding zero makes -0.0 into 0.0, which is equal to it.
  const auto ofReal = [](const Word* word) { return ir::mix(std::bit_cast<std::uint64_t>(realAt(word) + 0.0)); };
  switch (type.kind) {
    case TypeKind::Real: return ofReal(words);
    case TypeKind::Vec: return ir::mix(ofReal(words) + 3 * ofReal(words + 1));
    case TypeKind::Text: return std::hash<std::string_view>()(viewOf(textAt(words)));
    case TypeKind::Duration: return ir::mix(countOf(words[0]));
    case TypeKind::Optional: return words[0] ? hashOf(*type.element, words + 1) : 0;
    case TypeKind::Dictionary: return ir::mix(itemCount(type, listAt(words)));
    case TypeKind::List: {
      std::uint64_t hash = 0;
      forEachItem(type, listAt(words),
                  [&](const Word* item) { hash = ir::mix(hash + kDrawIncrement + hashOf(*type.element, item)); });
      return hash;
    }
    default: return ir::mix(words[0]);
  }
}

bool isPlain(const Type& key) { return key.kind == TypeKind::Int || key.kind == TypeKind::Agent; }

/// The buckets that a key may be in, in turn. Keys that count up, as most do, start in buckets that lie side by side.
/// Generated code goes the same way for ints (`findInt`).
class Probe {
 public:
  Probe(const Type& type, const Dictionary& dictionary, const Word* key)
      : dictionary_(dictionary),
        hash_(isPlain(type) ? ir::mix(*key) : hashOf(type, key)),
        place_(isPlain(type) ? *key : hash_) {}
  std::uint32_t& bucket() const { return dictionary_.buckets[place_ & (dictionary_.bucketCount - 1)]; }
  void advance() { place_ += hash_ >> 32 | 1; }

 private:
  const Dictionary& dictionary_;
  std::uint64_t hash_, place_;
};

void enterInBuckets(const Type& type, Dictionary& dictionary, const Word* item) {
  Probe probe(*type.key, dictionary, item);
  while (probe.bucket() && probe.bucket() != kVacated) probe.advance();
  probe.bucket() = std::uint32_t((item - dictionary.words) / itemWords(type) + 1);
}

/// Makes its last item one that can be found.
void indexLastItem(const Type& type, Dictionary& dictionary) {
  if (4 * dictionary.size <= dictionary.bucketCount)
    return enterInBuckets(type, dictionary, dictionary.words + (dictionary.size - 1) * itemWords(type));
  dictionary.bucketCount =
      std::max({2 * dictionary.bucketCount, Word(std::bit_ceil(4 * std::uint64_t(dictionary.capacity)))});
  dictionary.buckets = allocate<std::uint32_t>(dictionary.bucketCount * Word(sizeof(std::uint32_t)), false);
  std::fill_n(dictionary.buckets, dictionary.bucketCount, 0);
  forEachItem(type, dictionary, [&](const Word* item) { enterInBuckets(type, dictionary, item); });
}

std::uint32_t* findBucket(const Type& type, const Dictionary* dictionary, const Word* key) {
  if (!dictionary || dictionary->size == 0) return nullptr;
  const Word width = itemWords(type);
  for (Probe probe(*type.key, *dictionary, key); probe.bucket(); probe.advance()) {
    if (probe.bucket() == kVacated) continue;
    const Word* item = dictionary->words + (probe.bucket() - 1) * width;
    if (isPlain(*type.key) ? *item == *key : equalValues(*type.key, item, key)) return &probe.bucket();
  }
  return nullptr;
}

Word* findItem(const Type& type, const Dictionary* dictionary, const Word* key) {
  const std::uint32_t* place = findBucket(type, dictionary, key);
  return place ? dictionary->words + Word(*place - 1) * itemWords(type) : nullptr;
}

List* columnOf(const Type& type, const Dictionary& dictionary, const Type& element, int offset) {
  const Type listType{.kind = TypeKind::List, .element = &element};
  List* list = newContainer(&listType, dictionary.size);
  forEachItem(type, dictionary, [&](const Word* item) { appendItem(listType, *list, item + offset); });
  return list;
}

bool equalContainers(const Type& type, const Word* a, const Word* b) {
  const List &first = listAt(a), &second = listAt(b);
  if (itemCount(type, first) != itemCount(type, second)) return false;
  const int keyWords = type.key ? storedWords(*type.key) : 0;
  bool equal = true;
  forEachItem(type, first, [&](const Word* item) {
    if (!equal) return;
    const Word* other = type.key ? findItem(type, dictionaryAt(b), item) : second.words + (item - first.words);
    equal = other && equalValues(*type.element, item + keyWords, other + keyWords);
  });
  return equal;
}

template <class T>
int order(T a, T b) {
  return int(a > b) - int(a < b);
}

int orderReals(const Word* a, const Word* b) {
  const int byNumber = order(realAt(a), realAt(b));
  return byNumber ? byNumber : order(std::isnan(realAt(a)), std::isnan(realAt(b)));
}

int orderLists(const Type& type, const List& a, const List& b) {
  for (Word place = 0, width = itemWords(type); place < std::min(a.size, b.size); ++place)
    if (const int result = compareValues(*type.element, a.words + place * width, b.words + place * width))
      return result;
  return order(a.size, b.size);
}

}  // namespace

const abi::Text* makeText(const char* bytes, Word size) {
  abi::Text* text = allocateText(size);
  std::copy_n(bytes, size, bytesOf(text));
  return text;
}

const abi::Text* extendText(const abi::Text* text, std::string_view more) {
  const Word size = text->size + Word(more.size());
  if (text->size <= kShortTextBytes) {
    abi::Text* copy = allocateText(size);
    std::copy(more.begin(), more.end(), std::copy_n(text->bytes(), text->size, bytesOf(copy)));
    return copy;
  }
  checkTextSize(size);
  char* bytes = claimBytes(*text, size);
  std::copy(more.begin(), more.end(), bytes + text->size);
  return new (allocate<void>(sizeof(abi::Text), true)) abi::Text{size, bytes};
}

const abi::Text* joinWith(const List* texts, const abi::Text* separator) {
  const std::span<const Word> parts(texts->words, texts->size);
  Word size = std::max<Word>(texts->size - 1, 0) * separator->size;
  for (const Word& part : parts) size += textAt(&part)->size;
  abi::Text* joined = allocateText(size);
  char* end = bytesOf(joined);
  for (const Word& part : parts) {
    if (&part != parts.data()) end = std::copy_n(separator->bytes(), separator->size, end);
    end = std::copy_n(textAt(&part)->bytes(), textAt(&part)->size, end);
  }
  return joined;
}

const abi::Text* joinTexts(const abi::Text* first, const abi::Text* second) {
  return first->size == 0 ? second : extendText(first, viewOf(second));
}

int itemWords(const Type& type) { return storedWords(*type.element) + (type.key ? storedWords(*type.key) : 0); }

Word itemCount(const Type& type, const List& container) {
  return container.size - (type.key ? static_cast<const Dictionary&>(container).holes : 0);
}

List* allocateList(Word size, Word wordsPerItem, bool collected) {
  checkSize(size);
  return allocateRoom(size, wordsPerItem, collected);
}

List* newContainer(const Type* type, Word capacity) {
  if (type->kind == TypeKind::List) {
    List* list = allocateList(capacity, itemWords(*type), hasCollectedItems(*type));
    list->size = 0;
    return list;
  }
  auto* dictionary = allocate<Dictionary>(sizeof(Dictionary), true);
  if (capacity > 0) std::tie(dictionary->words, dictionary->capacity) = widened(*type, *dictionary, capacity);
  return dictionary;
}

List* copyContainer(const Type* type, const List* container) {
  List* copy = newContainer(type, std::min(itemCount(*type, *container) + 1, kMaximumItems));
  if (type->key) {
    forEachItem(*type, *container, [&](const Word* item) { appendItem(*type, *copy, item); });
  } else {
    appendList(type, copy, container);
  }
  return copy;
}

std::pair<Word*, Word> grownWords(const Type* type, const List* list) { return widened(*type, *list, list->size + 1); }

List* newRoomyList(const Type* type, Word capacity) {
  List* list = allocateRoom(capacity, itemWords(*type), hasCollectedItems(*type));
  list->size = 0;
  return list;
}

std::pair<Word*, Word> fittedWords(const Type* type, const List* list) {
  checkSize(list->size);
  const Word width = itemWords(*type);
  if (list->capacity * width <= kInlineWords || 2 * list->size >= list->capacity)
    return {list->words, std::min(list->capacity, kMaximumItems)};
  Word* const words = allocateWords(list->size * width, hasCollectedItems(*type));
  std::copy_n(list->words, list->size * width, words);
  GC_free(list->words);
  return {words, list->size};
}

void appendItem(const Type& type, List& list, const Word* item) {
  shareItems(type, item, 1);
  std::copy_n(item, itemWords(type), extend(type, list, 1));
  if (type.kind == TypeKind::Dictionary) indexLastItem(type, static_cast<Dictionary&>(list));
}

void appendList(const Type* type, List* list, const List* more) {
  // The two may be one list.
  const auto [count, words] = static_cast<const abi::List&>(*more);
  shareItems(*type, words, count);
  std::copy_n(words, count * itemWords(*type), extend(*type, *list, count));
}

List* joinLists(const Type* type, const List* first, const List* second) {
  List* list = newContainer(type, first->size + second->size);
  appendList(type, list, first);
  appendList(type, list, second);
  return list;
}

List* distinctElements(const Type* type, const List* list) {
  const Type flag{.kind = TypeKind::Bool}, set{.kind = TypeKind::Dictionary, .element = &flag, .key = type->element};
  auto* seen = static_cast<Dictionary*>(newContainer(&set, 0));
  const int width = itemWords(*type);
  forEachItem(*type, *list, [&](const Word* element) {
    if (findItem(set, seen, element)) return;
    Word item[kValueWords + 1] = {};
    std::copy_n(element, width, item);
    appendItem(set, *seen, item);
  });
  return keysOf(&set, seen);
}

Word* findValue(const Type* type, const Dictionary* dictionary, Word key0, Word key1, Word key2) {
  const Word key[] = {key0, key1, key2};
  Word* item = findItem(*type, dictionary, key);
  return item ? item + storedWords(*type->key) : nullptr;
}

Word* insertKey(const Type* type, Dictionary* dictionary, Word key0, Word key1, Word key2) {
  const Word key[] = {key0, key1, key2};
  if (!equalValues(*type->key, key, key)) throw Failure("a key must be a number, but this one is NaN");
  shareValue(*type->key, key);
  Word* value = std::copy_n(key, storedWords(*type->key), extend(*type, *dictionary, 1));
  indexLastItem(*type, *dictionary);
  return value;
}

void dropKey(const Type* type, Dictionary* dictionary, Word key0, Word key1, Word key2) {
  const Word key[] = {key0, key1, key2};
  std::uint32_t* bucket = findBucket(*type, dictionary, key);
  if (!bucket) return;
  const Word place = std::exchange(*bucket, kVacated) - 1;
  if (place >= dictionary->holeMarks) {
    bool* marks = allocate<bool>(dictionary->capacity, false);
    std::fill(std::copy_n(dictionary->isHole, dictionary->holeMarks, marks), marks + dictionary->capacity, false);
    dictionary->isHole = marks;
    dictionary->holeMarks = dictionary->capacity;
  }
  dictionary->isHole[place] = true;
  if (2 * ++dictionary->holes > dictionary->size)
    *dictionary = *static_cast<Dictionary*>(copyContainer(type, dictionary));
}

List* keysOf(const Type* type, const Dictionary* dictionary) { return columnOf(*type, *dictionary, *type->key, 0); }

List* valuesOf(const Type* type, const Dictionary* dictionary) {
  return columnOf(*type, *dictionary, *type->element, storedWords(*type->key));
}

bool equalValues(const Type& type, const Word* a, const Word* b) {
  switch (type.kind) {
    case TypeKind::Real: return realAt(a) == realAt(b);
    case TypeKind::Vec: return realAt(a) == realAt(b) && realAt(a + 1) == realAt(b + 1);
    case TypeKind::Text: return viewOf(textAt(a)) == viewOf(textAt(b));
    case TypeKind::Duration: return a[0] == b[0] || (countOf(a[0]) == 0 && countOf(b[0]) == 0);
    case TypeKind::Optional: return a[0] == b[0] && (!a[0] || equalValues(*type.element, a + 1, b + 1));
    case TypeKind::List:
    case TypeKind::Dictionary: return equalContainers(type, a, b);
    default: return a[0] == b[0];
  }
}

int compareValues(const Type& type, const Word* a, const Word* b) {
  switch (type.kind) {
    case TypeKind::Real: return orderReals(a, b);
    case TypeKind::Vec: return orderReals(a, b) ? orderReals(a, b) : orderReals(a + 1, b + 1);
    case TypeKind::Text: return order(viewOf(textAt(a)).compare(viewOf(textAt(b))), 0);
    case TypeKind::Duration: commonMeasure(a[0], b[0]); return order(countOf(a[0]), countOf(b[0]));
    case TypeKind::Optional: return a[0] && b[0] ? compareValues(*type.element, a + 1, b + 1) : order(a[0], b[0]);
    case TypeKind::List: return orderLists(type, listAt(a), listAt(b));
    default: return order(a[0], b[0]);
  }
}

}  // namespace muster::runtime
