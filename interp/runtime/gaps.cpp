#include "interp/runtime/gaps.hpp"

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstring>

#include "interp/ir/processor.hpp"
#include "interp/runtime/layout.hpp"

namespace muster::runtime {
namespace {

/// Copying every row, and counting only the survivors, needs no branch.
[[gnu::always_inline]] inline void compressRows(char* rows, std::size_t rowBytes, std::size_t count,
                                                const std::uint8_t* bits) {
  for (std::size_t slot = 0, kept = 0; slot < count; ++slot) {
    std::memmove(rows + kept * rowBytes, rows + slot * rowBytes, rowBytes);
    kept += bits[slot / 8] >> slot % 8 & 1;
  }
}

/// For each set of survivors among the rows that fill a register, where each of its eight ints comes from. The
/// others follow in order, so that the rows past the end stay zero.
template <int kRows>
alignas(32) constexpr auto kSources = [] {
  constexpr int kIntsInRow = 8 / kRows;
  std::array<std::array<std::int32_t, 8>, 1 << kRows> sources{};
  for (int survivors = 0; survivors < 1 << kRows; ++survivors)
    for (int to = 0; const int wanted : {1, 0})
      for (int from = 0; from < 8; ++from)
        if ((survivors >> (from / kIntsInRow) & 1) == wanted) sources[survivors][to++] = from;
  return sources;
}();

/// Highway's portable Compress is slower with AVX2.
template <int kRowBytes>
[[gnu::target("avx2,popcnt")]] void compressRegisters(char* rows, std::size_t count, const std::uint8_t* bits) {
  constexpr int kRows = sizeof(__m256i) / kRowBytes;
  const auto* from = reinterpret_cast<const __m256i*>(rows);
  for (std::size_t slot = 0; slot < count; slot += 8) {
    const unsigned eight = bits[slot / 8];
    for (int first = 0; first < 8; first += kRows) {
      const unsigned survivors = eight >> first & ((1U << kRows) - 1);
      const __m256i sources = _mm256_load_si256(reinterpret_cast<const __m256i*>(&kSources<kRows>[survivors]));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(rows),
                          _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from++), sources));
      rows += std::popcount(survivors) * kRowBytes;
    }
  }
}

template <int kRowBytes>
void compress(char* rows, std::size_t count, const std::uint8_t* bits) {
  if (ir::hostLevel() == ir::Level::Sse2) return compressRows(rows, kRowBytes, count, bits);
  compressRegisters<kRowBytes>(rows, count, bits);
}

}  // namespace

bool findSurvivors(const std::uint8_t* lives, std::size_t count, std::uint8_t* bits) {
  for (std::size_t slot = 0; slot < count; slot += sizeof(__m128i)) {
    const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(lives + slot));
    const auto survivors = std::uint16_t(~_mm_movemask_epi8(_mm_cmpeq_epi8(sixteen, _mm_set1_epi8(Gone))));
    std::memcpy(bits + slot / 8, &survivors, sizeof(survivors));
  }
  return std::memchr(lives, Marked, count) != nullptr;
}

void closeGaps(char* rows, std::size_t rowBytes, std::size_t count, const std::uint8_t* bits) {
  switch (rowBytes) {
    case 1: return compressRows(rows, 1, count, bits);
    case 4: return compress<4>(rows, count, bits);
    case 8: return compress<8>(rows, count, bits);
    case 16: return compress<16>(rows, count, bits);
    default: return compressRows(rows, rowBytes, count, bits);
  }
}

}  // namespace muster::runtime
