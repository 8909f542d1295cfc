// Key attributes. Each has a dictionary from its values to their agents, which a global holds.
#include <fmt/format.h>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/runtime/world.hpp"

namespace muster::lowering {
namespace {

Word compactionsOf(runtime::Thread& thread, Word population) { return thread.world->compactions[population]; }

int indexGlobal(Context& context, const model::Attribute& key) { return context.global({"key index", &key}); }

/// Null until an agent has the key.
Value indexOf(Context& context, const model::Attribute& key) {
  const model::Type& type = context.memo<model::Type>({"key index", &key}, [&] {
    return model::Type{model::TypeKind::Dictionary, context.agentType(key.owner), key.type};
  });
  return {&type, {context.loadGlobal(indexGlobal(context, key))}};
}

void clearIndex(Context& context, const model::Attribute& key) {
  context.storeGlobal(indexGlobal(context, key), emptyValue(context, indexOf(context, key).type).scalar());
}

void addToIndex(Context& context, const model::Attribute& key, const Value& value, const Instance& agent) {
  storeItem(context, agentValue(context, agent), placeInDictionary(context, indexOf(context, key), value));
}

/// An optional agent of that kind. The index may still hold one that has been removed.
Value findAgent(Context& context, const model::Attribute& key, const Value& value, const model::Kind* kind) {
  const model::Type* type = context.typeOf(model::TypeKind::Optional, context.agentType(kind));
  const Scalar address = findInDictionary(context, indexOf(context, key), value);
  const auto holder = [&] {
    const Value agent = loadItem(context, context.agentType(key.owner), address);
    return some(type, agent, isOfKind(context, agent, kind) & isVisible(context, agent));
  };
  return choose(context, type, address != 0, holder, [&] { return zeroValue(context, type); });
}

const model::Attribute& keyOf(const model::Expr& find) { return *static_cast<const model::Attribute*>(find.symbol()); }

}  // namespace

void registerKey(Frame& frame, const Instance& agent, const model::Attribute& key) {
  Context& context = frame.context;
  context.plan.note({"keys"}, {{}, &key});
  if (auto& layout = context.layout.populations[agent.population->number]; !layout.key && !frame.part) {
    const Column& column = attributeColumn(context, *agent.population, key);
    layout.key = &key;
    layout.keyColumn = {column.global, bytesOf(column.width) * column.words, key.type};
  }
  rarely(indexOf(context, key).scalar() == 0, [&] { clearIndex(context, key); });
  const Value value = readAttribute(frame, agent, key);
  const Value holder = findAgent(context, key, value, key.owner);
  rarely(isPresent(holder), [&] {
    failWith(context, {textConstant(context, fmt::format("the key `{}` must be unique, but the agents ", key.name)),
                       unwrapped(holder), textConstant(context, " and "), agentValue(context, agent),
                       textConstant(context, " (numbered as they were created) both have `"), value,
                       textConstant(context, "`")});
  });
  addToIndex(context, key, value, agent);
}

Value lowerFind(Frame& frame, const model::Expr& call) {
  return {call.type, findAgent(frame.context, keyOf(call), lower(frame, *call.operands[0]), call.kind()).words};
}

void renumberKeys(Frame& frame) {
  Context& context = frame.context;
  for (const Key& noted : context.plan.members({"keys"})) {
    const auto& key = *static_cast<const model::Attribute*>(noted.subject);
    if (!holdsRemovable(context, context.agentType(key.owner))) continue;
    Scalar compactions = 0;
    for (const Population* population : context.populationsOf(key.owner))
      compactions = compactions + context.readOnlyHost<compactionsOf>({population->number})[0];
    const int seen = context.global({"compactions seen", &key});
    when(compactions != context.loadGlobal(seen), [&] {
      context.storeGlobal(seen, compactions);
      clearIndex(context, key);
      for (const Population* population : context.populationsOf(key.owner))
        forEachInstance(context, *population, [&](const Instance& agent) {
          addToIndex(context, key, readAttribute(frame, agent, key), agent);
        });
    });
  }
}

}  // namespace muster::lowering
