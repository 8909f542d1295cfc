// Value numbering over the dominator tree. Registers and regions are both variables, which take a new number where
// they are written and where paths that wrote them join, as if the function were in SSA form.
#include <array>
#include <optional>
#include <unordered_map>

#include "interp/ir/calls.hpp"
#include "interp/ir/evaluate.hpp"
#include "interp/ir/flow.hpp"
#include "interp/ir/transforms.hpp"

namespace muster::ir {
namespace {

using ValueId = std::uint32_t;  ///< 0 is none.
using Variable = std::uint32_t;

struct Expression {
  Op op = Op::Label;  ///< Label stands for an unknown value, and Copy with no operand for a constant.
  Type type = Type::Int;
  Width width = Width::Int64;
  std::array<ValueId, 4> operands{};  ///< A load has the numbers of its region and of all memory last.
  Word bits = 0;                      ///< A constant, or a load's stride and offset.
  friend bool operator==(const Expression&, const Expression&) = default;
};

struct ExpressionHash {
  std::size_t operator()(const Expression& expression) const {
    std::uint64_t hash = expression.bits + int(expression.op);
    for (const ValueId operand : expression.operands) hash = hash * 0x9e3779b97f4a7c15 + operand;
    return mix(hash);
  }
};

struct Value {
  Expression expression;
  bool isTruth = false;    ///< It is 0 or 1.
  bool isNatural = false;  ///< It is an int that is not negative.
  // These hold in the part of the dominator tree that is being visited.
  std::uint32_t holder = 0;   ///< A register that had it, and may still.
  std::uint32_t equals = 0;   ///< The constant that a test showed it to be.
  std::uint32_t nonzero = 0;  ///< Whether a test showed that.
};

constexpr bool commutes(Op op) {
  return op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Equal ||
         op == Op::NotEqual || op == Op::MultiplyHigh;
}

class Numbering {
 public:
  Numbering(const Program& program, const Effects& effects, Function& function)
      : program_(program), effects_(effects), function_(function) {}

  void run() {
    values_.reserve(2 * function_.code.size());
    values_.emplace_back();
    known_.reserve(function_.code.size());
    const std::vector<std::vector<Variable>> joins = findJoins();
    for (Variable variable = 0; variable < current_.size(); ++variable)
      if (variable < kFirstParameter + function_.parameterCount || variable >= allMemory_) renew(variable);
    std::vector<std::pair<BlockId, std::size_t>> scopes;
    for (const BlockId id : flow_.tree) {
      for (; !scopes.empty() && !flow_.dominates(scopes.back().first, id); scopes.pop_back())
        undoTo(scopes.back().second);
      scopes.emplace_back(id, changes_.size());
      for (const Variable variable : joins[id]) renew(variable);
      learnFromEdge(id);
      for (std::uint32_t position = flow_.blocks[id].begin; position < flow_.blocks[id].end; ++position)
        visit(function_.code[position]);
    }
    sweep(function_);
  }

 private:
  /// Visits the variables that an instruction writes. Regions that the function never loads have none.
  template <class Visit>
  void forEachWritten(const Instruction& instruction, Visit visit) const {
    for (const Register result : instruction.results) visit(result);
    effects_.forEachWritten(instruction, [&](RegionId region) {
      if (region == Effects::kEverything) return visit(allMemory_);
      if (const auto found = variableOfRegion_.find(region); found != variableOfRegion_.end()) visit(found->second);
    });
  }

  std::vector<std::vector<BlockId>> findFrontiers() const {
    std::vector<std::vector<BlockId>> frontiers(flow_.blocks.size());
    for (const BlockId id : flow_.order) {
      for (BlockId from : flow_.blocks[id].predecessors) {
        for (; from != flow_.blocks[id].dominator; from = flow_.blocks[from].dominator) {
          if (!frontiers[from].empty() && frontiers[from].back() == id) break;
          frontiers[from].push_back(id);
        }
      }
    }
    return frontiers;
  }

