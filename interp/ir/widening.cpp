#include "interp/ir/widening.hpp"

#include <utility>

#include "interp/ir/inspect.hpp"

namespace muster::ir {
namespace {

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

/// What differs between lanes at the top of an inner loop: the loop's position, and a register or kMask.
using Varying = std::set<std::pair<std::size_t, Register>>;
constexpr Register kMask = kNone;

class Widener {
 public:
  /// It takes all else to be the same in every lane, and adds to `varying` where that proves wrong.
  Widener(const Program& program, Function& function, const PlainLoop& loop, Varying& varying)
      : program_(program), function_(function), loop_(loop), varying_(varying) {}

  std::optional<std::vector<Instruction>> widen() {
    for (const Instruction& instruction : loop_.body)
      changing_.insert(instruction.results.begin(), instruction.results.end());
    const Operand counter = operandOf(function_, loop_.counter);
    const Label top = function_.labelCount++;
    code_.push_back(makeLabel(top));
    leaveIf(compute(Op::LessEqual, {compute(Op::Subtract, {loop_.end, counter}), Operand::integer(kLanes)}));
    values_[loop_.counter] = {counter, true, 0};
    path_ = Path{kAllLanes, {loop_.counter}};
    // A jump back, or out of the loop, stays in `ahead_`.
    if (!visitAll(0, loop_.body.size()) || !path_ || !ahead_.empty() || !canRead(loop_.tested) ||
        read(loop_.tested).pastCounter != 1 || read(counter).pastCounter != 1 ||
        !std::ranges::includes(path_->written, loop_.overwritten))
      return std::nullopt;
    // Otherwise LLVM does better, as it can fit more than eight narrow ints in a vector.
    if (!beyondLlvm_ || loop_.rows.empty()) return std::nullopt;
    for (auto [reg, store] : loop_.rows) {
      if (!values_.contains(reg)) return std::nullopt;
      store.op = Op::Store;
      store.results.clear();
      store.operands.push_back(emit({.operands = {spelledOut(values_[reg])}}, lanesOf(function_.registers[reg])));
      code_.push_back(store);
    }
    code_.push_back({.op = Op::Add, .results = {loop_.counter}, .operands = {counter, Operand::integer(kLanes)}});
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

  Operand anyLane(Operand mask) { return isLanes(mask.type) ? compute(Op::SumLanes, {mask}) : mask; }

  void leaveIf(Operand mask) {
    code_.push_back({.op = Op::JumpIf, .rare = true, .operands = {anyLane(mask)}, .target = loop_.label});
  }

  /// False for a value that an earlier pass may have left.
  bool canRead(const Operand& operand) const {
    return operand.constant || !changing_.contains(operand.bits) || loop_.rows.contains(operand.bits) ||
           path_->written.contains(operand.bits);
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

  /// The position after the last jump back to the label at `position`, or 0.
  std::size_t endOfLoopAt(std::size_t position) const {
    for (std::size_t end = loop_.body.size(); end > position; --end) {
      const Instruction& last = loop_.body[end - 1];
      if ((last.op == Op::Jump || isBranch(last.op)) && last.target == loop_.body[position].target) return end;
    }
    return 0;
  }

  bool visitAll(std::size_t begin, std::size_t end) {
    for (std::size_t position = begin; position < end; ++position) {
      const Instruction& instruction = loop_.body[position];
      if (instruction.op != Op::Label) {
        if (path_ && !visit(instruction)) return false;
        continue;
      }
      if (const auto arriving = ahead_.extract(instruction.target)) join(path_, *arriving.mapped());
      if (path_ && ahead_.empty()) path_->mask = looping_;
      if (const std::size_t after = endOfLoopAt(position)) {
        if (!path_ || after > end || !visitInnerLoop(position, after)) return false;
        position = after - 1;
      }
    }
    return true;
  }

  /// Of what an inner loop writes, the registers whose values may come from before it or be wanted after it.
  std::set<Register> carriedBy(std::size_t begin, std::size_t end) const {
    std::set<Register> wanted = loop_.overwritten, carried;
    for (std::size_t position = 0; position < loop_.body.size(); ++position)
      for (const Operand& operand : loop_.body[position].operands)
        if (!operand.constant && (position < begin || position >= end)) wanted.insert(operand.bits);
    for (std::size_t position = begin; position < end; ++position)
      for (const Register result : loop_.body[position].results)
        if (wanted.contains(result) || canRead(operandOf(function_, result))) carried.insert(result);
    return carried;
  }

  /// A register that holds a value from one pass of an inner loop to the next.
  Operand carry(std::size_t loop, Register reg, Operand initial) {
    if (isLanes(initial.type)) varying_.emplace(loop, reg);
    return emit({.operands = {initial}}, varying_.contains({loop, reg}) ? lanesOf(initial.type) : initial.type);
  }

  /// Assigns all the carriers at once.
  void passOn(std::size_t loop, const std::map<Register, Operand>& carriers, Operand mask) {
    std::vector<Instruction> copies;
    for (const auto& [reg, carrier] : carriers) {
      Operand value = reg == kMask ? mask : spelledOut(values_.at(reg));
      if (isLanes(value.type)) varying_.emplace(loop, reg);
      if (std::ranges::any_of(carriers, [&](const auto& other) { return other.second == value; }))
        value = emit({.operands = {value}}, value.type);
      copies.push_back(makeCopy(carrier.bits, value));
      values_[reg] = {carrier};
    }
    code_.insert(code_.end(), copies.begin(), copies.end());
  }

  bool visitInnerLoop(std::size_t begin, std::size_t end) {
    beyondLlvm_ = true;
    for (std::size_t position = begin; position < end; ++position)
      if (!fetchRows(loop_.body[position], true)) return false;
    const Operand entering = path_->mask;
    std::map<Register, Operand> carriers{{kMask, carry(begin, kMask, entering)}};
    for (const Register reg : carriedBy(begin, end)) {
      const Operand unset{function_.registers[reg]};
      carriers[reg] = carry(begin, reg, values_.contains(reg) ? spelledOut(values_[reg]) : unset);
      values_[reg] = {carriers[reg]};
    }
    const Label top = function_.labelCount++, after = function_.labelCount++;
    if (entering != kAllLanes)
      code_.push_back({.op = Op::JumpUnless, .operands = {anyLane(entering)}, .target = after});
    code_.push_back(makeLabel(top));
    path_->mask = isLanes(carriers[kMask].type) ? compute(Op::NotEqual, {carriers[kMask], {}}) : kAllLanes;
    const Operand outerLooping = std::exchange(looping_, path_->mask);
    auto exits = std::exchange(ahead_, {});
    const std::size_t known = accesses_.size();
    if (!visitAll(begin + 1, end)) return false;
    accesses_.resize(known);
    looping_ = outerLooping;
    std::swap(exits, ahead_);
    const auto again = exits.extract(loop_.body[begin].target);
    if (!again) return false;
    const Operand goesOn = anyLane(again.mapped()->mask);
    const Operand test = emit({.operands = {goesOn}}, Type::Int);
    passOn(begin, carriers, again.mapped()->mask);
    code_.push_back({.op = Op::JumpIf, .operands = {test}, .target = top});
    code_.push_back(makeLabel(after));
    return leaveInnerLoop(exits, end, entering);
  }

  /// Every lane that entered comes out at one place, or the loop is refused.
  bool leaveInnerLoop(const std::map<Label, std::optional<Path>>& exits, std::size_t end, Operand entering) {
    if (exits.size() > 1) return false;
    if (exits.empty()) {
      if (path_) path_->mask = entering;
      return true;
    }
    const auto& [label, exit] = *exits.begin();
    Path leaving{entering, exit->written};
    if (path_) {
      if (loop_.body[end].op != Op::Label || loop_.body[end].target != label) return false;
      std::erase_if(leaving.written, [&](Register reg) { return !path_->written.contains(reg); });
    }
    join(ahead_[label], leaving);
    path_.reset();
    return true;
  }

  bool visit(const Instruction& instruction) {
    for (const Operand& operand : instruction.operands)
      if (isLanes(operand.type) || !canRead(operand)) return false;
    if (instruction.results.size() == 1 && isLanes(function_.registers[instruction.results[0]])) return false;
    if (!fetchRows(instruction, path_->mask != kAllLanes)) return false;
    if (isArithmetic(instruction.op)) return visitArithmetic(instruction);
    if (instruction.op == Op::Load) return visitLoad(instruction);
    if (isBranch(instruction.op)) return visitBranch(instruction);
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
    beyondLlvm_ = true;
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
    if (op == Op::MultiplyChecked || isScalarOnly(op, isReal(instruction.operands[0].type))) return false;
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

  /// All lanes make a load, so one that only some would make must be known to be safe.
  bool isSafe(const Instruction& load) const {
    if (isRegister(load.operands[0], kGlobals) && load.operands[1].constant) return true;
    const std::uint32_t table = program_.regions[load.region].table;
    return std::ranges::any_of(accesses_, [&](const Instruction& earlier) {
      return isSamePlace(earlier, load) ||
             (table && table == program_.regions[earlier.region].table && earlier.operands[1] == load.operands[1]);
    });
  }

  std::optional<Operand> load(Instruction access, bool inLanes, bool conditional) {
    if (conditional && !isSafe(access)) return std::nullopt;
    // An index that is the same in all lanes says nothing about the rows of the others.
    if (inLanes) accesses_.push_back(access);
    const Type type = isReal(access.width) ? Type::Real : Type::Int;
    return emit(std::move(access), inLanes ? lanesOf(type) : type);
  }

  bool visitLoad(Instruction access) {
    const Wide base = read(access.operands[0]), index = read(access.operands[1]);
    if (!base.isUniform()) return false;
    access.operands = {base.operand, access.stride == bytesOf(access.width) ? index.operand : spelledOut(index)};
    const std::optional<Operand> value = load(access, !index.isUniform(), path_->mask != kAllLanes);
    if (value) write(access.results[0], {*value});
    return value.has_value();
  }

  /// Loads the rows that an instruction is the first to use.
  bool fetchRows(const Instruction& instruction, bool conditional) {
    for (const auto& [reg, access] : loop_.rows) {
      const auto names = [reg = reg](const Operand& operand) { return isRegister(operand, reg); };
      if (values_.contains(reg) ||
          (instruction.results != std::vector{reg} && std::ranges::none_of(instruction.operands, names)))
        continue;
      const std::optional<Operand> value = load(access, true, conditional);
      if (!value) return false;
      values_[reg] = {*value};
    }
    return true;
  }

  const Program& program_;
  Function& function_;
  const PlainLoop& loop_;
  Varying& varying_;
  std::set<Register> changing_;
  std::map<Register, Wide> values_;
  std::optional<Path> path_;     ///< Nothing where no lane is.
  Operand looping_ = kAllLanes;  ///< The lanes in this pass of the innermost loop.
  std::map<Label, std::optional<Path>> ahead_;
  std::vector<Instruction> code_, accesses_;
  bool beyondLlvm_ = false;  ///< It has a check or an inner loop.
};

}  // namespace

std::optional<std::vector<Instruction>> widen(const Program& program, Function& function, const PlainLoop& loop) {
  for (Varying varying;;) {
    const std::size_t known = varying.size();
    auto code = Widener(program, function, loop, varying).widen();
    if (!code || varying.size() == known) return code;
  }
}

}  // namespace muster::ir
