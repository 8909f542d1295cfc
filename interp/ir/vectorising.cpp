// Runs the passes of a counted loop eight at a time, in lanes. LLVM cannot do so when the loop has checks.
//
// The loop stays, and a wide one is put before it. That makes its stores last, so when any lane would fail it can leave
// the work to the plain loop, which then fails in the right place. The plain loop always takes the last pass too.
#include <map>
#include <optional>
#include <set>
#include <span>

#include "interp/ir/inspect.hpp"
#include "interp/ir/transforms.hpp"

namespace muster::ir {
namespace {

constexpr std::size_t kLongestBody = 400;
const Operand kAllLanes = Operand::integer(1);

/// A register's values in the eight passes: all the same, counting up from `operand`, or as its lanes say.
struct Wide {
  Operand operand;
  bool countsUp = false;
  std::optional<Word> pastCounter;  ///< How far it is from the loop's counter, if that is constant.

  bool isUniform() const { return !countsUp && !isLanes(operand.type); }
};

/// The lanes that reach a place in the body, and the registers that all of them have written.
struct Path {
  Operand mask;
  std::set<Register> written;
};

class Widener {
 public:
  /// `loop` runs from its label to the jump back, which tests `counter + 1 < end`.
  Widener(Function& function, std::span<const Instruction> loop, Register counter)
      : function_(function), loop_(loop), counter_(counter) {}

  /// The wide loop, if the plain one allows it and gains by it.
  std::optional<std::vector<Instruction>> widen() {
    for (const Instruction& instruction : loop_)
      changing_.insert(instruction.results.begin(), instruction.results.end());
    const Operand counter = operandOf(function_, counter_);
    const std::vector<Operand>& test = loop_[loop_.size() - 2].operands;
    if (!test[1].constant && changing_.contains(test[1].bits)) return std::nullopt;
    const Label top = function_.labelCount++;
    code_.push_back(makeLabel(top));
    leaveIf(compute(Op::LessEqual, {compute(Op::Subtract, {test[1], counter}), Operand::integer(kLanes)}));
    values_[counter_] = {counter, true, 0};
    path_ = Path{kAllLanes, {counter_}};
    for (const Instruction& instruction : loop_.subspan(1, loop_.size() - 3))
      if (!visit(instruction)) return std::nullopt;
    if (!path_ || !ahead_.empty() || !canRead(test[0]) || read(test[0]).pastCounter != 1 ||
        read(counter).pastCounter != 1 || !passesAreIndependent())
      return std::nullopt;
    // Without checks LLVM does better, as it can fit more than eight narrow ints in a vector.
    if (!hasChecks_ || stores_.empty()) return std::nullopt;
    for (const auto& [region, store] : stores_) code_.push_back(store);
    code_.push_back({.op = Op::Add, .results = {counter_}, .operands = {counter, Operand::integer(kLanes)}});
    code_.push_back(makeJump(top));
    return std::move(code_);
  }

 private:
  Operand emit(Instruction instruction, Type type) {
    const Register result = addRegister(function_, type);
    instruction.results = {result};
    code_.push_back(std::move(instruction));
    return operandOf(function_, result);
  }

  static Type lanesOf(Type type) { return isReal(type) ? Type::RealLanes : Type::IntLanes; }

  Operand compute(Op op, std::vector<Operand> operands, Type type = Type::Int) {
    const bool lanes = std::ranges::any_of(operands, isLanes, &Operand::type) && op != Op::SumLanes;
    return emit({.op = op, .operands = std::move(operands)}, lanes ? lanesOf(type) : type);
  }

  Operand select(Operand mask, Operand yes, Operand no) {
    return compute(Op::Select, {mask, yes, no}, isReal(yes.type) ? Type::Real : Type::Int);
  }

  Operand both(Operand first, Operand second) {
    return first == kAllLanes ? second : second == kAllLanes ? first : compute(Op::And, {first, second});
  }

  void leaveIf(Operand mask) {
    if (isLanes(mask.type)) mask = compute(Op::SumLanes, {mask});
    code_.push_back({.op = Op::JumpIf, .rare = true, .operands = {mask}, .target = loop_.front().target});
  }

  /// False for a value that an earlier pass may have left.
  bool canRead(const Operand& operand) const {
    return operand.constant || !changing_.contains(operand.bits) || path_->written.contains(operand.bits);
  }

  Wide read(const Operand& operand) const {
    return operand.constant || !changing_.contains(operand.bits) ? Wide{operand} : values_.at(operand.bits);
  }

