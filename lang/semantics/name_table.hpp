// One flat hash table for every scope of a model, so that a scope costs nothing and a look-up allocates nothing.
#pragma once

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
  Value find(const void* scope, const Key& key) const { return slots_[placeOf(scope, key)].value; }

  /// The reference lasts until the next call.
  Value& at(const void* scope, const Key& key) {
    if (2 * ++used_ > slots_.size()) grow();
    Slot& slot = slots_[placeOf(scope, key)];
    if (slot.scope) --used_;
    slot.scope = scope;
    slot.name = key.text;
    return slot.value;
  }

 private:
  struct Slot {
    const void* scope = nullptr;
    std::string_view name;
    Value value{};
  };

  std::size_t placeOf(const void* scope, const Key& key) const {
    const std::uint64_t mixed = (key.hash ^ reinterpret_cast<std::uintptr_t>(scope)) * 0x9E3779B97F4A7C15U;
    for (std::size_t place = mixed >> 32U;; ++place) {
      place &= slots_.size() - 1;
      const Slot& slot = slots_[place];
      if (!slot.scope || (slot.scope == scope && slot.name == key.text)) return place;
    }
  }

  void grow() {
    std::vector<Slot> old(slots_.size() * 4);
    old.swap(slots_);
    for (const Slot& slot : old)
      if (slot.scope) slots_[placeOf(slot.scope, slot.name)] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::size_t used_ = 0;
};

}  // namespace muster::semantics
