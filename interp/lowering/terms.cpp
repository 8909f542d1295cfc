#include "interp/lowering/terms.hpp"

#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/inspect.hpp"
#include "interp/lowering/schedule.hpp"
#include "interp/lowering/sets.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/runtime/phases.hpp"
#include "interp/runtime/references.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using Locals = std::vector<std::pair<const model::Local*, Value>>;

/// Whether it takes far longer than storing its value and reading that back. Calls are followed `depth` deep.
bool isCostly(const Expr& part, int depth) {
  for (const std::string_view name : {"exp", "ln", "log10", "sin", "cos", "tan", "atan2", "path"})
    if (isBuiltin(part, name)) return true;
  if (part.op == Op::Power) return part.operands[1]->op != Op::Convert && part.operands[1]->real() != 2;
  if (part.op != Op::Call) return part.op == Op::Query;
  const auto& operation = *static_cast<const model::Operation*>(part.symbol());
  const auto loops = [](const model::Statement& statement) {
    return statement.kind == model::StatementKind::For || statement.kind == model::StatementKind::While;
  };
  return operation.primitive || operation.abstract || depth == 0 ||
         std::ranges::any_of(operation.body, [&](const model::Statement* statement) {
           return anyStatement(*statement, loops) ||
                  anyPart(*statement, [&](const Expr& inner) { return isCostly(inner, depth - 1); });
         });
}

/// The locals that the query takes from the code around it.
Locals localsOf(Frame& frame, const Expr& query) {
  std::set<const model::Symbol*> seen;
  Locals locals;
  anyPart(query, [&](const Expr& part) {
    if (part.local()) seen.insert(part.local());
    if (part.op == Op::Local && seen.insert(part.symbol()).second)
      locals.emplace_back(static_cast<const model::Local*>(part.symbol()), lower(frame, part));
    return false;
  });
  return locals;
}

Value termFor(Frame& frame, const Expr& query, const Value& member) {
  return query.text() == "count" ? boolValue(frame.context, true) : valueFor(frame, query, member);
}

/// Words that threads share: the locals, then for each slot whether it is a member, and its term.
struct Sheet {
  Scalar words;
  ir::RegionId region;

  Address at(Scalar place, ir::Type type) const {
    return {words, place, type == ir::Type::Real ? ir::Width::Real64 : ir::Width::Int64, region};
  }
  void write(Scalar place, const Scalars& values) const {
    for (std::size_t word = 0; word < values.size(); ++word) store(at(place + word, values[word].type()), values[word]);
  }
  Value read(Context& context, Scalar place, const model::Type* type) const {
    Scalars values;
    for (const ir::Type word : registerTypes(type)) values.push_back(load(at(place + values.size(), word)));
    return fromRegisters(context, type, values);
  }
};

/// Work that threads do for each agent. It sees only the values that it is `given`, and keeps at most one of its own.
struct Job {
  const model::Type* type;
  Scalars given;
  std::function<void(const Instance& agent, const Scalars& given, const Visit& keep)> work;
};

