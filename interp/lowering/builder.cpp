// Registers, memory, control flow and calls. The arithmetic is in arithmetic.cpp.
#include "interp/lowering/builder.hpp"

#include <algorithm>

namespace muster::lowering {
namespace {

using ir::Op;

thread_local Builder* openBuilder = nullptr;

ir::Instruction& emit(Op op, const Scalars& operands = {}) {
  auto& instruction = Builder::current().function.code.emplace_back();
  instruction.op = op;
  for (const Scalar& operand : operands) instruction.operands.push_back(operand.operand);
  return instruction;
}

Scalar addResult(ir::Instruction& instruction, ir::Type type, Interval interval = {}) {
  instruction.results.push_back(Builder::current().newRegister(type));
  return Scalar({type, false, instruction.results.back()}, interval);
}

Scalars addResults(ir::Instruction& instruction, const std::vector<ir::Type>& types) {
  Scalars results;
  for (const ir::Type type : types) results.push_back(addResult(instruction, type));
  return results;
}

ir::Instruction& emitAccess(Op op, const Address& address) {
  auto& instruction = emit(op, {address.base, address.index});
  instruction.width = address.width;
  instruction.region = address.region;
  instruction.stride = address.stride != 0 ? address.stride : bytesOf(address.width);
  instruction.offset = address.offset;
  instruction.truth = address.truth && op == Op::Load;
  return instruction;
}

void nested(const Code& body) {
  ++Builder::current().nesting;
  body();
  --Builder::current().nesting;
}

}  // namespace

Builder::Builder(ir::Program& program, std::string name, const std::vector<ir::Type>& parameters,
                 std::vector<ir::Type> results)
    : program(program), outer_(std::exchange(openBuilder, this)) {
  function.name = std::move(name);
  function.registers = {ir::Type::Int, ir::Type::Int};
  function.registers.insert(function.registers.end(), parameters.begin(), parameters.end());
  function.parameterCount = std::uint32_t(parameters.size());
  function.results = std::move(results);
}

Builder::~Builder() { openBuilder = outer_; }

Builder& Builder::current() { return *openBuilder; }

Scalars Builder::parameters() const {
  Scalars values;
  for (ir::Register number = ir::kFirstParameter; values.size() < function.parameterCount; ++number)
    values.emplace_back(ir::Operand{function.registers[number], false, number});
  return values;
}

ir::Register Builder::newRegister(ir::Type type) { return ir::addRegister(function, type); }

ir::SiteId Builder::site(std::string message) {
  if (place.end == 0 && message.empty()) return 0;
  program.sites.push_back({place, function.name, std::move(message)});
  return ir::SiteId(program.sites.size() - 1);
}

Variable::Variable(ir::Type type) : register_{type, false, Builder::current().newRegister(type)} {}

Variable::Variable(Scalar initial) : Variable(initial.type()) { set(initial); }

void Variable::set(Scalar value) const {
  if (Scalar(register_).isReal() && !value.isReal()) value = toReal(value);
  emit(Op::Copy, {value}).results = {ir::Register(register_.bits)};
}

Scalar Variable::get() const { return addResult(emit(Op::Copy, {Scalar(register_)}), register_.type); }

Interval intervalOf(ir::Width width) {
  switch (width) {
    case ir::Width::Unsigned8: return {0, UINT8_MAX};
    case ir::Width::Int16: return {INT16_MIN, INT16_MAX};
    case ir::Width::Int32: return {INT32_MIN, INT32_MAX};
    default: return {};
  }
}

Scalar load(const Address& address) {
  const ir::Type type = isReal(address.width) ? ir::Type::Real : ir::Type::Int;
  return addResult(emitAccess(Op::Load, address), type, address.truth ? Interval{0, 1} : intervalOf(address.width));
}

Scalar loadLanes(const Address& address) {
  const ir::Type type = isReal(address.width) ? ir::Type::RealLanes : ir::Type::IntLanes;
  return addResult(emitAccess(Op::Load, address), type, intervalOf(address.width));
}

void store(const Address& address, Scalar value) {
  Address typed = address;
  if (bytesOf(address.width) == 8) typed.width = value.isReal() ? ir::Width::Real64 : ir::Width::Int64;
  emitAccess(Op::Store, typed).operands.push_back(value.operand);
}

void prefetch(const Address& address) { emitAccess(Op::Prefetch, address); }

Scalar globalsAddress() { return Scalar(ir::Operand{ir::Type::Int, false, ir::kGlobals}); }

Scalar threadAddress() { return Scalar(ir::Operand{ir::Type::Int, false, ir::kThread}); }

ir::Label newLabel() { return Builder::current().function.labelCount++; }

void placeLabel(ir::Label label) { emit(Op::Label).target = label; }

void jump(ir::Label label) { emit(Op::Jump).target = label; }

void jumpIf(Scalar condition, ir::Label label) {
  if (!condition.isConstant()) {
    emit(Op::JumpIf, {condition}).target = label;
  } else if (!condition.is(0)) {
    jump(label);
  }
}

void jumpUnless(Scalar condition, ir::Label label) {
  if (!condition.isConstant()) {
    emit(Op::JumpUnless, {condition}).target = label;
  } else if (condition.is(0)) {
    jump(label);
  }
}

void jumpTable(Scalar index, std::vector<ir::Label> labels) { emit(Op::Switch, {index}).labels = std::move(labels); }

void when(Scalar condition, const Code& body) {
  if (condition.is(0)) return;
  if (condition.isConstant()) return nested(body);
  const ir::Label end = newLabel();
  jumpUnless(condition, end);
  nested(body);
  placeLabel(end);
}

void rarely(Scalar condition, const Code& body) {
  if (condition.isConstant()) return when(condition, body);
  const ir::Label seldom = newLabel(), end = newLabel();
  jumpIf(condition, seldom);
  Builder::current().function.code.back().rare = true;
  jump(end);
  placeLabel(seldom);
  nested(body);
  placeLabel(end);
}

void branch(Scalar condition, const Code& yes, const Code& no) {
  if (condition.isConstant()) return nested(condition.is(0) ? no : yes);
  const ir::Label otherwise = newLabel(), end = newLabel();
  jumpUnless(condition, otherwise);
  nested(yes);
  jump(end);
  placeLabel(otherwise);
  nested(no);
  placeLabel(end);
}

void switchOn(Scalar index, int count, const std::function<void(int)>& body) {
  if (count == 0) return;
  if (index.isConstant() || count == 1) return nested([&] { body(count == 1 ? 0 : int(index.integer())); });
  std::vector<ir::Label> labels(count);
  std::generate(labels.begin(), labels.end(), newLabel);
  const ir::Label end = newLabel();
  jumpTable(index, labels);
  for (int each = 0; each < count; ++each) {
    placeLabel(labels[each]);
    nested([&] { body(each); });
    jump(end);
  }
  placeLabel(end);
}

void loopWhile(const std::function<Scalar()>& condition, const Code& body) {
  const ir::Label top = newLabel(), end = newLabel();
  placeLabel(top);
  nested([&] {
    jumpUnless(condition(), end);
    body();
  });
  jump(top);
  placeLabel(end);
}

void forRange(Scalar begin, Scalar end, const std::function<void(Scalar)>& body, Word step) {
  when(begin < end, [&] {
    if (begin.isConstant() && end.isConstant() && end.integer() <= begin.integer() + step) return body(begin);
    const Variable counter(begin);
    const ir::Label top = newLabel();
    placeLabel(top);
    const Scalar index = assume(counter.get(), begin.interval.low, end.interval.high - 1);
    body(index);
    const Scalar next = index + step;
    counter.set(next);
    jumpIf(next < end, top);
  });
}

Scalars call(ir::FunctionId function, const Scalars& arguments, const std::vector<ir::Type>& results) {
  auto& instruction = emit(Op::Call, arguments);
  instruction.target = function;
  instruction.site = Builder::current().site();
  return addResults(instruction, results);
}

Scalars callAddress(Scalar address, const Scalars& arguments, const std::vector<ir::Type>& results, bool readOnly) {
  auto& instruction = emit(Op::CallHost, arguments);
  instruction.operands.insert(instruction.operands.begin(), address.operand);
  instruction.readOnly = readOnly;
  instruction.site = Builder::current().site();
  return addResults(instruction, results);
}

void returnWith(const Scalars& results) { emit(Op::Return, results); }

void fail(std::string message, const Scalars& values) {
  emit(Op::Fail, values).site = Builder::current().site(std::move(message));
}

void failIf(Scalar condition, std::string message, const Scalars& values) {
  rarely(condition, [&] { fail(std::move(message), values); });
}

}  // namespace muster::lowering
