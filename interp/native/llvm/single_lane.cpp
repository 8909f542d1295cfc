#include "interp/native/llvm/single_lane.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "interp/ir/program.hpp"

namespace muster::native {
namespace {

/// It is volatile, or LLVM would take it from the vector after all.
llvm::Value* loadAgain(llvm::LoadInst* load, int lane) {
  llvm::IRBuilder<> beside(load);
  llvm::Type* element = load->getType()->getScalarType();
  llvm::LoadInst* again = beside.CreateAlignedLoad(
      element, beside.CreateConstGEP1_32(element, load->getPointerOperand(), lane), llvm::Align(1), true);
  again->setAAMetadata(load->getAAMetadata());
  return again;
}

}  // namespace

llvm::Value* singleLane(llvm::IRBuilder<>& builder, llvm::Value* lanes, int lane, int steps) {
  if (llvm::Value* same = llvm::getSplatValue(lanes)) return same;
  // Any other load is of a register, which must not be kept in memory.
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(lanes); load && load->getAAMetadata()) return loadAgain(load, lane);
  const auto of = [&](int operand, int place) {
    return singleLane(builder, llvm::cast<llvm::Instruction>(lanes)->getOperand(operand), place, steps - 1);
  };
  if (steps == 0) return builder.CreateExtractElement(lanes, lane);
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(lanes))
    return of(shuffle->getMaskValue(lane) / ir::kLanes, shuffle->getMaskValue(lane) % ir::kLanes);
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(lanes))
    return builder.CreateCast(cast->getOpcode(), of(0, lane), lanes->getType()->getScalarType());
  if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(lanes)) {
    llvm::Value* first = of(0, lane);
    return builder.CreateBinOp(binary->getOpcode(), first, of(1, lane));
  }
  return builder.CreateExtractElement(lanes, lane);
}

}  // namespace muster::native
