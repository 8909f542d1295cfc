#include "lang/syntax/parser.hpp"

namespace muster::syntax {

using enum TokenKind;

namespace {

/// How tightly operators bind, loosest first.
enum Level : std::uint8_t {
  kNone,
  kWhere,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kFallback,
  kNear,
  kRange,
  kSum,
  kProduct,
  kNegation,
  kPower,
};

bool isValueWord(std::string_view word) {
  return word == "self" || word == "none" || word == "true" || word == "false" || word == "world" || word == "super";
}

}  // namespace

bool isTimeUnit(std::string_view word) {
  if (word.ends_with('s')) word.remove_suffix(1);
  return word == "step" || word == "second" || word == "minute" || word == "hour" || word == "day" || word == "week" ||
         word == "month" || word == "year";
}

Node* Parser::expression() { return binary(kWhere); }

Node* Parser::expressionIn(Mode mode) {
  const Nested nested(*this, mode);
  return expression();
}

Node* Parser::binary(int loosest) {
  const Nested nested(*this, mode_);
  Node* left = prefix();
  for (int level = precedence(); level >= loosest; level = precedence()) left = infix(left, level);
  return left;
}

int Parser::precedence() const {
  switch (kind()) {
    case Plus:
    case Minus: return kSum;
    case Star:
    case Slash: return kProduct;
    case Caret: return kPower;
    case DotDot: return kRange;
    case QuestionQuestion: return kFallback;
    case Word: break;
    default: return kind() >= Equal ? kComparison : kNone;
  }
  const std::string_view text = textAt(at_);
  if (text == "and") return kAnd;
  if (text == "or") return kOr;
  if (text == "where") return kWhere;
  if (text == "is" || text == "has" || (text == "in" && !mode_.inDeclaration)) return kComparison;
  if (text == "within" || text == "here") return kNear;
  return text == "div" || text == "mod" ? kProduct : kNone;
}

Node* Parser::infix(Node* left, int level) {
  Draft node = openAround(NodeKind::Binary, left);
  if (level == kRange) return range(node, left);
  takeText(node);
  if (node.text == "here") {
    node.kind = NodeKind::Here;
    return close(node, {left});
  }
  continueLine();
  if (node.text == "is" || node.text == "has") {
    node.kind = NodeKind::KindTest;
    if (at("none")) fail("to test for nothing, write `== none`");
    return close(node, {left, name(node.text == "is" ? "the name of a kind or a state" : "the name of a stereotype")});
  }
  const Node* right = binary(level == kPower ? kNegation : level == kFallback ? level : level + 1);
  if (level != kNear) return close(node, {left, right});
  node.kind = NodeKind::Within;
  return close(node, {left, right, accept("of") ? binary(kRange) : nullptr});
}

Node* Parser::prefix() {
  if (at(DotDot)) return range(open(NodeKind::Range), nullptr);
  if (at(Bang)) fail("Muster writes `not` rather than `!`", "not ");
  if (!at(Minus) && !at("not") && !at(Bang)) return postfix(primary());
  const Level level = at(Minus) ? kNegation : kNot;
  Draft node = open(NodeKind::Unary);
  takeText(node);
  return close(node, {binary(level)});
}

Node* Parser::range(Draft node, const Node* low) {
  node.kind = NodeKind::Range;
  advance();
  const bool ends = !startsExpression() || (mode_.inDeclaration && (at("next") || at("clamp")));
  if (ends && !low) expected("the high end of the range");
  return close(node, {low, ends ? nullptr : binary(kSum)});
}

bool Parser::startsExpression() const {
  switch (kind()) {
    case Word: return !isReserved(word()) || isValueWord(word()) || at("if") || at("not") || at("create");
    case Integer:
    case Real:
    case Date:
    case Text:
    case TextHead:
    case OpenParen:
    case OpenBracket:
    case Minus: return true;
    default: return false;
  }
}

Node* Parser::postfix(Node* operand) {
  while (operand->kind != NodeKind::Error) {
    const TokenKind next = kind();
    if (next == Dot || next == QuestionDot) {
      Draft node = openAround(NodeKind::Member, operand);
      if (next == QuestionDot) mark(node, Flag::Optional);
      advance();
      node.textBegin = node.textEnd = previousEnd_;
      if (at(Word) && !lineBreak_) {
        takeText(node);
      } else {
        expected("a name after the dot");
      }
      operand = close(node, {operand});
    } else if (next == OpenParen && (operand->kind == NodeKind::Name || operand->kind == NodeKind::Member)) {
      Draft node = openAround(NodeKind::Call, operand);
      const std::size_t mark = pending_.size();
      pending_.push_back(operand);
      separated(&Parser::expression, CloseParen, ")");
      operand = closeList(node, mark);
    } else if (next == OpenBracket) {
      Draft node = openAround(NodeKind::Index, operand);
      const Nested nested(*this, {.bracketed = true});
      advance();
      const Node* index = expression();
      closeBracket(CloseBracket, "]");
      operand = close(node, {operand, index});
    } else if (next == Bang) {
      Draft node = openAround(NodeKind::Unwrap, operand);
      advance();
      operand = close(node, {operand});
    } else if (next == Word && (at("as") || isTimeUnit(word()))) {
      Draft node = openAround(at("as") ? NodeKind::KindTest : NodeKind::Duration, operand);
      takeText(node);
      operand = node.text == "as" ? close(node, {operand, name("the name of a kind")}) : close(node, {operand});
    } else {
      break;
    }
  }
  return operand;
}

Node* Parser::leaf(NodeKind kind) {
  Draft node = open(kind);
  takeText(node);
  return close(node);
}

Node* Parser::primary() {
  switch (kind()) {
    case Integer: return leaf(NodeKind::Integer);
    case Real: return leaf(NodeKind::Real);
    case Date: return leaf(NodeKind::Date);
    case Text:
    case TextHead: return text();
    case OpenParen: return group();
    case OpenBracket: return collection();
    case Word:
      if (!isReserved(word()) || isValueWord(word())) return leaf(NodeKind::Name);
      if (at("create")) return creation();
      if (at("if")) {
        Draft node = open(NodeKind::Conditional);
        advance();
        return conditional(node, expressionIn({.bracketed = mode_.bracketed, .beforeBody = true}));
      }
      break;
    case Dot:
      if (following() == Integer) fail("a number starts with a digit, as in `0.5`", "0.");
      break;
    default: break;
  }
  expected("a value");
  return error();
}

Node* Parser::textPart() {
  Draft node = open(NodeKind::Text);
  std::string_view written = textAt(at_).substr(1);
  if (written.ends_with(at(Text) || at(TextTail) ? '"' : '{')) written.remove_suffix(1);
  node.text = written;
  node.textBegin = token().begin + 1;
  node.textEnd = node.textBegin + written.size();
  if (written.contains('\\')) {
    std::string read;
    for (std::size_t i = 0; i < written.size(); ++i) {
      const bool escaped = written[i] == '\\' && i + 1 < written.size();
      if (escaped) ++i;
      read += escaped && written[i] == 'n' ? '\n' : written[i];
    }
    node.text = tree_.arena.keep(read);
  }
  advance();
  return close(node);
}

Node* Parser::text() {
  if (at(Text)) return textPart();
  const Nested nested(*this, {});
  Draft node = open(NodeKind::Interpolate);
  const std::size_t mark = pending_.size();
  for (bool more = true; more;) {
    more = !at(TextTail);
    const Node* part = textPart();
    pending_.push_back(part);
    if (!more) break;
    const Node* value = expression();
    pending_.push_back(value);
    if (at(TextMiddle) || at(TextTail)) continue;
    fail("a `{` in a text holds one value and ends with `}`; to show the brace itself, write `\\{`");
    more = false;
  }
  return closeList(node, mark);
}

Node* Parser::group() {
  const Nested nested(*this, {.bracketed = true});
  Draft node = open(NodeKind::Group);
  advance();
  const Node* inner = expression();
  if (at(Comma)) fail("these brackets hold one value; a list is written `[1, 2]` and a place `vec(1, 2)`");
  closeBracket(CloseParen, ")");
  return close(node, {inner});
}

Node* Parser::collection() {
  const Nested nested(*this, {.bracketed = true});
  Draft node = open(NodeKind::List);
  const std::size_t mark = pending_.size();
  advance();
  if (accept(Colon)) node.kind = NodeKind::Dictionary;
  for (bool more = node.kind == NodeKind::List; more && !at(CloseBracket) && !at(Newline); more = accept(Comma)) {
    const Node* element = expression();
    if (pending_.size() == mark && at(Colon)) node.kind = NodeKind::Dictionary;
    pending_.push_back(element);
    if (node.kind == NodeKind::List) continue;
    const Node* value = expect(Colon, "`:` and a value") ? expression() : error();
    pending_.push_back(value);
  }
  closeBracket(CloseBracket, "]");
  return closeList(node, mark);
}

Node* Parser::conditional(Draft& node, const Node* test) {
  node.kind = NodeKind::Conditional;
  if (at(Assign)) fail("`=` gives a new value; to compare two values, write `==`", "==");
  if (!expect("then")) return close(node, {test});
  const Node* chosen = expression();
  if (acceptElse()) return close(node, {test, chosen, expression()});
  expected("`else` and another value; to choose between statements, write `if test { ... }`");
  return close(node, {test, chosen});
}

Node* Parser::creation() {
  Draft node = open(NodeKind::Create);
  advance();
  const Node* count = nullptr;
  const std::string_view second = followingWord();
  if (at(Integer) || at(Real) || at(OpenParen) ||
      (atName() && !second.empty() && !isReserved(second) && second != "next" && second != "clamp"))
    count = primary();
  if (!count && atName() && (following() == Dot || following() == OpenParen || following() == Star))
    fail("a count that is worked out goes in brackets, as in `create (2 * pairs) Sheep`");
  const Node* created = name("the name of the kind to create");
  const bool hasValues = at(OpenBrace) && !mode_.beforeBody;
  return close(node, {count, created, hasValues ? braces(NodeKind::Values, &Parser::value, true) : nullptr});
}

}  // namespace muster::syntax
