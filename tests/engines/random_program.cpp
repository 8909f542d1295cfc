// Random programs that use every operation, with few registers and constants so that the passes find work.
#include "interp/ir/inspect.hpp"
#include "tests/engines/harness.hpp"

namespace muster::test {
namespace {

using namespace ir;

// Region i, below these, is the array of Width i.
constexpr RegionId kAddressRegion = kArrayCount, kThreadRegion = kArrayCount + 1, kVariableRegion = kArrayCount + 2;
constexpr FunctionId kFunctionCount = 4;

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : state_(mix(seed)) {}

  Program generate() {
    for (RegionId region = 0; region < kVariableRegion + kVariableCount; ++region)
      program_.regions.push_back({"region" + std::to_string(region), region == kAddressRegion});
    program_.functions.resize(kFunctionCount);
    for (id_ = kFunctionCount; id_-- > 0;) generateFunction();
    return program_;
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return mix(state_ += 0x9e3779b97f4a7c15) % limit; }
  template <class Value>
  Value oneOf(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }
  Function& function() { return program_.functions[id_]; }
  Label newLabel() { return function().labelCount++; }
  Operand fresh(Type type) { return operandOf(function(), addRegister(function(), type)); }
  void add(Instruction instruction) { function().code.push_back(std::move(instruction)); }

  SiteId newSite() {
    if (below(10) == 0) return 0;
    program_.sites.push_back({.frame = std::to_string(program_.sites.size())});
    return program_.sites.size() - 1;
  }

  Operand compute(Type type, Instruction instruction) {
    const Operand result = fresh(type);
    instruction.results = {Register(result.bits)};
    add(std::move(instruction));
    return result;
  }
  Operand compute(Type type, Op op, std::vector<Operand> operands) {
    return compute(type, {.op = op, .operands = std::move(operands), .site = isChecked(op) ? newSite() : 0});
  }

  static Type intsLike(Type type) { return isLanes(type) ? Type::IntLanes : Type::Int; }
  static Type realsLike(Type type) { return isLanes(type) ? Type::RealLanes : Type::Real; }
  static Type scalarOf(Type type) { return isReal(type) ? Type::Real : Type::Int; }

  Operand constant(Type type) {
    if (isReal(type)) return Operand::real(oneOf({0.0, -0.0, 1.0, -0.5, 2.5, 0.1, -7.0, 1e15, 1e300}));
    return Operand::integer(below(12) ? oneOf<Word>({0, 0, 1, 1, 2, -1, 7, 300})
                                      : oneOf<Word>({INT64_MAX, INT64_MIN, 1L << 40}));
  }

  /// A register of this type, or with lanes sometimes a scalar.
  Operand any(Type type, bool exactly = false) {
    if (!exactly && below(5) == 0) return isLanes(type) ? any(scalarOf(type)) : constant(type);
    for (;;) {
      const std::size_t back = below(below(2) ? visible_.size() : std::min<std::size_t>(visible_.size(), 4));
      if (const Operand found = visible_[visible_.size() - 1 - back]; found.type == type) return found;
    }
  }

  /// The engines may give different NaNs, so none is ever stored or returned.
  Operand withoutNan(Operand value) {
    if (!isReal(value.type)) return value;
    const Operand isNumber = compute(intsLike(value.type), Op::Equal, {value, value});
    return compute(value.type, Op::Select, {isNumber, value, Operand::real(3)});
  }

  Operand masked(Type type, Word mask) { return compute(type, Op::And, {any(type), Operand::integer(mask)}); }

  Operand comparison(Type type) {
    if (below(3) == 0)
      return compute(type, oneOf({Op::Equal, Op::NotEqual, Op::Less, Op::LessEqual}),
                     {any(realsLike(type)), any(realsLike(type))});
    return compute(type, Op(int(Op::Equal) + below(5)), {any(type), any(type)});
  }

