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
std::string_view sourceOf(const model::Model& model, SourceRange range) {
  return std::string_view(model.files[std::size_t(range.file)]->text).substr(range.begin, range.end - range.begin);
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

Value lowerInterpolation(Frame& frame, const model::Expr& expression) {
  std::vector<Value> parts;
  for (const model::Expr* operand : expression.operands) parts.push_back(lower(frame, *operand));
  return joined(frame.context, parts);
}

void lowerMessage(Frame& frame, const model::Statement& statement) {
  Context& context = frame.context;
  const Value value = lower(frame, *statement.value);
  if (statement.kind == model::StatementKind::Log) {
    context.readOnlyHost<runtime::logText>(textOf(context, value).words);
    return;
  }
  rarely(!value.scalar(), [&] {
    if (statement.target) return failWith(context, {lower(frame, *statement.target)});
    const std::string condition(sourceOf(context.model, statement.value->range));
    failWith(context, {textConstant(context, "expected `" + condition + "`, but it does not hold")});
  });
}

}  // namespace muster::lowering
