#include "interp/lowering/context.hpp"

#include <algorithm>

#include "interp/lowering/lower.hpp"
#include "interp/lowering/values.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
namespace {

using Role = model::Kind::Role;

std::vector<Part> partsOf(const model::Model& model, const model::Kind* kind) {
  std::vector<Part> parts;
  for (const auto* application : model::allMembers(kind, &model::Kind::applications)) parts.push_back({application});
  for (const auto& late : model.lateApplications)
    if (model::isA(kind, late.carrier)) parts.push_back({late.application, true});
  return parts;
}

}  // namespace

void Plan::note(const Key& list, const Key& member) {
  List& facts = lists_[list];
  if (!facts.members.insert(member).second) return;
  facts.ordered.push_back(member);
  changed_ |= facts.read;
}

std::vector<Key> Plan::members(const Key& list) {
  List& facts = lists_[list];
  facts.read = true;
  return facts.ordered;
}

bool Plan::holds(const Key& list, const Key& member) {
  List& facts = lists_[list];
  facts.read = true;
  return facts.members.contains(member);
}

bool Plan::takeChange() {
  for (auto& [key, facts] : lists_) facts.read = false;
  return std::exchange(changed_, false);
}

Context::Context(const model::Model& model, analysis::EffectAnalysis& effects, const data::Inputs& inputs,
                 const primitives::Library* library, const Options& options, Plan& plan, Lowered& lowered)
    : model(model),
      effects(effects),
      inputs(inputs),
      library(library),
      options(options),
      plan(plan),
      lowered(lowered),
      program(lowered.program),
      layout(lowered.layout) {
  layout.globals.resize(runtime::FixedGlobalCount);
  const auto add = [&](const model::Kind* kind) {
    const Population& added = populations.emplace_back(Population{int(populations.size()), kind, partsOf(model, kind)});
    for (const model::Kind* ancestor : model::lineage(kind)) populationsOf_[ancestor].push_back(&added);
    layout.populations.push_back(
        {kind, global({"count", kind}), global({"capacity", kind}), global({"removed", kind})});
  };
  add(model.world);
  for (const model::Kind* kind : model.kinds) {
    const bool present = kind->role == Role::Cell ? model.space.has_value() : !kind->abstract;
    if (present && kind->role != Role::World && kind->role != Role::Stereotype) add(kind);
  }
}

bool Context::uses(std::string_view pass) const { return !std::ranges::contains(options.disabledPasses, pass); }

const std::vector<const Population*>& Context::populationsOf(const model::Kind* kind) { return populationsOf_[kind]; }

const model::Type* Context::typeOf(model::TypeKind kind, const model::Type* element) {
  return &memo<model::Type>({"type", element, nullptr, Word(kind)}, [&] { return model::Type{kind, element}; });
}

const model::Type* Context::agentType(const model::Kind* kind) {
  return &memo<model::Type>({"agent type", kind},
                            [&] { return model::Type{.kind = model::TypeKind::Agent, .agent = kind}; });
}

ir::RegionId Context::region(const Key& key, bool invariant) {
  const auto [found, added] = regions_.try_emplace(key, ir::RegionId(program.regions.size()));
  if (added) program.regions.push_back({std::string(key.purpose), invariant});
  return found->second;
}

int Context::global(const Key& key, int words) {
  const auto [found, added] = globals_.try_emplace(key, int(layout.globals.size()));
  if (added) layout.globals.resize(layout.globals.size() + words);
  return found->second;
}

Address Context::globalAt(int global, ir::Width width) {
  return {globalsAddress(), global, width, region({"global", nullptr, nullptr, global}), sizeof(Word)};
}

Address Context::activation(std::size_t offset) {
  static const runtime::Thread sample{};
  const auto start = reinterpret_cast<const char*>(&sample.activation) - reinterpret_cast<const char*>(&sample);
  return {.base = threadAddress(),
          .region = region({"activation", nullptr, nullptr, Word(offset)}),
          .offset = int(start + offset)};
}

Scalar Context::addressOf(const void* constant) {
  const int number = global({"address", constant});
  layout.globals[number] = std::bit_cast<Word>(constant);
  return load({globalsAddress(), number, ir::Width::Int64, region({"constants"}, true)});
}

ir::FunctionId Context::function(const Key& key, const Key& variant, FunctionShape shape,
                                 std::function<void(const Scalars&)> body) {
  const auto [found, added] = functions_.try_emplace({key, variant}, ir::FunctionId(program.functions.size()));
  uses_[writing_].functions.insert(found->second);
  if (!added) return found->second;
  program.functions.emplace_back();
  unwritten_.emplace_back([this, id = found->second, shape = std::move(shape), body = std::move(body)] {
    writing_ = id;
    Builder builder(program, shape.name, shape.parameters, shape.results);
    body(builder.parameters());
    Scalars zeros;
    for (const ir::Type type : shape.results) zeros.push_back(reinterpret(0, type));
    returnWith(zeros);
    builder.function.exported = shape.exported;
    builder.function.counted = shape.counted;
    program.functions[id] = std::move(builder.function);
  });
  return found->second;
}

void Context::emitInBatches(const Key& key, std::size_t count, const std::function<void(std::size_t)>& body) {
  for (std::size_t first = 0; first < count; first += kBatch) {
    const auto batch = [=](const Scalars& /*parameters*/) {
      for (std::size_t number = first; number < std::min(count, first + kBatch); ++number) body(number);
    };
    if (count <= kBatch) return batch({});
    const At nowhere({});
    call(function(key, {.number = Word(first)}, {Builder::current().function.name}, batch), {}, {});
  }
}

void Context::writeDeclaredFunctions() {
  for (; !unwritten_.empty(); unwritten_.pop_front()) unwritten_.front()();
  for (const auto& [root, list] : searchLists_) {
    std::set<ir::FunctionId> reached{root};
    for (std::vector pending{root}; !pending.empty();) {
      const Uses& uses = uses_[pending.back()];
      pending.pop_back();
      for (const Key& index : uses.indexes) plan.note(list, index);
      for (const ir::FunctionId callee : uses.functions)
        if (reached.insert(callee).second) pending.push_back(callee);
    }
  }
}

Scalar Context::apply(ir::RealFunction function, Scalar first, Scalar second) {
  if (first.isConstant() && second.isConstant()) return function(first.real(), second.real());
  return operate(ir::Op::Apply, {addressOf(reinterpret_cast<const void*>(function)), first, second});
}

std::optional<Scalars> Context::foldHost(abi::Function function, const Scalars& arguments,
                                         const std::vector<ir::Type>& results) {
  std::vector<Word> io;
  for (const Scalar& argument : arguments) {
    if (!argument.isConstant()) return std::nullopt;
    io.push_back(argument.operand.bits);
  }
  io.resize(std::max(io.size(), results.size()));
  runtime::Thread thread;
  if (!function(&thread, io.data())) return std::nullopt;
  Scalars values;
  for (const ir::Type type : results) values.push_back(reinterpret(io[values.size()], type));
  return values;
}

ValueVariable::ValueVariable(Context& context, const model::Type* type) : context_(&context), type_(type) {
  for (const Scalar& zero : zeroValue(context, type).words) words_.emplace_back(zero);
}

void ValueVariable::set(const Value& value) const {
  for (std::size_t word = 0; word < words_.size(); ++word) words_[word].set(value.words.at(word));
}

Value ValueVariable::get() const {
  Scalars words;
  for (const Variable& word : words_) words.push_back(word.get());
  return fromRegisters(*context_, type_, std::move(words));
}

}  // namespace muster::lowering
