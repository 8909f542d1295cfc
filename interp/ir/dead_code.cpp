// The passes that remove instructions: dead code, and copies that need not be made.
#include "interp/ir/inspect.hpp"
#include "interp/ir/transforms.hpp"

namespace muster::ir {
namespace {

/// The registers whose values reach an instruction with an effect.
std::vector<bool> findNeeded(const Function& function) {
  // The pure writers of each register, as linked lists of positions.
  std::vector<std::uint32_t> lastWriter(function.registers.size(), kNone), earlierWriter(function.code.size());
  std::vector<bool> needed(function.registers.size());
  std::vector<Register> pending;
  const auto needOperands = [&](const Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
      if (operand.constant || needed[operand.bits]) continue;
      needed[operand.bits] = true;
      pending.push_back(operand.bits);
    }
  };
  for (std::uint32_t position = 0; position < function.code.size(); ++position) {
    const Instruction& instruction = function.code[position];
    if (isPure(instruction.op)) {
      earlierWriter[position] = lastWriter[instruction.results[0]];
      lastWriter[instruction.results[0]] = position;
    } else {
      needOperands(instruction);
    }
  }
  for (std::size_t next = 0; next < pending.size(); ++next)
    for (std::uint32_t writer = lastWriter[pending[next]]; writer != kNone; writer = earlierWriter[writer])
      needOperands(function.code[writer]);
  return needed;
}

void renumberRegisters(Function& function) {
  const Register fixed = kFirstParameter + function.parameterCount;
  const std::vector<Type> types = function.registers;
  std::vector<Register> numbers(types.size(), kNone);
  function.registers.resize(fixed);
  const auto renumbered = [&](Register reg) {
    if (reg < fixed) return reg;
    if (numbers[reg] == kNone) numbers[reg] = addRegister(function, types[reg]);
    return numbers[reg];
  };
  for (Instruction& instruction : function.code) renameRegisters(instruction, renumbered);
}

void removeDeadCode(Function& function) {
  const std::vector<bool> needed = findNeeded(function);
  // Going backward: the block in which each register is about to be overwritten without being read.
  std::vector<std::uint32_t> overwrittenIn(needed.size(), kNone);
  std::uint32_t block = 0;
  for (std::size_t position = function.code.size(); position-- > 0;) {
    Instruction& instruction = function.code[position];
    block += endsBlock(instruction.op);
    if (isPure(instruction.op) && (!needed[instruction.results[0]] || overwrittenIn[instruction.results[0]] == block))
      markRemoved(instruction);
    for (const Register result : instruction.results) overwrittenIn[result] = block;
    for (const Operand& operand : instruction.operands)
      if (!operand.constant) overwrittenIn[operand.bits] = kNone;
  }
  sweep(function);
  renumberRegisters(function);
}

/// The first and last positions at which a register is named, and how often it is written.
struct Span {
  std::uint32_t first = kNone, last = 0, writes = 0;
};

std::vector<Span> findSpans(const Function& function) {
  std::vector<Span> spans(function.registers.size());
  for (Register reg = 0; reg < kFirstParameter + function.parameterCount; ++reg) spans[reg].writes = 2;
  for (std::uint32_t position = 0; position < function.code.size(); ++position) {
    for (const Operand& operand : function.code[position].operands) {
      if (operand.constant) continue;
      Span& span = spans[operand.bits];
      if (span.writes == 0) span.writes = 2;  // It carries a value round a loop.
      span.last = position;
    }
    for (const Register result : function.code[position].results) {
      spans[result].first = std::min(spans[result].first, position);
      ++spans[result].writes;
    }
  }
  return spans;
}

/// Whether `to` can stand for a temporary that lives over `span` and is copied to it at `copy`.
bool canShare(const Function& function, const Span& span, std::uint32_t copy, Register to) {
  constexpr std::uint32_t kLongestSpan = 48;
  if (span.writes != 1 || span.last - span.first > kLongestSpan) return false;
  if (function.code[span.first].results.size() != 1) return false;
  for (std::uint32_t position = span.first + 1; position <= span.last; ++position) {
    const Instruction& between = function.code[position];
    const auto readsIt = [&](const Operand& operand) { return isRegister(operand, to); };
    if (between.op == Op::Label) return false;
    if (position < copy && (endsBlock(between.op) || std::ranges::any_of(between.operands, readsIt))) return false;
    if (position != copy && position < span.last && std::ranges::count(between.results, to)) return false;
  }
  return true;
}

void coalesceCopies(Function& function) {
  std::vector<Span> spans = findSpans(function);
  for (std::uint32_t position = 0; position < function.code.size(); ++position) {
    Instruction& copy = function.code[position];
    if (copy.op != Op::Copy || copy.operands[0].constant) continue;
    const Register from = copy.operands[0].bits, to = copy.results[0];
    const Span span = spans[from];
    if (function.registers[from] != function.registers[to] || !canShare(function, span, position, to)) continue;
    markRemoved(copy);
    function.code[span.first].results[0] = to;
    for (std::uint32_t later = span.first + 1; later <= span.last; ++later)
      for (Operand& operand : function.code[later].operands)
        if (isRegister(operand, from)) operand.bits = to;
    spans[to].first = std::min(spans[to].first, span.first);
    spans[to].last = std::max(spans[to].last, span.last);
  }
  sweep(function);
}

}  // namespace

void removeDeadCode(Program& program) {
  for (Function& function : program.functions)
    if (!function.code.empty()) removeDeadCode(function);
}

void coalesceCopies(Program& program) {
  for (Function& function : program.functions)
    if (!function.code.empty()) coalesceCopies(function);
}

}  // namespace muster::ir