  Operand intExpression(Type type) {
    switch (below(isLanes(type) ? 9 : 11)) {
      case 0: return compute(type, oneOf({Op::Negate, Op::Absolute, Op::Mix}), {any(type)});
      case 1:
        return compute(type, oneOf({Op::ShiftLeft, Op::ShiftRight, Op::ShiftRightUnsigned}),
                       {any(type), masked(type, 63)});
      case 2: return comparison(type);
      case 3:
        return compute(type, oneOf({Op::And, Op::Or, Op::Xor, Op::Equal, Op::NotEqual}),
                       {comparison(type), Operand::integer(Word(below(2)))});
      case 4: {
        const Operand real = withoutNan(any(realsLike(type)));
        if (below(2)) return compute(type, Op::Reinterpret, {real});
        const Operand low = compute(real.type, Op::Minimum, {real, Operand::real(1e18)});
        return compute(type, Op::ToInt, {compute(real.type, Op::Maximum, {low, Operand::real(-1e18)})});
      }
      case 5: return isLanes(type) ? compute(type, Op::LaneNumbers, {}) : masked(type, 255);
      case 9:
        if (below(2))
          return compute(type, Op::Divide,
                         {masked(type, INT64_MAX), Operand::integer(oneOf<Word>({3, 7, 8, 1'000'003, INT64_MAX}))});
        return compute(type, oneOf({Op::Divide, Op::Remainder}),
                       {any(type), compute(type, Op::Add, {masked(type, 15), Operand::integer(1)})});
      case 10:
        return compute(type, Op(int(Op::AddChecked) + below(3)),
                       {below(4) ? masked(type, 0xffff) : any(type), below(8) ? masked(type, 0xffff) : any(type)});
      default:
        return compute(type,
                       oneOf({Op::Add, Op::Add, Op::Subtract, Op::Multiply, Op::MultiplyHigh, Op::Minimum, Op::Maximum,
                              Op::And, Op::Or, Op::Xor}),
                       {any(type), any(type)});
    }
  }

  Operand realExpression(Type type) {
    if (type == Type::Real && below(8) == 0)
      return compute(type, Op::Apply, {loadAddress(kRealFunction), any(type), any(type)});
    switch (below(4)) {
      case 0: return compute(type, oneOf({Op::Negate, Op::Absolute, Op::SquareRoot, Op::Floor}), {any(type)});
      case 1: return compute(type, below(4) ? Op::ToReal : Op::Reinterpret, {any(intsLike(type))});
      default:
        return compute(type, oneOf({Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Minimum, Op::Maximum}),
                       {any(type), any(type)});
    }
  }

  Operand loadAddress(int offset) {
    return compute(Type::Int, {.op = Op::Load,
                               .operands = {operandOf(function(), kGlobals), {}},
                               .offset = offset,
                               .region = kAddressRegion});
  }

  Instruction access(Op op, Type type) {
    if (type == Type::Int && below(2)) {
      if (below(4) == 0)
        return {
            .op = op, .operands = {operandOf(function(), kThread), {}}, .offset = kHostCalls, .region = kThreadRegion};
      const Word variable = Word(below(kVariableCount));
      return {.op = op,
              .operands = {operandOf(function(), kGlobals), Operand::integer(variable)},
              .stride = 8,
              .offset = kVariables,
              .region = RegionId(kVariableRegion + variable)};
    }
    const int array = int(isReal(type) ? 4 + below(2) : below(4)), size = bytesOf(Width(array));
    Operand index = below(3) ? masked(Type::Int, 7) : Operand::integer(Word(below(2)));
    if (op == Op::Load && isLanes(type) && below(2))
      index = compute(
          Type::IntLanes, Op::Add,
          {below(2) ? masked(Type::IntLanes, 3) : compute(Type::IntLanes, Op::LaneNumbers, {}), masked(Type::Int, 3)});
    if (below(3) == 0) index = compute(index.type, Op::Add, {index, Operand::integer(2)});
    return {.op = op,
            .width = Width(array),
            .operands = {loadAddress(kArrayAddresses + 8 * array), index},
            .stride = size * oneOf({1, 1, 2}),
            .offset = size * oneOf({0, 0, 3}),
            .region = RegionId(array)};
  }

