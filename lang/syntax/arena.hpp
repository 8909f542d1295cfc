// Memory for many small things that all end together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace muster {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (const Cleanup& cleanup : cleanups_) cleanup.destroy(cleanup.object);
  }

  template <class T>
  T* make() {
    T* object = new (allocate(sizeof(T), alignof(T))) T();
    if constexpr (!std::is_trivially_destructible_v<T>)
      cleanups_.push_back({object, [](void* dead) { static_cast<T*>(dead)->~T(); }});
    return object;
  }

  template <class T>
  std::span<const T> copy(const T* items, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    T* kept = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_copy_n(items, count, kept);
    return {kept, count};
  }

  template <class T>
  std::span<const T> copy(const std::vector<T>& items) {
    return copy(items.data(), items.size());
  }

  /// Makes an object, with a copy of the items right after it.
  template <class T, class Item>
  T* makeBefore(std::span<const Item> items) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) >= alignof(Item));
    T* object = new (allocate(sizeof(T) + items.size_bytes(), alignof(T))) T();
    std::ranges::uninitialized_copy(items, std::span(reinterpret_cast<Item*>(object + 1), items.size()));
    return object;
  }

  std::string_view keep(std::string_view text) { return {copy(text.data(), text.size()).data(), text.size()}; }

 private:
  struct Cleanup {
    void* object;
    void (*destroy)(void*);
  };
  /// Blocks grow with their number, since a model may have a thousand small trees, each with one that is half empty.
  static constexpr std::size_t kLeastBlockBytes = 1024, kMostBlockBytes = 65536, kGrowthBytes = 32;

  void* allocate(std::size_t bytes, std::size_t alignment) {
    const std::size_t padding = -reinterpret_cast<std::uintptr_t>(next_) & (alignment - 1);
    if (padding + bytes <= left_) {
      next_ += padding;
      left_ -= padding;
    } else {
      left_ = std::max(bytes, std::min(kLeastBlockBytes + blocks_.size() * kGrowthBytes, kMostBlockBytes));
      next_ = blocks_.emplace_back(new std::byte[left_]).get();
    }
    left_ -= bytes;
    next_ += bytes;
    return next_ - bytes;
  }

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::vector<Cleanup> cleanups_;
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace muster
