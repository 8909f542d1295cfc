#include "interp/runtime/gaps.hpp"

#include <array>
#include <cstring>

#include "interp/ir/processor.hpp"
#include "interp/runtime/layout.hpp"

// Highway compiles this file once for each instruction set.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "interp/runtime/gaps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::runtime::HWY_NAMESPACE {

namespace vectors = hwy::HWY_NAMESPACE;

bool markSurvivors(const std::uint8_t* lives, std::size_t count, std::uint8_t* bits) {
  std::uint8_t anyMarked = 0;
  for (std::size_t slot = 0; slot < count; ++slot) anyMarked |= lives[slot] == Marked ? 1 : 0;
  const vectors::ScalableTag<std::uint8_t> tag;
  const std::size_t lanes = vectors::Lanes(tag);
  if (lanes < 8) std::memset(bits, 0, count / 8 + 1);
  for (std::size_t slot = 0; slot < count; slot += lanes) {
    if (lanes < 8) {
      bits[slot / 8] |= lives[slot] != Gone ? 1 << slot % 8 : 0;
    } else {
      vectors::StoreMaskBits(tag, vectors::Ne(vectors::LoadU(tag, lives + slot), vectors::Zero(tag)), bits + slot / 8);
    }
  }
  return anyMarked != 0;
}

void compressWords(std::uint64_t* rows, std::size_t count, const std::uint8_t* bits) {
  const vectors::CappedTag<std::uint64_t, 8> tag;
  std::size_t kept = 0;
  for (std::size_t slot = 0; slot < count; slot += vectors::Lanes(tag)) {
    const std::uint8_t own[8] = {std::uint8_t(bits[slot / 8] >> slot % 8)};
    const auto survives = vectors::LoadMaskBits(tag, own);
    vectors::StoreU(vectors::Compress(vectors::LoadU(tag, rows + slot), survives), tag, rows + kept);
    kept += vectors::CountTrue(tag, survives);
  }
}

}  // namespace muster::runtime::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::runtime {
namespace {

/// Highway's own dispatch needs its library, which spends milliseconds measuring a timer whenever a program starts.
template <class Function>
Function forThisProcessor(Function plain, Function avx2, Function avx512) {
  return std::array{plain, avx2, avx512}[int(ir::hostLevel())];
}

/// Copying every row, and counting only the survivors, needs no branch.
[[gnu::always_inline]] inline void compressRows(char* rows, std::size_t rowBytes, std::size_t count,
                                                const std::uint8_t* bits) {
  for (std::size_t slot = 0, kept = 0; slot < count; ++slot) {
    std::memmove(rows + kept * rowBytes, rows + slot * rowBytes, rowBytes);
    kept += bits[slot / 8] >> slot % 8 & 1;
  }
}

}  // namespace

bool findSurvivors(const std::uint8_t* lives, std::size_t count, std::uint8_t* bits) {
  return forThisProcessor(HWY_STATIC_DISPATCH(markSurvivors), N_AVX2::markSurvivors, N_AVX3::markSurvivors)(
      lives, count, bits);
}

void closeGaps(char* rows, std::size_t rowBytes, std::size_t count, const std::uint8_t* bits) {
  switch (rowBytes) {
    case 1: return compressRows(rows, 1, count, bits);
    case 4: return compressRows(rows, 4, count, bits);
    case 8:
      return forThisProcessor(HWY_STATIC_DISPATCH(compressWords), N_AVX2::compressWords, N_AVX3::compressWords)(
          reinterpret_cast<std::uint64_t*>(rows), count, bits);
    case 16: return compressRows(rows, 16, count, bits);
    default: return compressRows(rows, rowBytes, count, bits);
  }
}

}  // namespace muster::runtime
#endif