  Operand expression(Type type) {
    switch (below(10)) {
      case 0:
        return compute(type, Op::Select,
                       {below(2) ? comparison(intsLike(type)) : any(intsLike(type)), any(type), any(type)});
      case 1: return compute(type, Op::Copy, {any(type)});
      case 2:
      case 3: return compute(type, access(Op::Load, type));
      case 4:
        if (!isLanes(type))
          return compute(type, Op::SumLanes, {any(isReal(type) ? Type::RealLanes : Type::IntLanes, true)});
        [[fallthrough]];
      default: return isReal(type) ? realExpression(type) : intExpression(type);
    }
  }

  Type anyType() {
    return oneOf({Type::Int, Type::Int, Type::Int, Type::Int, Type::Real, Type::Real, Type::IntLanes, Type::RealLanes});
  }
  Operand variable(Type type) { return visible_[int(type) + 4 * below(2)]; }

  void jumpOn(Operand condition, Label label) {
    add({.op = oneOf({Op::JumpIf, Op::JumpUnless}), .rare = below(8) == 0, .operands = {condition}, .target = label});
  }

  void addReturn() {
    Operand digest = any(Type::Int);
    for (int index = 0; index < 8; ++index) {
      Operand part = visible_[index];
      if (isLanes(part.type)) part = compute(scalarOf(part.type), Op::SumLanes, {part});
      if (isReal(part.type)) part = compute(Type::Int, Op::Reinterpret, {withoutNan(part)});
      if (id_ == 0 || index == 0) digest = compute(Type::Int, Op::Add, {compute(Type::Int, Op::Mix, {digest}), part});
    }
    add({.op = Op::Return, .operands = {id_ % 2 ? comparison(Type::Int) : digest, withoutNan(any(Type::Real))}});
  }

  void addCall() {
    const Operand first = below(2) ? variable(Type::Int) : visible_.emplace_back(fresh(Type::Int));
    const auto argument = [&] { return below(3) ? variable(Type::Int) : constant(Type::Int); };
    Instruction call{.op = Op::CallHost,
                     .rare = below(8) == 0,
                     .results = {Register(first.bits)},
                     .operands = {argument(), argument()},
                     .site = newSite()};
    if (id_ + 1 < kFunctionCount && below(3)) {
      call.op = Op::Call;
      call.target = id_ + 1 + below(kFunctionCount - id_ - 1);
      call.results.push_back(variable(Type::Real).bits);
    } else {
      call.readOnly = below(2);
      call.operands.insert(call.operands.begin(), loadAddress(call.readOnly ? kReadingHost : kWritingHost));
    }
    add(call);
  }

  /// Chooses between blocks, each of which may end by setting a flag that is then tested.
  void addChoice(int depth) {
    const std::vector<Label> labels{newLabel(), newLabel(), newLabel()};
    const Label end = newLabel(), skip = newLabel();
    const Operand flag = variable(Type::Int);
    const bool switches = below(4) == 0;
    if (switches)
      add({.op = Op::Switch,
           .operands = {masked(Type::Int, 3)},
           .labels = {labels[0], labels[1], labels[2], labels[1]}});
    else
      jumpOn(below(3) ? comparison(Type::Int) : any(Type::Int), labels[1]);
    for (int branch = 0; branch < 2 + switches; ++branch) {
      add(makeLabel(labels[branch]));
      addBlock(depth);
      if (below(2)) add(makeCopy(flag.bits, below(2) ? comparison(Type::Int) : constant(Type::Int)));
      if (below(12) == 0) addReturn();
      if (below(60) == 0)
        add({.op = Op::Fail, .operands = {any(Type::Int), withoutNan(any(Type::Real))}, .site = newSite()});
      if (below(5)) add(makeJump(end));
    }
    add(makeLabel(end));
    jumpOn(flag, skip);
    addBlock(depth);
    add(makeLabel(skip));
  }

