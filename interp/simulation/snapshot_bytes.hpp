// The bytes of a snapshot: 64-bit little-endian words, and runs of bytes that follow their length. In order:
//
//   the last id, the phase's serial number, and the space as text
//   the names of the populations, each with its count
//   for each population: its ids, positions, shapes and C++ objects, then each group of members (the kind's own, then
//     each stereotype's): its name, since when each agent has had it, its attributes and its machines
//   the spatial indexes that are up to date: name, the count it was built for, and the order of its slots
//   among those, on an exclusive grid: whether its vacant cells are listed, and their order
//   among those too, unless it is left out: the date, and the length of the step
//
// An attribute is its name, its type as text, the names of each enum in that type, and its values. A machine is its
// name, its states' names, its timed rules' names and timers, and its two columns. Within one process a column may be
// lent: its length is then the complement of its place in Snapshot::lent, and no bytes follow.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "interp/lowering/state.hpp"
#include "interp/runtime/world.hpp"
#include "interp/simulation/snapshot.hpp"

namespace muster::simulation {

using abi::Word;

inline constexpr std::string_view kVacancies = "vacant cells", kCalendar = "calendar";

class Writer {
 public:
  void word(Word value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void run(std::string_view more) {
    word(Word(more.size()));
    bytes += more;
  }
  void order(std::span<const std::int32_t> numbers) {
    run({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
  }
  /// A run whose bytes `write` adds.
  void nested(const std::function<void()>& write) {
    const std::size_t start = bytes.size();
    word(0);
    write();
    const auto size = Word(bytes.size() - start - sizeof(Word));
    std::memcpy(&bytes[start], &size, sizeof size);
  }

  std::string bytes;
};

[[noreturn]] inline void refuseDamaged() { throw Misfit("the saved state is damaged"); }

class Reader {
 public:
  explicit Reader(std::string_view bytes = {}) : rest_(bytes) {}
  Word word() {
    Word value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  Word below(std::size_t limit) {
    const Word value = word();
    if (std::size_t(value) >= limit) refuseDamaged();
    return value;
  }
  /// Of things that each take a word or more.
  Word count() { return below(rest_.size() / sizeof(Word) + 1); }
  std::string_view run() { return take(std::size_t(word())); }
  std::string_view column(const Snapshot& snapshot) {
    const Word length = word();
    return std::size_t(~length) < snapshot.lent.size() ? snapshot.lent[~length] : take(std::size_t(length));
  }
  std::vector<std::int32_t> order() {
    const std::string_view bytes = run();
    std::vector<std::int32_t> numbers(bytes.size() / sizeof(std::int32_t));
    bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(std::int32_t));
    return numbers;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) refuseDamaged();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  std::string_view rest_;
};

/// A word of a column, whatever its width.
inline Word wordAt(const char* rows, int bytes, Word index) {
  if (bytes == 1) return std::uint8_t(rows[index]);
  if (bytes == 4) {
    std::int32_t narrow = 0;
    std::memcpy(&narrow, rows + index * 4, 4);
    return narrow;
  }
  Word wide = 0;
  std::memcpy(&wide, rows + index * 8, 8);
  return wide;
}

/// Whether a value's words mean the same in any run, so that a column of them is kept as it lies.
bool isPlainData(const model::Type& type);
/// The enums in a type, in a fixed order.
std::vector<const model::Enum*> enumsIn(const model::Type* type);
std::string describeSpace(const model::Model& model, const runtime::Geometry& space);
std::string nameOfIndex(const runtime::Layout& layout, const runtime::IndexLayout& index);
std::vector<std::string> namesOfTimedRules(const lowering::SavedMachine& machine);

}  // namespace muster::simulation