  Operand spelledOut(const Wide& value) {
    return value.countsUp ? compute(Op::Add, {emit({.op = Op::LaneNumbers}, Type::IntLanes), value.operand})
                          : value.operand;
  }

  void write(Register reg, Wide value) {
    if (path_->mask != kAllLanes && values_.contains(reg))
      value = {select(path_->mask, spelledOut(value), spelledOut(values_[reg]))};
    values_[reg] = value;
    path_->written.insert(reg);
  }

  void join(std::optional<Path>& into, const Path& other) {
    if (!into) {
      into = other;
      return;
    }
    into->mask = compute(Op::Or, {into->mask, other.mask});
    std::erase_if(into->written, [&](Register reg) { return !other.written.contains(reg); });
  }

  bool visit(const Instruction& instruction) {
    if (instruction.op == Op::Label) {
      if (const auto arriving = ahead_.extract(instruction.target)) join(path_, *arriving.mapped());
      if (path_ && ahead_.empty()) path_->mask = kAllLanes;
      return true;
    }
    if (!path_) return true;
    for (const Operand& operand : instruction.operands)
      if (isLanes(operand.type) || !canRead(operand)) return false;
    if (instruction.results.size() == 1 && isLanes(function_.registers[instruction.results[0]])) return false;
    if (isArithmetic(instruction.op)) return visitArithmetic(instruction);
    if (instruction.op == Op::Load || instruction.op == Op::Store) return visitAccess(instruction);
    if (isBranch(instruction.op)) return visitBranch(instruction);
    // A jump back, or out of the loop, stays in `ahead_` and is refused at the end.
    if (instruction.op == Op::Jump)
      join(ahead_[instruction.target], *path_);
    else if (instruction.op == Op::Fail)
      failIf(kAllLanes);
    else
      return false;
    path_.reset();
    return true;
  }

  void failIf(Operand condition) {
    hasChecks_ = true;
    leaveIf(both(path_->mask, condition));
  }

  bool visitBranch(const Instruction& branch) {
    const Operand value = spelledOut(read(branch.operands[0]));
    const auto where = [&](bool holds) {
      return both(path_->mask, compute(holds ? Op::NotEqual : Op::Equal, {value, {}}));
    };
    join(ahead_[branch.target], {where(branch.op == Op::JumpIf), path_->written});
    path_->mask = where(branch.op != Op::JumpIf);
    return true;
  }

  bool visitArithmetic(const Instruction& instruction) {
    const Op op = instruction.op;
    const Register result = instruction.results[0];
    if (op == Op::Remainder || op == Op::MultiplyChecked || (op == Op::Divide && !isReal(instruction.operands[0].type)))
      return false;
    Wide a = read(instruction.operands[0]), b = read(instruction.operands.back());
    if (op == Op::Add && b.countsUp) std::swap(a, b);
    if (op == Op::Copy) {
      write(result, a);
    } else if (op == Op::Add && a.countsUp && b.isUniform()) {
      const bool known = a.pastCounter && b.operand.constant;
      write(result, {compute(op, {a.operand, b.operand}), true,
                     known ? std::optional(Word(std::uint64_t(*a.pastCounter) + b.operand.bits)) : std::nullopt});
    } else if (isChecked(op)) {
      write(result, {computeChecked(op == Op::AddChecked, spelledOut(a), spelledOut(b))});
    } else {
      std::vector<Operand> operands = instruction.operands;
      for (Operand& operand : operands) operand = spelledOut(read(operand));
      write(result, {compute(op, operands, function_.registers[result])});
    }
    return true;
  }

  /// A sum overflows when its sign is that of neither term.
  Operand computeChecked(bool adds, Operand a, Operand b) {
    const Operand result = compute(adds ? Op::Add : Op::Subtract, {a, b});
    const Operand sum = adds ? result : a, term = adds ? a : result;
    failIf(compute(Op::Less, {compute(Op::And, {compute(Op::Xor, {sum, term}), compute(Op::Xor, {sum, b})}), {}}));
    return result;
  }

  static bool samePlace(const Instruction& first, const Instruction& second) {
    return first.operands[0] == second.operands[0] && first.operands[1] == second.operands[1] &&
           first.stride == second.stride && first.offset == second.offset && first.width == second.width;
  }