  void addLoop(int depth) {
    const Label top = newLabel(), middle = newLabel(), end = newLabel();
    const Operand counter = compute(Type::Int, Op::Copy, {{}}), count = masked(Type::Int, oneOf({3, 3, 15}));
    visible_.push_back(counter);
    if (below(5) == 0) jumpOn(any(Type::Int), middle);  // A second way in makes it irreducible.
    add(makeLabel(top));
    add({.op = Op::JumpUnless, .operands = {compute(Type::Int, Op::Less, {counter, count})}, .target = end});
    addBlock(depth);
    add(makeLabel(middle));
    if (below(4) == 0) jumpOn(comparison(Type::Int), end);
    addBlock(depth);
    add(makeCopy(counter.bits, compute(Type::Int, Op::Add, {counter, Operand::integer(1)})));
    add(makeJump(top));
    add(makeLabel(end));
  }

  /// An element of an array, at the counter of the loop around it or sometimes just past that.
  Instruction rowAccess(Op op, int array, Operand address, Operand counter) {
    const int size = bytesOf(Width(array));
    return {.op = op,
            .width = Width(array),
            .operands = {address, counter},
            .stride = size,
            .offset = below(12) ? 0 : size,
            .region = RegionId(array)};
  }

  /// A loop whose passes may differ in number from row to row, and which changes a local and perhaps the row.
  void addLoopInRow(Operand local, Instruction row, std::uint64_t depth) {
    const Label top = newLabel(), end = newLabel(), skip = newLabel();
    const Operand pass = compute(Type::Int, Op::Copy, {{}}), earlier = compute(Type::Int, Op::Copy, {pass});
    const Operand count = below(2) ? masked(Type::Int, 3) : Operand::integer(3);
    const auto goesOn = [&] { return compute(Type::Int, Op::Less, {pass, count}); };
    const bool testsFirst = below(2);
    add(makeLabel(top));
    if (testsFirst) add({.op = Op::JumpUnless, .operands = {goesOn()}, .target = end});
    const Operand mixed = compute(Type::Int, Op::Add, {compute(Type::Int, Op::Mix, {earlier}), pass});
    add(makeCopy(earlier.bits, local));
    add(makeCopy(local.bits, mixed));
    jumpOn(compute(Type::Int, Op::And, {below(2) ? earlier : pass, Operand::integer(1)}), below(3) ? skip : end);
    if (depth > 1) addLoopInRow(local, row, 1);
    if (!isReal(row.width) && below(2)) {
      const Operand sum = compute(Type::Int, Op::Add, {compute(Type::Int, row), local});
      add(makeCopy(local.bits, sum));
      row.op = Op::Store;
      row.operands.push_back(sum);
      add(row);
    }
    add(makeLabel(skip));
    add(makeCopy(pass.bits, compute(Type::Int, Op::Add, {pass, Operand::integer(1)})));
    add(testsFirst ? makeJump(top) : Instruction{.op = Op::JumpIf, .operands = {goesOn()}, .target = top});
    add(makeLabel(end));
  }

