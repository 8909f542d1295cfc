// One lane of a vector as a scalar, for the addresses of a gather.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace muster::native {

/// Where the vector is only a few steps from a load, the lane is loaded and worked out again by itself. An address
/// comes far sooner so than out of a vector, and the processor then has more of a gather's loads under way at once.
llvm::Value* singleLane(llvm::IRBuilder<>& builder, llvm::Value* lanes, int lane, int steps = 4);

}  // namespace muster::native
