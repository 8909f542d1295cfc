// Text: constants, interpolation and `log`.
#include "interp/runtime/texts.hpp"

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"

namespace muster::lowering {
namespace {

Value joined(Context& context, const std::vector<Value>& parts) {
  // A text at the start is extended, not copied, so that `t = "{t}, {x}"` costs no more than `+=`.
  const bool extends = !parts.empty() && parts.front().type->kind == model::TypeKind::Text;
  const Value start = extends ? parts.front() : textConstant(context, "");
  if (parts.size() == std::size_t(extends)) return start;
  for (const Value& part : std::span(parts).subspan(extends))
    context.readOnlyHost<runtime::addToDraft>(withValue({context.addressOf(part.type)}, part));
  return {start.type, context.readOnlyHost<runtime::followedByDraft>(start.words)};
}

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

Value lowerInterpolation(Frame& frame, const model::Expr& expression, const std::function<Value()>& start) {
  std::vector<Value> parts;
  for (const model::Expr* operand : expression.operands) parts.push_back(lower(frame, *operand));
  if (start) parts.insert(parts.begin(), start());
  return joined(frame.context, parts);
}

void lowerLog(Frame& frame, const model::Statement& statement) {
  frame.context.readOnlyHost<runtime::logText>(textOf(frame.context, lower(frame, *statement.value)).words);
}

}  // namespace muster::lowering