  /// A counted loop along the arrays, with choices and checks, which can often run in lanes.
  void addRowLoop() {
    const std::size_t outer = visible_.size();
    std::vector<Operand> addresses;
    for (int array = 0; array < kArrayCount; ++array) addresses.push_back(loadAddress(kArrayAddresses + 8 * array));
    const Operand counter = masked(Type::Int, 3), local = fresh(Type::Int);
    const Label top = newLabel();
    add(makeLabel(top));
    visible_.push_back(counter);
    if (below(3) == 0)
      add({.op = Op::Store,
           .operands = {operandOf(function(), kThread), {}, counter},
           .offset = kHostCalls,
           .region = kThreadRegion});
    for (int count = 0; count < 2; ++count) {
      const int array = int(below(kArrayCount));
      const Type type = isReal(Width(array)) ? Type::Real : Type::Int;
      visible_.push_back(compute(type, rowAccess(Op::Load, array, addresses[array], counter)));
      if (below(3) == 0) {
        const int other = int(below(4));
        const Operand place =
            compute(Type::Int, Op::And, {compute(Type::Int, Op::Mix, {counter}), Operand::integer(15)});
        visible_.push_back(compute(Type::Int, rowAccess(Op::Load, other, addresses[other], place)));
      }
      const Label skip = newLabel(), safe = newLabel();
      if (below(8))
        add(makeCopy(local.bits, compute(Type::Int, oneOf({Op::AddChecked, Op::SubtractChecked}),
                                         {any(Type::Int), any(Type::Int)})));
      else if (count == 0)
        add(makeCopy(local.bits, any(Type::Int)));
      if (below(2)) jumpOn(comparison(Type::Int), skip);
      if (below(2)) addLoopInRow(local, rowAccess(Op::Load, array, addresses[array], counter), below(3));
      add(makeCopy((below(12) ? local : variable(Type::Int)).bits, compute(Type::Int, Op::Mix, {local})));
      add({.op = Op::JumpIf,
           .operands = {compute(Type::Int, Op::And, {local, Operand::integer(255)})},
           .target = safe});
      add({.op = Op::Fail, .operands = {counter}, .site = newSite()});
      add(makeLabel(safe));
      Instruction store = rowAccess(Op::Store, array, addresses[array], counter);
      store.operands.push_back(type == Type::Int ? local : withoutNan(realExpression(type)));
      add(store);
      add(makeLabel(skip));
    }
    add(makeCopy(counter.bits, compute(Type::Int, Op::Add, {counter, Operand::integer(1)})));
    add({.op = Op::JumpIf,
         .operands = {compute(Type::Int, Op::Less, {counter, Operand::integer(Word(below(31)))})},
         .target = top});
    visible_.resize(outer);
  }

  void addStatement(int depth) {
    const Type type = anyType();
    switch (below(depth > 0 ? 12 : 9)) {
      case 0:
      case 1:
      case 2: return add(makeCopy(variable(type).bits, below(4) ? expression(type) : any(type)));
      case 3: {
        Instruction store = access(below(8) ? Op::Store : Op::Prefetch, type);
        if (store.op == Op::Store) store.operands.push_back(withoutNan(any(type)));
        return add(store);
      }
      case 4: return addCall();
      case 9:
      case 10: return addChoice(depth - 1);
      case 11: return below(2) ? addLoop(depth - 1) : addRowLoop();
      default: return visible_.push_back(expression(type));
    }
  }

  void addBlock(int depth) {
    const std::size_t outer = visible_.size();
    for (std::uint64_t count = below(5); count > 0; --count) addStatement(depth);
    visible_.resize(outer);
  }

  void generateFunction() {
    function() = {.name = "f" + std::to_string(id_),
                  .registers = std::vector(4, Type::Int),
                  .parameterCount = 2,
                  .results = {Type::Int, Type::Real},
                  .exported = id_ == 0};
    // The first eight are the variables: two of each type, of which the ints are the parameters.
    visible_.clear();
    for (int index = 0; index < 8; ++index) {
      const Type type = Type(index % 4);
      visible_.push_back(type == Type::Int ? operandOf(function(), kFirstParameter + index / 4)
                                           : compute(type, Op::Copy, {constant(type)}));
    }
    for (int count = id_ == 0 ? 12 : 3; count > 0; --count) addStatement(id_ == 0 ? 2 : 1);
    addReturn();
  }

  std::uint64_t state_;
  Program program_;
  FunctionId id_ = 0;
  std::vector<Operand> visible_;  ///< The registers that surely hold a value here.
};

}  // namespace

Program randomProgram(std::uint64_t seed) { return Generator(seed).generate(); }

}  // namespace muster::test