  bool visitAccess(const Instruction& original) {
    const Wide base = read(original.operands[0]), index = read(original.operands[1]);
    if (!base.isUniform() || !(index.countsUp ? original.stride == bytesOf(original.width) : index.isUniform()))
      return false;
    Instruction access = original;
    access.op = Op::Load;
    access.operands = {base.operand, index.operand};
    // All lanes make the access, so one that only some would make must be known to be safe.
    const auto same = [&](const Instruction& earlier) { return samePlace(earlier, access); };
    const bool conditional = path_->mask != kAllLanes;
    if (conditional && std::ranges::none_of(accesses_, same)) return false;
    const Type type = isReal(access.width) ? Type::Real : Type::Int;
    if (!index.countsUp && original.op == Op::Store) {
      overwritten_.insert(access.region);  // By the last pass, so the wide loop leaves it out.
      return !conditional;
    }
    accesses_.push_back(access);
    const auto pending = stores_.find(access.region);
    const auto current = [&] {
      return pending != stores_.end() ? pending->second.operands[2]
                                      : emit(access, index.countsUp ? lanesOf(type) : type);
    };
    if (original.op == Op::Load) {
      write(original.results[0], {current()});
      return pending == stores_.end() || bytesOf(access.width) == sizeof(Word);
    }
    Operand value = spelledOut(read(original.operands[2]));
    if (conditional) value = select(path_->mask, value, current());
    access.op = Op::Store;
    access.results.clear();
    access.operands.push_back(emit({.operands = {value}}, lanesOf(type)));
    stores_[access.region] = access;
    return true;
  }

  /// No pass reads or writes what another writes.
  bool passesAreIndependent() const {
    return std::ranges::all_of(accesses_, [&](const Instruction& access) {
      const auto store = stores_.find(access.region);
      return !overwritten_.contains(access.region) && (store == stores_.end() || samePlace(store->second, access));
    });
  }

  Function& function_;
  const std::span<const Instruction> loop_;
  const Register counter_;
  std::set<Register> changing_;
  std::map<Register, Wide> values_;
  std::optional<Path> path_;  ///< Nothing where no lane is.
  std::map<Label, std::optional<Path>> ahead_;
  std::vector<Instruction> code_, accesses_;
  std::map<RegionId, Instruction> stores_;
  std::set<RegionId> overwritten_;
  bool hasChecks_ = false;
};

/// The register that counts the passes of a loop, if it ends like a counted one and nothing else that it writes is read
/// outside it.
std::optional<Register> findCounter(std::span<const Instruction> loop, const std::vector<std::uint32_t>& reads) {
  if (loop.size() < 4 || loop.size() > kLongestBody) return std::nullopt;
  const Instruction &step = loop[loop.size() - 3], &test = loop[loop.size() - 2];
  if ((step.op != Op::Add && step.op != Op::Copy) || test.op != Op::Less || test.operands[1].type != Type::Int ||
      !isRegister(loop.back().operands[0], test.results[0]) || step.operands[0].type != Type::Int)
    return std::nullopt;
  std::map<Register, std::uint32_t> readsWithin;
  for (const Instruction& instruction : loop)
    for (const Operand& operand : instruction.operands)
      if (!operand.constant) ++readsWithin[operand.bits];
  for (const Instruction& instruction : loop)
    for (const Register result : instruction.results)
      if (result != step.results[0] && readsWithin[result] != reads[result]) return std::nullopt;
  return step.results[0];
}

void vectoriseLoops(Function& function) {
  const std::vector<std::uint32_t> reads = countReads(function);
  std::vector<std::uint32_t> labelPositions(function.labelCount, kNone);
  std::map<std::uint32_t, std::vector<Instruction>, std::greater<>> insertions;
  for (std::uint32_t position = 0; position < function.code.size(); ++position) {
    const Instruction& last = function.code[position];
    if (last.op == Op::Label) labelPositions[last.target] = position;
    if (last.op != Op::JumpIf || labelPositions[last.target] == kNone) continue;
    const std::uint32_t begin = labelPositions[last.target];
    const auto loop = std::span(function.code).subspan(begin, position + 1 - begin);
    const std::optional<Register> counter = findCounter(loop, reads);
    if (!counter || function.registers[*counter] != Type::Int) continue;
    if (auto wide = Widener(function, loop, *counter).widen()) insertions[begin] = std::move(*wide);
  }
  for (const auto& [position, code] : insertions)
    function.code.insert(function.code.begin() + position, code.begin(), code.end());
}

}  // namespace

void vectoriseLoops(Program& program) {
  for (Function& function : program.functions) vectoriseLoops(function);
}

}  // namespace muster::ir
