#include "interp/ir/print.hpp"

#include <fmt/core.h>

#include "interp/ir/inspect.hpp"

namespace muster::ir {
namespace {

// clang-format off
constexpr const char* kOpNames[] = {
    "copy", "add", "subtract", "multiply", "divide", "remainder", "add_checked", "subtract_checked",
    "multiply_checked", "multiply_high", "minimum", "maximum", "negate", "absolute", "square_root", "floor", "and",
    "or", "xor", "shift_left", "shift_right", "shift_right_unsigned", "mix", "equal", "not_equal", "less",
    "less_equal", "less_unsigned", "select", "apply", "to_real", "to_int", "reinterpret", "lane_numbers", "sum_lanes",
    "load", "store", "prefetch", "label", "jump", "jump_if", "jump_unless", "switch", "call", "call_host", "return",
    "fail"};
// clang-format on
static_assert(std::size(kOpNames) == std::size_t(Op::Fail) + 1);
constexpr const char* kWidthNames[] = {"u8", "i16", "i32", "i64", "f32", "f64"};
constexpr const char* kRegisterPrefixes[] = {"r", "x", "rr", "xx"};

std::string printOperand(const Operand& operand) {
  if (isRegister(operand, kGlobals)) return "globals";
  if (isRegister(operand, kThread)) return "thread";
  if (!operand.constant) return fmt::format("{}{}", kRegisterPrefixes[int(operand.type)], operand.bits);
  if (!isReal(operand.type)) return std::to_string(operand.bits);
  const std::string text = fmt::format("{}", std::bit_cast<double>(operand.bits));
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string_view nameOf(Op op) { return kOpNames[int(op)]; }
std::string_view nameOf(Width width) { return kWidthNames[int(width)]; }

// The verifier prints broken instructions, so no index is trusted.
std::string print(const Program& program, const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::Label) return fmt::format("L{}:", instruction.target);
  std::string text;
  for (const Register result : instruction.results)
    text += (result < function.registers.size() ? printOperand(operandOf(function, result)) : "?") + " ";
  if (!text.empty()) text += "= ";
  text += nameOf(instruction.op);
  if (instruction.op == Op::Call)
    text += " " + (instruction.target < program.functions.size() ? program.functions[instruction.target].name : "?");
  for (const Operand& operand : instruction.operands) text += " " + printOperand(operand);
  if (isAccess(instruction.op)) {
    text += fmt::format(" *{} +{} {} in {}", instruction.stride, instruction.offset, nameOf(instruction.width),
                        instruction.region < program.regions.size() ? program.regions[instruction.region].name : "?");
  }
  forEachTarget(instruction, [&](Label label) { text += fmt::format(" L{}", label); });
  if (instruction.site) text += fmt::format(" @{}", instruction.site);
  if (instruction.readOnly) text += " read_only";
  if (instruction.truth) text += " truth";
  if (instruction.rare) text += " rare";
  return text;
}

std::string print(const Program& program, const Function& function) {
  std::string text = "function " + function.name;
  for (Register parameter = 0; parameter < function.parameterCount; ++parameter)
    text += " " + printOperand(operandOf(function, kFirstParameter + parameter));
  for (const Type result : function.results) text += isReal(result) ? " real" : " int";
  if (function.exported) text += " exported";
  if (function.counted) text += " counted";
  text += '\n';
  for (const Instruction& instruction : function.code)
    text += (instruction.op == Op::Label ? "" : "  ") + print(program, function, instruction) + '\n';
  return text;
}

std::string print(const Program& program) {
  std::string text;
  for (const Function& function : program.functions)
    if (!function.code.empty()) text += (text.empty() ? "" : "\n") + print(program, function);
  return text;
}

}  // namespace muster::ir
