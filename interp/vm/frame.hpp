// Where a function's registers lie in its frame. Registers that are never alive together share a place.
#pragma once

#include "interp/ir/program.hpp"

namespace muster::vm {

struct FrameLayout {
  std::vector<std::int32_t> offsets;  ///< Of each register, in bytes. The globals and the thread come first.
  std::int32_t bytes = 0;
};

FrameLayout layOutFrame(const ir::Function& function);

}  // namespace muster::vm
