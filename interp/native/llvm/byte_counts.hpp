// A count over a few rows of lanes fits in bytes, eight of which take a quarter of one AVX2 register instead of two.
#pragma once

#include <llvm/IR/Function.h>

namespace muster::native {

/// Call it after the optimisations.
void countLanesInBytes(llvm::Function& function);

}  // namespace muster::native
