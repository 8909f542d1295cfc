#include "interp/ir/verify.hpp"

#include <fmt/core.h>

#include <span>
#include <stdexcept>

#include "interp/ir/inspect.hpp"
#include "interp/ir/print.hpp"

namespace muster::ir {
namespace {

/// A letter for each operand and for the result: `i` int, `r` real, `n` either, but the same wherever it appears.
struct Signature {
  std::string_view operands;
  char result;
};

Signature signatureOf(Op op) {
  switch (op) {
    case Op::Copy:
    case Op::Negate:
    case Op::Absolute:
    case Op::SumLanes: return {"n", 'n'};
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide:
    case Op::Minimum:
    case Op::Maximum: return {"nn", 'n'};
    case Op::SquareRoot:
    case Op::Floor: return {"r", 'r'};
    case Op::Mix: return {"i", 'i'};
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::LessEqual: return {"nn", 'i'};
    case Op::Select: return {"inn", 'n'};
    case Op::Apply: return {"irr", 'r'};
    case Op::ToReal: return {"i", 'r'};
    case Op::ToInt: return {"r", 'i'};
    case Op::Reinterpret: return {"n", 'o'};  // The other one.
    case Op::LaneNumbers: return {"", 'i'};
    default: return {"ii", 'i'};
  }
}

class Verifier {
 public:
  Verifier(const Program& program, const Function& function) : program_(program), function_(function) {}

  void run() {
    if (function_.code.empty()) return require(!function_.exported, "it is exported but has no code");
    const std::vector<Type>& registers = function_.registers;
    require(registers.size() >= kFirstParameter + function_.parameterCount, "its parameters need registers");
    require(registers[kGlobals] == Type::Int && registers[kThread] == Type::Int, "registers 0 and 1 must be ints");
    require(std::ranges::none_of(parametersOf(function_), isLanes) && std::ranges::none_of(function_.results, isLanes),
            "parameters and results must be scalars");
    require(neverFallsThrough(function_.code.back().op), "its code must end in a return, a jump or a failure");
    survey();
    for (const Instruction& instruction : function_.code) {
      current_ = &instruction;
      checkOperands();
      checkOperation();
    }
  }

 private:
  static std::span<const Type> parametersOf(const Function& function) {
    return std::span(function.registers).subspan(kFirstParameter, function.parameterCount);
  }

  void require(bool holds, const char* rule) const {
    if (holds) return;
    const std::string place = current_ ? fmt::format(", instruction {} `{}`", current_ - function_.code.data(),
                                                     print(program_, function_, *current_))
                                       : "";
    throw std::logic_error(fmt::format("invalid IR in function '{}'{}: {}", function_.name, place, rule));
  }

  void survey() {
    placed_.resize(function_.labelCount);
    for (const Instruction& instruction : function_.code) {
      current_ = &instruction;
      for (const Register result : instruction.results) {
        require(result < function_.registers.size(), "its result is not a register of the function");
        require(result >= kFirstParameter, "the globals and the thread cannot be written");
      }
      if (instruction.op != Op::Label) continue;
      require(instruction.target < function_.labelCount, "the label is past labelCount");
      require(!placed_[instruction.target], "the label is placed twice");
      placed_[instruction.target] = true;
    }
  }

  void checkOperands() const {
    for (const Operand& operand : current_->operands) {
      if (operand.constant) {
        require(!isLanes(operand.type), "a constant must be a scalar");
        continue;
      }
      require(std::uint64_t(operand.bits) < function_.registers.size(), "an operand is not a register of the function");
      require(function_.registers[operand.bits] == operand.type, "an operand's type is not that of its register");
    }
    forEachTarget(*current_, [&](Label label) {
      require(label < function_.labelCount && placed_[label], "it jumps to a label that is never placed");
    });
    require(current_->site < program_.sites.size(), "there is no such site");
  }

  void requireCounts(std::size_t operands, std::size_t results) const {
    require(current_->operands.size() == operands, "it has the wrong number of operands");
    require(current_->results.size() == results, "it has the wrong number of results");
  }

  Type resultType(std::size_t index = 0) const { return function_.registers[current_->results[index]]; }

