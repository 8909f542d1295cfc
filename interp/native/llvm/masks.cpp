#include "interp/native/llvm/masks.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <array>

#include "interp/ir/program.hpp"

namespace muster::native {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

constexpr int kHalf = ir::kLanes / 2;
constexpr int kDeepestLogic = 16;

/// Each fills one register.
using Halves = std::array<Value*, 2>;

bool hasLanesOf(const Value* value, unsigned bits) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type && type->getNumElements() == ir::kLanes && type->getScalarSizeInBits() == bits;
}

/// Whether it is made only of comparisons of whole words.
bool isOfWords(Value* mask, int depth = 0) {
  Value *a = nullptr, *b = nullptr;
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(mask)) return hasLanesOf(comparison->getOperand(0), 64);
  return depth < kDeepestLogic &&
         (match(mask, m_LogicalAnd(m_Value(a), m_Value(b))) || match(mask, m_LogicalOr(m_Value(a), m_Value(b)))) &&
         isOfWords(a, depth + 1) && isOfWords(b, depth + 1);
}

class Fitting {
 public:
  explicit Fitting(llvm::LLVMContext& context) : builder_(context) {}

  /// What to use in its place, or null.
  Value* fitted(Instruction& instruction) {
    Value *mask = nullptr, *a = nullptr, *b = nullptr;
    builder_.SetInsertPoint(&instruction);
    if (!hasLanesOf(&instruction, 64)) return nullptr;
    if (match(&instruction, m_c_Add(m_Value(a), m_ZExt(m_Value(mask)))) && isOfWords(mask))
      return builder_.CreateSub(a, llvm::concatenateVectors(builder_, widened(mask)));
    if (!match(&instruction, m_Select(m_Value(mask), m_Value(a), m_Value(b))) || !isOfWords(mask)) return nullptr;
    return builder_.CreateBitCast(blend(widened(mask), a, b), instruction.getType());
  }

 private:
  Value* halfOf(Value* lanes, int half) {
    return builder_.CreateShuffleVector(lanes, llvm::createSequentialMask(half * kHalf, kHalf, 0));
  }

  /// All ones or all zeros in each word, worked out where the mask is.
  Halves widened(Value* mask) {
    if (const auto known = widened_.find(mask); known != widened_.end()) return known->second;
    const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(llvm::cast<Instruction>(mask));
    Value *a = nullptr, *b = nullptr;
    const bool both = match(mask, m_LogicalAnd(m_Value(a), m_Value(b)));
    const bool combines = both || match(mask, m_LogicalOr(m_Value(a), m_Value(b)));
    Halves halves{};
    for (const int half : {0, 1})
      halves[half] =
          combines ? builder_.CreateBinOp(both ? Instruction::And : Instruction::Or, widened(a)[half], widened(b)[half])
                   : compared(*llvm::cast<llvm::CmpInst>(mask), half);
    return widened_[mask] = halves;
  }

  /// The empty assembly hides that these are truths, or instruction selection would narrow them again.
  Value* compared(const llvm::CmpInst& comparison, int half) {
    Value *a = halfOf(comparison.getOperand(0), half), *b = halfOf(comparison.getOperand(1), half);
    llvm::Type* words = llvm::FixedVectorType::get(builder_.getInt64Ty(), kHalf);
    Value* truths = builder_.CreateSExt(builder_.CreateCmp(comparison.getPredicate(), a, b), words);
    llvm::CallInst* hidden =
        builder_.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(words, words, false), "", "=x,0", false),
                            builder_.CreateFreeze(truths));
    hidden->setDoesNotAccessMemory();
    return hidden;
  }

  Value* blend(const Halves& mask, Value* chosen, Value* other) {
    llvm::Type* reals = llvm::FixedVectorType::get(builder_.getDoubleTy(), kHalf);
    Halves halves{};
    for (const int half : {0, 1}) {
      std::array operands{halfOf(other, half), halfOf(chosen, half), mask[half]};
      for (Value*& operand : operands) operand = builder_.CreateBitCast(operand, reals);
      halves[half] = builder_.CreateIntrinsic(reals, llvm::Intrinsic::x86_avx_blendv_pd_256, operands);
    }
    return llvm::concatenateVectors(builder_, halves);
  }

  llvm::IRBuilder<> builder_;
  llvm::DenseMap<Value*, Halves> widened_;
};

}  // namespace

void fitMasksToAvx2(llvm::Function& function) {
  llvm::SmallVector<Instruction*> instructions(llvm::make_pointer_range(llvm::instructions(function)));
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  Fitting fitting(function.getContext());
  for (Instruction* instruction : instructions) {
    Value* better = fitting.fitted(*instruction);
    if (!better) continue;
    instruction->replaceAllUsesWith(better);
    replaced.emplace_back(instruction);
  }
  // Sixteen registers seldom hold a loop's lanes, and those that wait on the stack should not straddle cache lines.
  if (!replaced.empty())
    function.addFnAttr(llvm::Attribute::getWithStackAlignment(function.getContext(), llvm::Align(32)));
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace muster::native
