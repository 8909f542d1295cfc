// AVX2 has no registers for truth values, and LLVM keeps eight of them as 16-bit numbers, which it packs after each
// comparison and widens again at each use. This gives them the width that their use needs.
#pragma once

#include <llvm/IR/Function.h>

namespace muster::native {

/// Call it after the optimisations, which would undo it. The results keep their bits.
void fitMasksToAvx2(llvm::Function& function);

}  // namespace muster::native