  bool hasLanesOperand() const {
    return std::ranges::any_of(current_->operands, [](const Operand& operand) { return isLanes(operand.type); });
  }

  void checkOperation() const {
    const Instruction& instruction = *current_;
    if (isArithmetic(instruction.op)) return checkArithmetic();
    if (isAccess(instruction.op)) return checkAccess();
    require(!hasLanesOperand(), "its operands must be scalars");
    switch (instruction.op) {
      case Op::Label:
      case Op::Jump: return requireCounts(0, 0);
      case Op::Call: return checkCall();
      case Op::CallHost:
        require(!instruction.operands.empty() && instruction.operands[0].type == Type::Int, "it needs an address");
        for (std::size_t index = 0; index < instruction.results.size(); ++index)
          require(!isLanes(resultType(index)), "its results must be scalars");
        return;
      case Op::Return:
        requireCounts(function_.results.size(), 0);
        return require(std::ranges::equal(instruction.operands, function_.results, {}, &Operand::type),
                       "the values are not of the function's result types");
      case Op::Fail: return require(instruction.operands.size() <= 3, "a failure has at most three values");
      default:
        requireCounts(1, 0);
        require(instruction.operands[0].type == Type::Int, "its operand must be an int");
        require(instruction.labels.empty() == isBranch(instruction.op), "a switch, and only a switch, has labels");
    }
  }

  void checkArithmetic() const {
    const Op op = current_->op;
    const Signature signature = signatureOf(op);
    requireCounts(signature.operands.size(), 1);
    const bool real = !signature.operands.empty() && isReal(current_->operands.back().type);
    const auto meansReal = [&](char letter) { return letter == 'r' || letter == (real ? 'n' : 'o'); };
    for (std::size_t index = 0; index < signature.operands.size(); ++index) {
      const bool wanted = meansReal(signature.operands[index]);
      require(isReal(current_->operands[index].type) == wanted,
              wanted ? "an operand is an int where a real is needed" : "an operand is a real where an int is needed");
    }
    require(isReal(resultType()) == meansReal(signature.result), "its result is of the wrong type");
    const bool lanes = isLanes(resultType());
    if (op == Op::SumLanes) return require(hasLanesOperand() && !lanes, "it takes lanes and gives a scalar");
    require(lanes || (!hasLanesOperand() && op != Op::LaneNumbers), "its result must be lanes");
    require(!lanes || !(isChecked(op) || isScalarOnly(op, real)), "it is for scalars only");
  }

  void checkAccess() const {
    const Instruction& access = *current_;
    requireCounts(access.op == Op::Store ? 3 : 2, access.op == Op::Load ? 1 : 0);
    const Type index = gathers(access) && isLanes(resultType()) ? Type::IntLanes : Type::Int;
    require(access.operands[0].type == Type::Int && access.operands[1].type == index,
            "the address and the index must be scalar ints");
    if (access.op == Op::Prefetch) return;
    require(access.region < program_.regions.size(), "there is no such region");
    require(isReal(access.op == Op::Load ? resultType() : access.operands[2].type) == isReal(access.width),
            "ints go with int widths, and reals with real widths");
    require(access.op == Op::Load || !program_.regions[access.region].invariant, "it writes to an invariant region");
  }

  void checkCall() const {
    require(current_->target < program_.functions.size(), "there is no such function");
    const Function& callee = program_.functions[current_->target];
    require(!callee.code.empty(), "the function that it calls has no code");
    requireCounts(callee.parameterCount, callee.results.size());
    require(std::ranges::equal(current_->operands, parametersOf(callee), {}, &Operand::type),
            "the arguments are not of the parameters' types");
    for (std::size_t index = 0; index < callee.results.size(); ++index)
      require(resultType(index) == callee.results[index], "a result is not of the type that the function returns");
  }

  const Program& program_;
  const Function& function_;
  const Instruction* current_ = nullptr;
  std::vector<bool> placed_;
};

}  // namespace

void verify(const Program& program) {
  for (const Function& function : program.functions) Verifier(program, function).run();
}

}  // namespace muster::ir
