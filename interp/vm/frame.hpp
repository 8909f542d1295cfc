// Where a function's registers lie in its frame. Registers that are never alive together share a place.
#pragma once

#include "interp/ir/program.hpp"

namespace muster::vm {

struct FrameLayout {
  std::vector<std::int32_t> offsets;  ///< Of each register, in bytes. The globals and the thread come first.
  std::int32_t bytes = 0;
};

/// Lanes start on a cache line.
inline std::int32_t alignedUp(std::int32_t offset, std::int32_t size) { return (offset + size - 1) / size * size; }

FrameLayout layOutFrame(const ir::Function& function);

}  // namespace muster::vm