  /// For each block, the variables that may arrive with different values: their iterated dominance frontiers.
  std::vector<std::vector<Variable>> findJoins() {
    for (const Instruction& load : function_.code)
      if (load.op == Op::Load) variableOfRegion_.try_emplace(load.region, allMemory_ + 1 + variableOfRegion_.size());
    current_.resize(allMemory_ + 1 + variableOfRegion_.size());
    const std::vector<bool> singleValued = findSingleValued(function_, flow_);
    std::vector<std::vector<BlockId>> writers(current_.size());
    for (const BlockId id : flow_.order) {
      for (std::uint32_t position = flow_.blocks[id].begin; position < flow_.blocks[id].end; ++position) {
        forEachWritten(function_.code[position], [&](Variable variable) {
          if (variable >= allMemory_ || !singleValued[variable]) writers[variable].push_back(id);
        });
      }
    }
    const std::vector<std::vector<BlockId>> frontiers = findFrontiers();
    std::vector<std::vector<Variable>> joins(flow_.blocks.size());
    for (Variable variable = 0; variable < writers.size(); ++variable) {
      for (std::size_t next = 0; next < writers[variable].size(); ++next) {
        for (const BlockId join : frontiers[writers[variable][next]]) {
          if (!joins[join].empty() && joins[join].back() == variable) continue;
          joins[join].push_back(variable);
          writers[variable].push_back(join);
        }
      }
    }
    return joins;
  }

  /// A change to `current_[index]`, or to a field of `values_[index]`.
  struct Change {
    std::uint32_t Value::* field;
    std::uint32_t index, previous;
  };

  std::uint32_t& placeOf(std::uint32_t Value::* field, std::uint32_t index) {
    return field ? values_[index].*field : current_[index];
  }

  void change(std::uint32_t Value::* field, std::uint32_t index, std::uint32_t next) {
    changes_.push_back({field, index, placeOf(field, index)});
    placeOf(field, index) = next;
  }

  void undoTo(std::size_t size) {
    for (; changes_.size() > size; changes_.pop_back())
      placeOf(changes_.back().field, changes_.back().index) = changes_.back().previous;
  }

  void assign(Variable variable, ValueId value) {
    if (variable < allMemory_ && !isHeld(value)) change(&Value::holder, value, variable);
    change(nullptr, variable, value);
  }

  void renew(Variable variable) {
    values_.push_back({.expression = {.type = variable < allMemory_ ? function_.registers[variable] : Type::Int}});
    assign(variable, values_.size() - 1);
  }

  bool isHeld(ValueId value) const { return current_[values_[value].holder] == value; }

  ValueId intern(const Expression& expression) {
    const auto [entry, added] = known_.try_emplace(expression, values_.size());
    if (added)
      values_.push_back(
          {.expression = expression, .isTruth = givesTruth(expression), .isNatural = givesNatural(expression)});
    return entry->second;
  }

  bool givesTruth(const Expression& expression) const {
    const auto isTruth = [&](int index) { return values_[expression.operands[index]].isTruth; };
    if (expression.type != Type::Int) return false;
    switch (expression.op) {
      case Op::Copy: return expression.bits == 0 || expression.bits == 1;
      case Op::And: return isTruth(0) || isTruth(1);
      case Op::Or:
      case Op::Xor: return isTruth(0) && isTruth(1);
      default: return isComparison(expression.op);
    }
  }

  /// Lowering knows more of its numbers' ranges, but nothing of the arguments of a function that is later inlined.
  bool givesNatural(const Expression& expression) const {
    const auto isNatural = [&](int index) { return values_[expression.operands[index]].isNatural; };
    if (expression.type != Type::Int) return false;
    switch (expression.op) {
      case Op::Copy: return expression.bits >= 0;
      case Op::And: return isNatural(0) || isNatural(1);
      case Op::AddChecked:
      case Op::MultiplyChecked: return isNatural(0) && isNatural(1);
      default: return false;
    }
  }

  ValueId valueOf(const Operand& operand) {
    if (operand.constant) return intern({.op = Op::Copy, .type = operand.type, .bits = operand.bits});
    if (!current_[operand.bits]) renew(operand.bits);
    return current_[operand.bits];
  }

  /// The simplest operand that has a value here, if any does.
  std::optional<Operand> operandFor(ValueId id) const {
    const Expression& expression = values_[values_[id].equals ? values_[id].equals : id].expression;
    if (expression.op == Op::Copy && !expression.operands[0]) return Operand{expression.type, true, expression.bits};
    if (isHeld(id)) return operandOf(function_, values_[id].holder);
    return std::nullopt;
  }

  std::optional<Word> intConstant(ValueId id) const {
    const std::optional<Operand> operand = id ? operandFor(id) : std::nullopt;
    return operand && operand->constant && operand->type == Type::Int ? std::optional(operand->bits) : std::nullopt;
  }

