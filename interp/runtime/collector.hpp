// The Boehm collector, which owns text, lists and dictionaries.
#pragma once

#define GC_THREADS
#include <gc/gc.h>

#include <new>

namespace muster::runtime {

/// Passes on what an allocator gave, unless that is null.
template <class T = void>
T* allocated(void* memory) {
  if (!memory) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

}  // namespace muster::runtime
