// Params and consts: folded into the code where they can be, and otherwise evaluated once into globals.
#include <fmt/format.h>

#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/code.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/inspect.hpp"

namespace muster::lowering {
namespace {

using model::Constant;
using model::Expr;
using model::Op;

bool dependsOnTheRun(const Expr& expression) {
  return anyPart(expression, [](const Expr& part) {
    return part.op == Op::Self || part.op == Op::World || part.op == Op::Local || part.op == Op::All ||
           part.op == Op::Create || part.op == Op::Column || (part.op == Op::Builtin && part.kind()) ||
           isBuiltin(part, "vacant") || isBuiltin(part, "cell_at");
  });
}

Address wordOf(Context& context, const Constant& constant, std::size_t word) {
  const auto types = storedTypes(constant.type);
  const int first = context.global({"constant", &constant}, int(types.size()));
  return context.globalAt(first + int(word), types[word] == ir::Type::Real ? ir::Width::Real64 : ir::Width::Int64);
}

/// Of a param that an experiment sets anew for each run.
std::optional<Value> givenValue(Context& context, const Constant& constant) {
  if (!std::ranges::contains(context.options.variables, &constant)) return std::nullopt;
  const bool real = constant.type->kind == model::TypeKind::Real;
  return Value{
      constant.type,
      {load(context.globalAt(context.global({"variable", &constant}), real ? ir::Width::Real64 : ir::Width::Int64))}};
}

Value checkedValue(Frame& frame, const Constant& constant) {
  const At at(constant.nameRange);
  const std::optional<Value> given = givenValue(frame.context, constant);
  const Value value = given ? *given : lowerOwned(frame, *constant.value);
  if (!constant.bounds.low && !constant.bounds.high) return value;
  model::Attribute asAttribute;
  asAttribute.name = constant.name;
  asAttribute.bounds = constant.bounds;
  return limited(frame, asAttribute, value);
}

/// Each is a routine that runs once, so that one constant may use another through any function.
void evaluateOnce(Frame& frame, const Constant& constant) {
  Context& context = frame.context;
  const int done = context.global({"constant is known", &constant});
  const auto body = [&constant, done](Frame& own, const std::vector<Value>& /*arguments*/) {
    const Scalars words = toStored(checkedValue(own, constant));
    for (std::size_t word = 0; word < words.size(); ++word) store(wordOf(own.context, constant, word), words[word]);
    own.context.storeGlobal(done, true);
  };
  rarely(!context.loadGlobal(done), [&] {
    Frame world{context, worldInstance(context)};
    callRoutine(world, world.self, nullptr, {{"constant", &constant}, std::string(constant.name), nullptr, body, true});
  });
}

}  // namespace

std::optional<Value> lowerConstant(Context& context, const Expr& expression) {
  return context.memo<std::optional<Value>>({"folded", &expression}, [&]() -> std::optional<Value> {
    if (dependsOnTheRun(expression)) return std::nullopt;
    Builder scratch(context.program, {}, {}, {});
    Frame frame{context, worldInstance(context)};
    const Value value = lower(frame, expression);
    for (const Scalar& word : value.words)
      if (!word.isConstant()) return std::nullopt;
    for (const ir::Instruction& instruction : scratch.function.code)
      if (instruction.site != 0 || instruction.op == ir::Op::Store) return std::nullopt;
    return value;
  });
}

Value readConstant(Frame& frame, const Constant& constant) {
  Context& context = frame.context;
  if (!constant.bounds.clamps) {
    if (auto given = givenValue(context, constant)) return *given;
    if (auto folded = lowerConstant(context, *constant.value)) return *folded;
  }
  evaluateOnce(frame, constant);
  Scalars words;
  while (words.size() < storedTypes(constant.type).size())
    words.push_back(load(wordOf(context, constant, words.size())));
  return fromStored(context, constant.type, words);
}

void startConstants(Frame& frame) {
  for (const Constant* constant : frame.context.model.constants) {
    if (lowerConstant(frame.context, *constant->value)) {
      checkedValue(frame, *constant);
    } else {
      evaluateOnce(frame, *constant);
    }
  }
}

}  // namespace muster::lowering