  /// A block with one way in knows how the test before it came out.
  void learnFromEdge(BlockId id) {
    if (flow_.blocks[id].predecessors.size() != 1) return;
    const Block& from = flow_.blocks[flow_.blocks[id].predecessors[0]];
    if (from.end == 0 || !isBranch(function_.code[from.end - 1].op)) return;
    const Instruction& test = function_.code[from.end - 1];
    if (!test.operands[0].constant)
      learn(valueOf(test.operands[0]), (from.successors[0] == id) == (test.op == Op::JumpIf));
  }

  void learn(ValueId value, bool holds) {
    change(&Value::nonzero, value, holds);
    if (!holds || values_[value].isTruth) change(&Value::equals, value, valueOf(Operand::integer(holds)));
  }

  void visit(Instruction& instruction) {
    // With a scalar in place of its index, it would load other elements.
    if (gathers(instruction)) return visitComputation(instruction);
    for (Operand& operand : instruction.operands)
      if (!operand.constant) operand = operandFor(valueOf(operand)).value_or(operand);
    if (isBranch(instruction.op)) return simplifyTest(instruction);
    if (isAccess(instruction.op)) simplifyAddress(instruction);
    if (isArithmetic(instruction.op) || instruction.op == Op::Load) return visitComputation(instruction);
    forEachWritten(instruction, [&](Variable variable) { renew(variable); });
    if (instruction.op != Op::Store || !variableOfRegion_.contains(instruction.region)) return;
    const ValueId value = valueOf(instruction.operands[2]);
    const Expression& source = values_[value].expression;
    const bool fits = bytesOf(instruction.width) == sizeof(Word) || values_[value].isTruth ||
                      (source.op == Op::Load && source.width == instruction.width);
    if (fits) known_[expressionOfLoad(instruction, instruction.operands[2].type)] = value;
  }

  /// Tests x in place of `x != 0`, `x == 0` or `not x`.
  void simplifyTest(Instruction& test) {
    while (!test.operands[0].constant) {
      const Value value = values_[valueOf(test.operands[0])];
      if (value.nonzero) {
        test.operands[0] = Operand::integer(1);
        return;
      }
      const auto [op, type, width, operands, bits] = value.expression;
      const std::optional<Word> right = intConstant(operands[1]);
      const bool negates = (op == Op::Equal && right == 0) || (op == Op::Xor && right == 1 && value.isTruth);
      if ((!negates && !(op == Op::NotEqual && right == 0)) || !operandFor(operands[0])) return;
      test.operands[0] = *operandFor(operands[0]);
      if (negates) test.op = oppositeOf(test.op);
    }
  }

  /// Moves constants from the address and the index into the offset.
  void simplifyAddress(Instruction& access) {
    const auto absorb = [&](Word amount, std::int32_t scale) {
      std::int32_t bytes = 0, offset = 0;
      if (__builtin_mul_overflow(amount, scale, &bytes) || __builtin_add_overflow(bytes, access.offset, &offset))
        return false;
      access.offset = offset;
      return true;
    };
    for (const int index : {0, 1}) {
      const Expression sum = values_[valueOf(access.operands[index])].expression;
      const std::optional<Word> amount = sum.op == Op::Add ? intConstant(sum.operands[1]) : std::nullopt;
      const std::optional<Operand> rest = amount ? operandFor(sum.operands[0]) : std::nullopt;
      if (rest && absorb(*amount, index ? access.stride : 1)) access.operands[index] = *rest;
    }
    if (access.operands[1].constant && absorb(access.operands[1].bits, access.stride)) {
      access.operands[1] = {};
      access.stride = 0;
    }
  }

  Expression expressionOfLoad(const Instruction& access, Type type) {
    const ValueId memory = program_.regions[access.region].invariant ? 0 : current_[allMemory_];
    return {Op::Load,
            type,
            access.width,
            {valueOf(access.operands[0]), valueOf(access.operands[1]), current_[variableOfRegion_.at(access.region)],
             memory},
            Word(std::uint64_t(access.stride) << 32 | std::uint32_t(access.offset))};
  }

