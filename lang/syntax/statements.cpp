#include <fmt/core.h>

#include "lang/syntax/parser.hpp"

namespace muster::syntax {

using enum TokenKind;

namespace {

bool assigns(TokenKind kind) { return kind >= Assign && kind <= SlashAssign; }

}  // namespace

Node* Parser::block() { return braces(NodeKind::Block, &Parser::statement); }
Node* Parser::blockOrStatement() { return at(OpenBrace) ? block() : statement(); }
Node* Parser::header() { return expressionIn({.beforeBody = true}); }

Node* Parser::statement() {
  if (at(Word) && (isReserved(word()) || (!assigns(following()) && following() != Dot)))
    if (Node* node = keywordStatement()) return node;
  if (at(Word) && formOf(word()) && startsDeclaration(at_)) {
    fail(fmt::format("`{}` cannot be declared among statements; move it outside these braces", word()));
    return error();
  }
  Node* target = expression();
  if (!assigns(kind())) return target;
  Draft node = openAround(NodeKind::Assign, target);
  takeText(node);
  continueLine();
  return close(node, {target, expression()});
}

Node* Parser::keywordStatement() {
  const std::string_view keyword = word();
  if (keyword == "if") return ifStatement();
  const NodeKind kind = statementKind();
  if (kind == NodeKind::Error) return nullptr;
  Draft node = open(kind);
  advance();
  switch (kind) {
    case NodeKind::Let: {
      if (keyword == "var") mark(node, Flag::Variable);
      takeName(node, "a name");
      const Node* declared = accept(Colon) ? type() : nullptr;
      if (!expect(Assign, "`=` and a value")) return close(node, {declared});
      continueLine();
      return close(node, {declared, expression()});
    }
    case NodeKind::For:
      takeName(node, "a name for each element, as in `for sheep in Sheep`");
      return close(node, {expect("in") ? header() : nullptr, block()});
    case NodeKind::While: return close(node, {header(), block()});
    case NodeKind::Break:
    case NodeKind::Continue: return close(node);
    case NodeKind::Return: return close(node, {startsExpression() ? expression() : nullptr});
    case NodeKind::Set: return close(node, {braces(NodeKind::Values, &Parser::value, true)});
    case NodeKind::Expect: {
      const Node* test = expression();
      const bool explained = accept(Comma);
      if (explained) continueLine();
      return close(node, {test, explained ? expression() : nullptr});
    }
    case NodeKind::Apply: return close(node, {application(), expect("to") ? expression() : nullptr});
    case NodeKind::Retract: return close(node, {application(), expect("from") ? expression() : nullptr});
    default: return close(node, {expression()});
  }
}

/// Error when the current word starts no statement.
NodeKind Parser::statementKind() const {
  const std::string_view keyword = word();
  if (keyword == "let" || keyword == "var") return NodeKind::Let;
  if (keyword == "for") return NodeKind::For;
  if (keyword == "while") return NodeKind::While;
  if (keyword == "break") return NodeKind::Break;
  if (keyword == "continue") return NodeKind::Continue;
  if (keyword == "return") return NodeKind::Return;

  // The rest may also name an action, which then stands alone.
  if (following() <= DocComment || following() == CloseBrace || following() == Semicolon) return NodeKind::Error;
  if (keyword == "remove") return NodeKind::Remove;
  if (keyword == "log") return NodeKind::Log;
  if (keyword == "expect") return NodeKind::Expect;
  if (keyword == "set" && following() == OpenBrace) return NodeKind::Set;
  if (keyword == "run" && (following() != OpenParen || inVerify_)) return NodeKind::Run;
  if (following() == OpenParen) return NodeKind::Error;
  return keyword == "apply" ? NodeKind::Apply : keyword == "retract" ? NodeKind::Retract : NodeKind::Error;
}

Node* Parser::ifStatement() {
  const Nested nested(*this, mode_);
  Draft node = open(NodeKind::If);
  advance();
  const bool unwraps = accept("let");
  if (unwraps) takeName(node, "a name");
  const Node* test = !unwraps || expect(Assign, "`=` and a value that may be `none`") ? header() : nullptr;
  if (at("then") && !unwraps && following() > DocComment && following() != OpenBrace) return conditional(node, test);
  if (at(Assign)) fail("`=` gives a new value; to compare two values, write `==`", "==");
  const Node* body = block();
  if (!acceptElse()) return close(node, {test, body, nullptr});
  return close(node, {test, body, at("if") ? ifStatement() : block()});
}

Node* Parser::phase() {
  Node* first = simplePhase();
  if (!first || !at(Bar)) return first;
  Draft node = openAround(NodeKind::Parallel, first);
  const std::size_t mark = pending_.size();
  pending_.push_back(first);
  while (accept(Bar)) {
    continueLine();
    if (const Node* next = simplePhase()) pending_.push_back(next);
  }
  return closeList(node, mark);
}

Node* Parser::simplePhase() {
  const Nested nested(*this, mode_);
  Draft node = open(NodeKind::Phases);
  const auto phases = [&] { return braces(NodeKind::Phases, &Parser::phase); };
  if (accept(OpenParen)) {
    const std::size_t mark = pending_.size();
    items(&Parser::phase, CloseParen, false);
    return closeList(node, mark);
  }
  if (at("every") || at("repeat")) {
    node.kind = at("every") ? NodeKind::Every : NodeKind::Repeat;
    advance();
    return close(node, {header(), phases()});
  }
  if (accept("if")) {
    node.kind = NodeKind::PhaseIf;
    const Node* test = header();
    const Node* body = phases();
    return close(node, {test, body, !acceptElse() ? nullptr : at("if") ? simplePhase() : phases()});
  }
  if (following() != OpenParen) return actor();
  constexpr std::string_view kWords[] = {"shuffled", "together", "up", "down"};
  if (std::find(std::begin(kWords), std::end(kWords), word()) == std::end(kWords)) {
    unknownWord("`shuffled`, `together`, `up` or `down` before the bracket", kWords);
    return nullptr;
  }
  node.kind = NodeKind::PhaseCall;
  takeText(node);
  const Draft opened = open(NodeKind::Names);
  const std::size_t mark = pending_.size();
  separated(&Parser::actor, CloseParen, ")");
  const Node* actors = closeList(opened, mark);
  if (actors->children().empty()) report({actors->begin, actors->end}, "name the kinds that act between the brackets");
  return close(node, {actors, accept("along") ? name("the name of a link kind") : nullptr});
}

Node* Parser::actor() {
  Node* kind = name("the name of a kind, a stereotype or an action");
  if (!kind || !accept(Dot)) return kind;
  Draft node = openAround(NodeKind::Member, kind);
  takeName(node, "the name of an action");
  return close(node, {kind});
}

}  // namespace muster::syntax
