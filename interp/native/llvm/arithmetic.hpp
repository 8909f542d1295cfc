// The operations that only compute, as LLVM's.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "interp/native/llvm/translate.hpp"

namespace muster::native {

/// The most that each sum of truth values can be.
using ByteCounts = llvm::DenseMap<llvm::Value*, int>;

/// The operands have been widened to lanes if `type`, the result's, has them.
llvm::Value* compute(llvm::IRBuilder<>& builder, Level level, ByteCounts& byteCounts, ir::Op op, llvm::Type* type,
                     std::vector<llvm::Value*> operands);

}  // namespace muster::native
