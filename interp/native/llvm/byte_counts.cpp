#include "interp/native/llvm/byte_counts.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "interp/ir/program.hpp"

namespace muster::native {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

/// Of one lane, so that the sum of them all is a byte too.
constexpr int kMostCounted = UINT8_MAX / ir::kLanes, kTooMany = kMostCounted + 1;
constexpr int kDeepest = 100;

class Narrowing {
 public:
  explicit Narrowing(llvm::LLVMContext& context) : builder_(context) {}

  /// The sum of the lanes as it is found in bytes, or null if they may not fit.
  Value* sumOf(Value* lanes, Instruction& place) {
    if (lanes->getType() != words_ || mostOf(lanes, 0) > kMostCounted) return nullptr;
    Value* bytes = narrowed(lanes);
    builder_.SetInsertPoint(&place);
    return builder_.CreateZExt(builder_.CreateAddReduce(bytes), place.getType());
  }

 private:
  /// The most that a lane can hold. One that goes round a loop meets itself, and so is too many.
  int mostOf(Value* lanes, int depth) {
    if (const auto [known, isNew] = most_.try_emplace(lanes, kTooMany); !isNew || depth == kDeepest)
      return known->second;
    Value *a = nullptr, *b = nullptr;
    const llvm::APInt* constant = nullptr;
    int most = kTooMany;
    if (match(lanes, m_APInt(constant))) {
      most = int(constant->getLimitedValue(kTooMany));
    } else if (match(lanes, m_ZExt(m_Value(a))) && a->getType()->isIntOrIntVectorTy(1)) {
      most = 1;
    } else if (match(lanes, m_Add(m_Value(a), m_Value(b)))) {
      most = std::min(mostOf(a, depth + 1) + mostOf(b, depth + 1), kTooMany);
    } else if (match(lanes, m_Select(m_Value(), m_Value(a), m_Value(b)))) {
      most = std::max(mostOf(a, depth + 1), mostOf(b, depth + 1));
    } else if (auto* join = llvm::dyn_cast<llvm::PHINode>(lanes)) {
      most = 0;
      for (Value* incoming : join->incoming_values()) most = std::max(most, mostOf(incoming, depth + 1));
    }
    return most_[lanes] = most;
  }

  /// Each is worked out where the value that it stands for is.
  Value* narrowed(Value* value) {
    if (const auto known = narrowed_.find(value); known != narrowed_.end()) return known->second;
    auto* instruction = llvm::dyn_cast<Instruction>(value);
    const bool isMask = value->getType()->isIntOrIntVectorTy(1);
    if (!instruction) return isMask ? value : builder_.CreateTrunc(value, bytes_);
    const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(instruction);
    Value* result = isMask ? narrowedMask(*instruction) : narrowedCount(*instruction);
    return narrowed_[value] = result;
  }

  Value* narrowedCount(Instruction& count) {
    if (auto* join = llvm::dyn_cast<llvm::PHINode>(&count)) {
      llvm::PHINode* bytes = builder_.CreatePHI(bytes_, join->getNumIncomingValues());
      for (const llvm::Use& use : join->incoming_values())
        bytes->addIncoming(narrowed(use), join->getIncomingBlock(use));
      return bytes;
    }
    const auto part = [&](unsigned place) { return narrowed(count.getOperand(place)); };
    switch (count.getOpcode()) {
      case Instruction::ZExt: return builder_.CreateZExt(part(0), bytes_);
      case Instruction::Add: return builder_.CreateAdd(part(0), part(1));
      default: return builder_.CreateSelect(part(0), part(1), part(2));
    }
  }

  /// The same truths, from comparisons of bytes where those give them.
  Value* narrowedMask(Instruction& mask) {
    Value *a = nullptr, *b = nullptr;
    llvm::CmpPredicate predicate;
    if (match(&mask, m_LogicalAnd(m_Value(a), m_Value(b)))) return builder_.CreateLogicalAnd(narrowed(a), narrowed(b));
    if (!match(&mask, m_ICmp(predicate, m_Value(a), m_Value(b))) || a->getType() != words_ ||
        llvm::ICmpInst::isUnsigned(predicate))
      return &mask;
    const bool swapped = !llvm::getSplatValue(b);
    Value *lanes = swapped ? b : a, *single = llvm::getSplatValue(swapped ? a : b), *bytes = nullptr;
    if (!single) return &mask;
    if (swapped) predicate = llvm::ICmpInst::getSwappedPredicate(predicate);
    if (lanes == builder_.CreateStepVector(words_))
      return builder_.CreateICmp(predicate, builder_.CreateTrunc(lanes, bytes_), inEveryByte(nearLanes(single)));
    Value* byte = nullptr;
    if (llvm::ICmpInst::isEquality(predicate) && match(lanes, m_ZExt(m_Value(bytes))) && bytes->getType() == bytes_ &&
        match(single, m_ZExt(m_Value(byte))) && byte->getType()->isIntegerTy(8))
      return builder_.CreateICmp(predicate, bytes, inEveryByte(byte));
    return &mask;
  }

  /// A number that compares with each lane's number as this one does.
  Value* nearLanes(Value* number) {
    number = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, number, builder_.getInt64(-1));
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, number, builder_.getInt64(ir::kLanes));
  }

  Value* inEveryByte(Value* number) {
    return builder_.CreateVectorSplat(ir::kLanes, builder_.CreateTrunc(number, builder_.getInt8Ty()));
  }

  llvm::IRBuilder<> builder_;
  llvm::Type* words_ = llvm::FixedVectorType::get(builder_.getInt64Ty(), ir::kLanes);
  llvm::Type* bytes_ = llvm::FixedVectorType::get(builder_.getInt8Ty(), ir::kLanes);
  llvm::DenseMap<Value*, int> most_;
  llvm::DenseMap<Value*, Value*> narrowed_;
};

}  // namespace

void countLanesInBytes(llvm::Function& function) {
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  Narrowing narrowing(function.getContext());
  for (Instruction& instruction : llvm::instructions(function)) {
    Value* lanes = nullptr;
    if (!match(&instruction, m_Intrinsic<llvm::Intrinsic::vector_reduce_add>(m_Value(lanes)))) continue;
    Value* sum = narrowing.sumOf(lanes, instruction);
    if (!sum) continue;
    instruction.replaceAllUsesWith(sum);
    replaced.emplace_back(&instruction);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace muster::native
