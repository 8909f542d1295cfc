// Text: constants, interpolation, `log` and `expect`.
#include "interp/runtime/texts.hpp"

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"

namespace muster::lowering {
namespace {

Value joined(Context& context, const std::vector<Value>& parts) {
  Value text = parts.empty() ? textConstant(context, "") : textOf(context, parts.front());
  for (std::size_t part = 1; part < parts.size(); ++part)
    text.words = context.readOnlyHost<runtime::joinTexts>({text.scalar(), textOf(context, parts[part]).scalar()});
  return text;
}

/// The condition as it is written.
}  // namespace

Value textConstant(Context& context, std::string_view text) {
  using Texts = std::map<std::string, std::vector<Word>>;
  std::vector<Word>& words = context.memo<Texts>({"texts"}, [] { return Texts(); })[std::string(text)];
  if (words.empty()) runtime::appendText(words, text);
  return {context.typeOf(model::TypeKind::Text), {context.addressOf(words.data())}};
}

Value textOf(Context& context, const Value& value) {
  if (value.type->kind == model::TypeKind::Text) return value;
  return {context.typeOf(model::TypeKind::Text),
          context.readOnlyHost<runtime::textOf>(withValue({context.addressOf(value.type)}, value))};
}

void failWith(Context& context, const std::vector<Value>& parts) {
  context.readOnlyHost<runtime::failWith>(joined(context, parts).words);
}

Value lowerInterpolation(Frame& frame, const model::Expr& expression) {
  std::vector<Value> parts;
  for (const model::Expr* operand : expression.operands) parts.push_back(lower(frame, *operand));
  return joined(frame.context, parts);
}

void lowerMessage(Frame& frame, const model::Statement& statement) {
  frame.context.readOnlyHost<runtime::logText>(textOf(frame.context, lower(frame, *statement.value)).words);
}

}  // namespace muster::lowering
