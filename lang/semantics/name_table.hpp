// One flat hash table for every scope of a model, so that a scope costs nothing and a look-up allocates nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace muster::semantics {

/// A name with its hash, which is worked out once however many scopes are searched.
struct Key {
  Key(std::string_view name) : text(name) {
    for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  }
  Key(const char* name) : Key(std::string_view(name)) {}
  std::string_view text;
  std::uint64_t hash = 0xCBF29CE484222325U;
};

/// A scope is any address. A name that is absent has the value `Value{}`.
template <class Value>
class NameTable {
 public:
  Value find(const void* scope, const Key& key) const {
    const std::uint32_t entry = slots_.empty() ? 0 : slots_[placeOf(scope, key)].entry;
    return entry == 0 ? Value{} : entries_[entry - 1].value;
  }

  /// The reference lasts until the next call.
  Value& at(const void* scope, const Key& key) {
    if (2 * entries_.size() >= slots_.size()) grow();
    Slot& slot = slots_[placeOf(scope, key)];
    if (slot.entry == 0) {
      entries_.push_back({scope, key.text});
      slot = {hashOf(scope, key), std::uint32_t(entries_.size())};
    }
    return entries_[slot.entry - 1].value;
  }

  void clear() {
    entries_.clear();
    slots_.assign(kFewestSlots, {});
  }

 private:
  static constexpr std::size_t kFewestSlots = 64;

  struct Entry {
    const void* scope;
    std::string_view name;
    Value value{};
  };
  /// Slots are small, and neither a miss nor growth reads an entry, so a large table seldom waits for memory.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = 0;  ///< One more than its place.
  };

  static std::uint32_t hashOf(const void* scope, const Key& key) {
    return (key.hash ^ reinterpret_cast<std::uintptr_t>(scope)) * 0x9E3779B97F4A7C15U >> 32U;
  }

  std::size_t placeOf(const void* scope, const Key& key) const {
    const std::uint32_t hash = hashOf(scope, key);
    for (std::size_t place = hash;; ++place) {
      const Slot slot = slots_[place &= slots_.size() - 1];
      if (slot.entry == 0) return place;
      if (slot.hash != hash) continue;
      if (const Entry& entry = entries_[slot.entry - 1]; entry.scope == scope && entry.name == key.text) return place;
    }
  }

  void grow() {
    std::vector<Slot> old(std::max(2 * slots_.size(), kFewestSlots));
    old.swap(slots_);
    entries_.reserve(slots_.size() / 2);
    for (const Slot slot : old) {
      if (slot.entry == 0) continue;
      std::size_t place = slot.hash;
      while (slots_[place &= slots_.size() - 1].entry != 0) ++place;
      slots_[place] = slot;
    }
  }

  std::vector<Entry> entries_;
  std::vector<Slot> slots_;
};

}  // namespace muster::semantics
