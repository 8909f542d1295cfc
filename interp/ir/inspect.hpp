// Small questions about instructions, and small ways to make them, shared by the passes and the engines.
#pragma once

#include <algorithm>

#include "interp/ir/program.hpp"

namespace muster::ir {

inline constexpr std::uint32_t kNone = ~0U;

constexpr bool isLanes(Type type) { return type == Type::IntLanes || type == Type::RealLanes; }
constexpr bool isReal(Type type) { return type == Type::Real || type == Type::RealLanes; }
constexpr bool isReal(Width width) { return width == Width::Real32 || width == Width::Real64; }
constexpr bool isChecked(Op op) { return op >= Op::AddChecked && op <= Op::MultiplyChecked; }
constexpr bool isComparison(Op op) { return op >= Op::Equal && op <= Op::LessUnsigned; }
constexpr bool isAccess(Op op) { return op == Op::Load || op == Op::Store || op == Op::Prefetch; }
constexpr bool isBranch(Op op) { return op == Op::JumpIf || op == Op::JumpUnless; }
constexpr Op oppositeOf(Op branch) { return branch == Op::JumpIf ? Op::JumpUnless : Op::JumpIf; }
constexpr bool neverFallsThrough(Op op) {
  return op == Op::Jump || op == Op::Switch || op == Op::Return || op == Op::Fail;
}
constexpr bool endsBlock(Op op) { return isBranch(op) || neverFallsThrough(op); }
/// Its result depends on its operands alone.
constexpr bool isArithmetic(Op op) { return op < Op::Load; }
/// It gives a result and does nothing else.
constexpr bool isPure(Op op) { return op <= Op::Load && !isChecked(op); }
constexpr bool isScalarOnly(Op op, bool real) {
  return op == Op::Apply || op == Op::Remainder || (op == Op::Divide && !real);
}

constexpr int bytesOf(Width width) {
  constexpr int kBytes[] = {1, 2, 4, 8, 4, 8};
  return kBytes[int(width)];
}

inline bool isRegister(const Operand& operand, Register reg) { return !operand.constant && operand.bits == reg; }
/// Whether it is the address of the globals or of the thread.
inline bool isFixedAddress(const Operand& operand) { return !operand.constant && operand.bits < kFirstParameter; }
inline Operand operandOf(const Function& function, Register reg) { return {function.registers[reg], false, reg}; }

inline bool gathers(const Instruction& access) { return access.op == Op::Load && isLanes(access.operands[1].type); }

inline bool isSamePlace(const Instruction& first, const Instruction& second) {
  return first.operands[0] == second.operands[0] && first.operands[1] == second.operands[1] &&
         first.stride == second.stride && first.offset == second.offset && first.width == second.width;
}

inline Register addRegister(Function& function, Type type) {
  function.registers.push_back(type);
  return function.registers.size() - 1;
}

inline Instruction makeLabel(Label label) { return {.op = Op::Label, .target = label}; }
inline Instruction makeJump(Label label) { return {.op = Op::Jump, .target = label}; }
inline Instruction makeCopy(Register to, Operand from) { return {.results = {to}, .operands = {from}}; }

/// Visits each label that an instruction may jump to.
template <class AnyInstruction, class Visit>
void forEachTarget(AnyInstruction& instruction, Visit visit) {
  if (instruction.op == Op::Jump || isBranch(instruction.op)) visit(instruction.target);
  for (auto& label : instruction.labels) visit(label);
}

/// Replaces each register that an instruction reads, and then each that it writes.
template <class Rename>
void renameRegisters(Instruction& instruction, Rename renamed) {
  for (Operand& operand : instruction.operands)
    if (!operand.constant) operand.bits = renamed(operand.bits);
  for (Register& result : instruction.results) result = renamed(result);
}

/// Passes mark an instruction for removal, so that positions hold until they call `sweep`.
inline void markRemoved(Instruction& instruction) { instruction = {}; }
inline bool isRemoved(const Instruction& instruction) {
  return instruction.op == Op::Copy && instruction.results.empty();
}
inline void sweep(Function& function) { std::erase_if(function.code, isRemoved); }

/// How many operands name each register.
inline std::vector<std::uint32_t> countReads(const Function& function) {
  std::vector<std::uint32_t> reads(function.registers.size());
  for (const Instruction& instruction : function.code)
    for (const Operand& operand : instruction.operands)
      if (!operand.constant) ++reads[operand.bits];
  return reads;
}

}  // namespace muster::ir