  /// An operand that is known to equal the instruction's result.
  std::optional<Operand> simplified(const Instruction& instruction) {
    const std::vector<Operand>& operands = instruction.operands;
    const Op op = instruction.op;
    if (op == Op::Load || operands.empty()) return std::nullopt;
    const Operand a = operands[0], b = operands.size() > 1 ? operands[1] : Operand{};
    if (op == Op::Copy) return a;
    if (op == Op::Select) {
      if (a.constant || b == operands[2]) return a.bits ? b : operands[2];
      const bool isIdentity = b == Operand::integer(1) && operands[2] == Operand{} && values_[valueOf(a)].isTruth;
      return isIdentity ? std::optional(a) : std::nullopt;
    }
    if (a.constant && b.constant) {
      const std::optional<Word> bits = fold(op, a, b);
      const Type type = isReal(function_.registers[instruction.results[0]]) ? Type::Real : Type::Int;
      return bits ? std::optional(Operand{type, true, *bits}) : std::nullopt;
    }
    if (op == Op::LessEqual && b.constant && b.type == Type::Real && std::bit_cast<double>(b.bits) >= 0x1p63 &&
        isFromInt(valueOf(a)))
      return Operand::integer(1);
    // These do not commute, as a failure shows its operands in order.
    if (a.constant && (op == Op::AddChecked || op == Op::MultiplyChecked)) return simplifiedWithInt(op, b, a.bits);
    if (operands.size() != 2 || !b.constant || b.type != Type::Int) return std::nullopt;
    return simplifiedWithInt(op, a, b.bits);
  }

  /// True of a real that is an int or its size, and so needs no test that it is finite.
  bool isFromInt(ValueId id) const {
    const Expression& made = values_[id].expression;
    return made.type == Type::Real &&
           (made.op == Op::ToReal || (made.op == Op::Absolute && isFromInt(made.operands[0])));
  }

  std::optional<Operand> simplifiedWithInt(Op op, Operand a, Word b) {
    const bool isTruth = values_[valueOf(a)].isTruth;
    const auto when = [](bool holds, Operand result) { return holds ? std::optional(result) : std::nullopt; };
    switch (op) {
      case Op::ShiftRight: return b == 63 && values_[valueOf(a)].isNatural ? Operand{} : when(b == 0, a);
      case Op::Or: return b == 1 && isTruth ? Operand::integer(1) : when(b == 0, a);
      case Op::Add:
      case Op::AddChecked:
      case Op::Subtract:
      case Op::SubtractChecked:
      case Op::Xor:
      case Op::ShiftLeft:
      case Op::ShiftRightUnsigned: return when(b == 0, a);
      case Op::Multiply:
      case Op::MultiplyChecked: return b == 0 ? Operand{} : when(b == 1, a);
      case Op::Divide: return when(b == 1, a);
      case Op::And: return b == 0 ? Operand{} : when(b == -1 || (b == 1 && isTruth), a);
      case Op::NotEqual: return when(b == 0 && isTruth, a);
      case Op::Equal: return when(b == 1 && isTruth, a);
      default: return std::nullopt;
    }
  }

  void visitComputation(Instruction& instruction) {
    const Register result = instruction.results[0];
    const Type type = function_.registers[result];
    std::vector<Operand>& operands = instruction.operands;
    if (commutes(instruction.op) && operands[0].constant) std::swap(operands[0], operands[1]);
    if (const std::optional<Operand> same = simplified(instruction); same && instruction.op != Op::Copy)
      instruction = makeCopy(result, *same);
    ValueId value = 0;
    if (instruction.op == Op::Copy && operands[0].type == type) {
      value = valueOf(operands[0]);
    } else if (instruction.op == Op::Load) {
      value = intern(expressionOfLoad(instruction, type));
      values_[value].isTruth |= instruction.truth && type == Type::Int;
    } else {
      Expression expression{.op = instruction.op, .type = type};
      for (std::size_t index = 0; index < operands.size(); ++index)
        expression.operands[index] = valueOf(operands[index]);
      value = intern(expression);
    }
    if (current_[result] == value) return markRemoved(instruction);
    if (const std::optional<Operand> same = operandFor(value); same && instruction.op != Op::Copy)
      instruction = makeCopy(result, *same);
    assign(result, value);
  }

  const Program& program_;
  const Effects& effects_;
  Function& function_;
  const Flow flow_{function_};
  const Variable allMemory_ = function_.registers.size();  ///< Registers come before it, and regions after.
  std::unordered_map<RegionId, Variable> variableOfRegion_;
  std::vector<ValueId> current_;  ///< Of each variable.
  std::vector<Value> values_;
  std::unordered_map<Expression, ValueId, ExpressionHash> known_;
  std::vector<Change> changes_;
};

}  // namespace

void propagateValues(Program& program) {
  const Effects effects(program);
  for (Function& function : program.functions)
    if (!function.code.empty()) Numbering(program, effects, function).run();
}

}  // namespace muster::ir
