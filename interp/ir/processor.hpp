// The vector instructions that code may use. Results are the same at every level.
#pragma once

#include <cstdint>

namespace muster::ir {

enum class Level : std::uint8_t { Sse2, Avx2, Avx512 };

/// The highest level that this processor runs.
inline Level hostLevel() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    return Level::Sse2;
  // Every processor with these two has the rest of x86-64-v4.
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") ? Level::Avx512 : Level::Avx2;
}

}  // namespace muster::ir