/// Visits the values that were kept, in the order of the agents.
void shareOut(Context& context, const Population& population, const Job& job, const Visit& visit) {
  const auto placeOf = [first = job.given.size(), width = registerTypes(job.type).size() + 1](Scalar slot) {
    return slot * width + first;
  };
  const ir::RegionId region = context.region({"terms"});
  const auto body = [=, &context, &population](const Scalars& parameters) {
    const Sheet sheet{parameters[0], region};
    Scalars given = job.given;
    // A constant stays one, since the index for a search depends on whether its radius is known.
    for (std::size_t place = 0; place < given.size(); ++place)
      if (!given[place].isConstant()) given[place] = load(sheet.at(place, given[place].type()));
    forRange(parameters[1], parameters[2], [&](Scalar slot) {
      const Instance agent{&population, assume(slot, 0, INT32_MAX)};
      // Each term has the whole allowance of loops, as it would be unclear which of them shared one.
      store(context.activation(offsetof(runtime::Activation, passes)), 0);
      sheet.write(placeOf(slot), {false});
      when(isVisible(context, agent), [&] {
        job.work(agent, given, [&](const Value& value) {
          sheet.write(placeOf(slot) + 1, value.words);
          sheet.write(placeOf(slot), {true});
        });
      });
    });
  };
  const Scalar slots = slotCount(context, population);
  const Sheet sheet = [&] {
    const At nowhere({});
    const Sheet made{context.readOnlyHost<runtime::scratchWords>({placeOf(slots)})[0], region};
    made.write(0, job.given);
    const Address passes = context.activation(offsetof(runtime::Activation, passes));
    const Scalar passesSoFar = load(passes);
    const Context::FunctionShape shape{Builder::current().function.name, {3, ir::Type::Int}, {}, true};
    const ir::FunctionId function = context.function({"terms", context.keep(0)}, {}, shape, body);
    context.host<runtime::runTerms>({function, made.words, slots, costOf(context, function)});
    store(passes, passesSoFar);
    return made;
  }();
  forRange(0, slots, [&](Scalar slot) {
    when(load(sheet.at(placeOf(slot), ir::Type::Int)) != 0,
         [&] { visit(sheet.read(context, placeOf(slot) + 1, job.type)); });
  });
}

Job termsJob(Frame& frame, const Expr& query) {
  Context& context = frame.context;
  Job job{query.text() == "count" ? context.typeOf(model::TypeKind::Bool) : query.operands[1]->type};
  const Locals locals = localsOf(frame, query);
  for (const auto& [local, value] : locals) job.given.insert(job.given.end(), value.words.begin(), value.words.end());
  job.work = [&context, &query, locals](const Instance& agent, const Scalars& given, const Visit& keep) {
    Frame world{context, worldInstance(context)};
    std::size_t place = 0;
    for (auto [local, value] : locals) {
      for (Scalar& word : value.words) word = given[place++];
      world.constants[local] = value;
    }
    visitIfPasses(world, withoutFilters(*query.operands[0]).filters, agentValue(context, agent),
                  [&](const Value& member) { keep(termFor(world, query, member)); });
  };
  return job;
}

bool mayShare(Context& context, const Expr& code, const model::Kind& self) {
  if (context.options.debugging || !context.uses("threads")) return false;
  return context.effects.of(code, self).onlyLooks();
}

}  // namespace

bool sharesTerms(Frame& frame, const Expr& query) {
  Context& context = frame.context;
  if (frame.self.population->number != 0 || frame.part || frame.together ||
      withoutFilters(*query.operands[0]).base->op != Op::All)
    return false;
  // The collector does not look into the sheet.
  const auto isCollected = [](const Expr& part) { return part.op == Op::Local && runtime::isCollected(*part.type); };
  if (anyPart(query, isCollected) || (query.text() != "count" && runtime::isCollected(*query.operands[1]->type)) ||
      !anyPart(query, [&](const Expr& part) { return &part != &query && isCostly(part, 3); }))
    return false;
  return mayShare(context, query, *context.model.world);
}

void forEachTerm(Frame& frame, const Expr& query, const Visit& visit) {
  if (!sharesTerms(frame, query))
    return forEach(frame, *query.operands[0], [&](const Value& member) { visit(termFor(frame, query, member)); });
  const At at(query.range);
  const Job job = termsJob(frame, query);
  for (const Population* population : frame.context.populationsOf(withoutFilters(*query.operands[0]).base->kind()))
    shareOut(frame.context, *population, job, visit);
}

void forEachOwnValue(Context& context, const Population& population, const Expr& value, Scalar stream,
                     const Visit& visit) {
  const auto work = [&context, &value](const Instance& agent, const Scalars& given, const Visit& keep) {
    beginActivation(context, given[0], agent);
    Frame frame{context, agent};
    keep(lower(frame, value));
  };
  if (population.number != 0 && !runtime::isCollected(*value.type) && mayShare(context, value, *population.kind) &&
      anyPart(value, [](const Expr& part) { return isCostly(part, 3); }))
    return shareOut(context, population, {value.type, {stream}, work}, visit);
  forEachInstance(context, population, [&](const Instance& agent) { work(agent, {stream}, visit); });
}

}  // namespace muster::lowering
