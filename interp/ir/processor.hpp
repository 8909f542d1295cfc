// The vector instructions that code may use. Results are the same at every level.
#pragma once

#include <cstdint>

namespace muster::ir {

enum class Level : std::uint8_t { Sse2, Avx2, Avx512 };

/// The highest level that this processor runs.
inline Level hostLevel() {
  if (__builtin_cpu_supports("x86-64-v4")) return Level::Avx512;
  return __builtin_cpu_supports("x86-64-v3") ? Level::Avx2 : Level::Sse2;
}

}  // namespace muster::ir
