#pragma once

#include <sys/mman.h>

#include <bit>
#include <cstdint>

namespace muster {

/// Makes room that is all about to be written. Large room gets huge pages, as faulting in small ones would take longer
/// than the writing.
void reserveToFill(auto& container, std::size_t size) {
  constexpr std::uintptr_t kHugePage = 2 << 20;
  container.reserve(size);
  const auto start = std::bit_cast<std::uintptr_t>(container.data());
  const std::uintptr_t first = (start + kHugePage - 1) & -kHugePage;
  const std::uintptr_t end = (start + size * sizeof(container[0])) & -kHugePage;
  if (first < end) madvise(std::bit_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

}  // namespace muster
