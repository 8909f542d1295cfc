#include "lang/syntax/parser.hpp"

#include <fmt/core.h>

#include "lang/base/codes.hpp"
#include "lang/base/text.hpp"

namespace muster::syntax {

using enum TokenKind;

namespace {

constexpr std::size_t kMaxErrors = 100;
constexpr std::uint32_t kLookAhead = 400;  // Tokens searched for a closing bracket.

bool opens(TokenKind kind) { return kind == OpenParen || kind == OpenBracket || kind == OpenGuard || kind == TextHead; }
bool closes(TokenKind kind) {
  return kind == CloseParen || kind == CloseBracket || kind == CloseGuard || kind == TextTail;
}

}  // namespace

Parser::Nested::Nested(Parser& parser, Mode mode) : parser_(parser), outer_(parser.mode_) {
  parser.mode_ = mode;
  if (++parser.depth_ > kMaxHeight) parser.abandon();
}

Parser::Nested::~Nested() {
  parser_.mode_ = outer_;
  --parser_.depth_;
}

Parser::Parser(Tree& tree) : tree_(tree), text_(tree.source.text) {
  if (text_.size() > kMaxFileBytes) {
    report({}, fmt::format("this file is larger than {} MiB; keep data in data files", kMaxFileBytes >> 20U), {},
           Code::LimitExceeded);
    text_ = {};
    tree.parts.clear();
  }
  lexed_ = lex(text_, tree.parts);
  tokens_ = std::move(lexed_.tokens);
  unclosedBraces_ = lexed_.unclosedBraces;
  if (const std::optional<LexicalFault>& cause = lexed_.encoding ? lexed_.encoding : lexed_.conflict) {
    report(cause->span, cause->message, {}, lexed_.encoding ? Code::InvalidEncoding : Code::SyntaxError);
    abandoned_ = true;
  }
  settle();
  lineBreak_ = false;
}

void Parser::parseFile() {
  items(&Parser::topLevel, End, false);
  finish();
}

void Parser::parsePhases() {
  Draft phases = open(NodeKind::Phases);
  items(&Parser::phase, End, false);
  pending_.push_back(closeList(phases, 0));
  finish();
}

void Parser::parseOne(Item item) {
  mode_.bracketed = true;
  const Node* value = (this->*item)();
  pending_.push_back(value);
  if (!at(End)) expected("the end of the value");
  finish();
}

void Parser::finish() {
  reportLexicalFaults(UINT32_MAX);
  Node* root = closeList({.kind = NodeKind::File}, 0);
  tree_.root = root;
  root->end = text_.size();
  if (abandoned_ || (lexed_.unclosedBraces != 0 && !tree_.diagnostics.empty())) tree_.damaged = {{0, root->end}};
}

bool Parser::startsDeclaration(std::uint32_t place) const {
  if (tokens_[place].kind != Word || tokens_[place + 1].kind != Word) return false;
  const std::string_view first = textAt(place), second = textAt(place + 1);
  if (isReserved(second) || isTimeUnit(second) || second == "of") return false;
  return formOf(first) || first == "let" || first == "var" || first == "for" || first == "abstract" || first == "state";
}

void Parser::advance() {
  if (token().kind == End) return;
  previousEnd_ = token().end;
  previousIndent_ = indent_;
  if (nextFault_ < lexed_.faults.size()) reportLexicalFaults(previousEnd_);
  ++at_;
  settle();
}

void Parser::settle() {
  lineBreak_ = false;
  for (; isLayout(token().kind); ++at_) lineBreak_ |= token().kind == Newline;
  if (!lineBreak_) return;
  indent_ = token().begin - tokens_[at_ - 1].end;
  if (at_ >= 2 && isComment(tokens_[at_ - 2].kind)) noteDocumentation();
}

void Parser::noteDocumentation() {
  std::string lines;
  for (std::size_t place = documentationStart(tokens_, at_); place < at_; place += 2) {
    if (tokens_[place].kind != DocComment) continue;
    std::string_view line = textAt(place).substr(3);
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (!lines.empty()) lines += '\n';
    lines += line;
  }
  if (!lines.empty()) tree_.documentation.push_back({token().begin, tree_.arena.keep(lines)});
}

void Parser::continueLine() { lineBreak_ = lineBreak_ && (token().kind == End || startsDeclaration(at_)); }

bool Parser::accept(TokenKind wanted) {
  if (!at(wanted)) return false;
  advance();
  return true;
}

bool Parser::accept(std::string_view wanted) {
  if (!at(wanted)) return false;
  advance();
  return true;
}

bool Parser::acceptElse() {
  if (token().kind != Word || textAt(at_) != "else") return false;
  advance();
  continueLine();
  return true;
}

Draft Parser::open(NodeKind kind) const {
  return {.kind = kind, .begin = token().begin, .textBegin = token().begin, .textEnd = token().begin};
}

Draft Parser::openAround(NodeKind kind, const Node* first) const {
  Draft node = open(kind);
  node.begin = first->begin;
  return node;
}

Node* Parser::close(const Draft& node, Children children) { return closeAround(node, children); }

Node* Parser::closeList(const Draft& node, std::size_t mark) {
  Node* closed = closeAround(node, std::span(pending_).subspan(mark));
  pending_.resize(mark);
  return closed;
}

Node* Parser::closeAround(const Draft& node, std::span<const Node* const> children) {
  Node* closed = Node::make(tree_.arena, node, previousEnd_, children);
  if (closed->height <= kMaxHeight) return closed;
  closed = Node::make(tree_.arena, node, previousEnd_);
  if (node.kind != NodeKind::File) closed->kind = NodeKind::Error;
  abandon();
  return closed;
}

void Parser::takeText(Draft& node) {
  node.text = textAt(at_);
  tree_.names += token().kind == Word;
  node.textBegin = token().begin;
  node.textEnd = token().end;
  if (!lexed_.ascii && std::any_of(node.text.begin(), node.text.end(), [](char c) { return (c & 0x80) != 0; }))
    node.text = tree_.arena.keep(composed(node.text));
  advance();
}

void Parser::takeName(Draft& node, std::string_view what) {
  if (atName()) {
    takeText(node);
    if (atName() && following() == Colon && node.kind != NodeKind::Name)
      report({previousEnd_, token().begin}, "a name cannot hold a space; join its words with `_`", "_");
    return;
  }
  node.textBegin = node.textEnd = std::max(previousEnd_, node.begin);
  if (!at(Word)) return expected(what);
  fail(fmt::format("expected {}, but `{}` is a word of the language and cannot be a name", what, word()));
}

Node* Parser::name(std::string_view what) {
  Draft node = open(NodeKind::Name);
  takeName(node, what);
  return node.text.empty() ? nullptr : close(node);
}

void Parser::report(Span span, std::string message, std::optional<std::string> replacement, Code code) {
  const bool first = tree_.diagnostics.empty();
  const bool silent = failed_ || abandoned_ || (!first && (lexed_.unclosedBraces != 0 || span.begin <= faultyLineEnd_));
  failed_ = true;
  if (silent) return;
  abandoned_ = tree_.diagnostics.size() + 1 == kMaxErrors;
  faultyLineEnd_ = std::min(text_.find_first_of("\r\n", span.begin), text_.size());
  tree_.damaged.push_back({std::uint32_t(text_.substr(0, span.begin).find_last_of("\r\n") + 1), faultyLineEnd_});
  const SourceRange range{FileId{}, span.begin, span.end};
  Diagnostic diagnostic{.code = code, .range = range, .message = std::move(message)};
  if (replacement) {
    std::string title = replacement->empty() ? "Delete it" : fmt::format("Write `{}`", *replacement);
    diagnostic.fixes.push_back({std::move(title), {{range, *replacement}}});
  }
  tree_.diagnostics.push_back(std::move(diagnostic));
}

void Parser::reportLexicalFaults(std::uint32_t upTo) {
  for (; nextFault_ < lexed_.faults.size() && lexed_.faults[nextFault_].span.begin < upTo; ++nextFault_) {
    const LexicalFault& fault = lexed_.faults[nextFault_];
    report(fault.span, fault.message, fault.replacement);
  }
}

void Parser::fail(std::string message, std::optional<std::string> replacement) {
  if (lineBreak_ || at(End)) {
    // A text that was cut short is the cause of whatever seems to be missing after it.
    reportLexicalFaults(previousEnd_ + 1);
    if (at(Newline) || at(End)) return report({previousEnd_, previousEnd_}, std::move(message), std::move(replacement));
  }
  reportLexicalFaults(token().end);
  report({token().begin, token().end}, std::move(message), std::move(replacement));
}

/// Says more than what was expected, where the text around shows what the writer had in mind.
void Parser::explainSlip() {
  if (at_ == 0 || at(Newline) || at(End)) return;
  const Token& last = tokens_[at_ - 1];
  const bool touches = last.end == token().begin && tokens_[at_ + 1].begin == token().end;
  const bool afterNumber = last.kind == Integer || last.kind == Real;
  if (last.kind == Newline && (at(Plus) || at(Star) || at(Slash) || at("and") || at("or") || at("where"))) {
    fail(fmt::format("to go on with the line above, put `{}` at the end of that line", textAt(at_)));
  } else if (afterNumber && at(Comma) && following() == Integer && touches) {
    fail("a number has a point before its decimals, as in `10.5`, and no commas");
  } else if (afterNumber && textAt(at_) == "%" && (following() < Word || following() > OpenParen)) {
    report({token().begin, token().end}, "write a share as a plain number, such as `0.1` for 10%");
  } else if (last.kind == Word && at(Minus) && following() == Word && touches && tokens_[at_ + 2].kind != Arrow) {
    fail("a name cannot hold `-`; join its words with `_`", "_");
  } else if (last.kind == Plus && at(Plus)) {
    fail("to add one, write `+= 1`", "= 1");
  } else if (at(CloseBracket) && following() == Arrow) {
    report({token().begin, tokens_[at_ + 1].end}, "a guard ends with `]->`, without spaces", "]->");
  } else if (at("not") && followingWord() == "in") {
    fail("`not` goes before the whole test, as in `not x in xs`");
  } else if (at("elif") || at("elseif")) {
    fail("Muster writes `else if`", "else if");
  }
}

void Parser::expected(std::string_view what) {
  if (!failed_) explainSlip();
  if (failed_) return;
  if (at(Newline) || at(End)) return fail(fmt::format("expected {}, but the line ends here", what));
  if (at(Text) || at(TextHead)) return fail(fmt::format("expected {}, but found a text in quotes", what));
  fail(fmt::format("expected {}, but found `{}`", what, at(TextTail) || at(TextMiddle) ? "}" : textAt(at_)));
}

void Parser::unknownWord(std::string_view what, std::span<const std::string_view> words) {
  const auto nearest = nearestName(word(), words);
  if (!at(Word) || nearest.empty()) return expected(what);
  fail(fmt::format("expected {}, but found `{}`{}", what, word(), didYouMean(nearest)), std::string(nearest));
}

bool Parser::expect(TokenKind wanted, std::string_view what) {
  if (accept(wanted)) return true;
  expected(what);
  return false;
}

bool Parser::expect(std::string_view wanted) {
  if (accept(wanted)) return true;
  unknownWord(fmt::format("`{}`", wanted), {&wanted, 1});
  return false;
}

void Parser::closeBracket(TokenKind closer, std::string_view spelling) {
  if (accept(closer)) return;
  std::uint32_t place = at_;
  for (int depth = 0; depth >= 0 && place - at_ < kLookAhead; ++place) {
    const TokenKind found = tokens_[place].kind;
    if (found == End || startsDeclaration(place)) break;
    if (depth == 0 && found == closer) {
      expected(closer == CloseParen || closer == CloseBracket ? fmt::format("`,` or `{}`", spelling)
                                                              : fmt::format("`{}`", spelling));
      while (at_ <= place) advance();
      return;
    }
    depth += int(opens(found) || found == OpenBrace) - int(closes(found) || found == CloseBrace);
  }
  if (!lineBreak_ && !at(End)) return expected(fmt::format("`{}`", spelling));
  reportLexicalFaults(previousEnd_ + 1);
  report({previousEnd_, previousEnd_}, fmt::format("a closing `{}` is missing here", spelling), std::string(spelling));
}

void Parser::abandon() {
  report({token().begin, token().end},
         fmt::format("this is nested or chained more than {} deep; split it into parts with names", kMaxHeight), {},
         Code::LimitExceeded);
  abandoned_ = true;
  while (token().kind != End) advance();
}

Node* Parser::error() { return close(open(NodeKind::Error)); }

/// Skips the rest of an item, and the lines that seem to go on with it.
void Parser::skipLine(TokenKind closer, std::uint32_t indent) {
  int braces = 0, brackets = 0;
  bool carried = false;
  for (; token().kind != End; advance()) {
    const TokenKind found = token().kind;
    if (braces == 0) {
      carried = carried || found == OpenBrace || closes(found) || textAt(at_) == "else";
      if (lineBreak_ && (startsDeclaration(at_) || (!carried && indent_ <= indent))) return;
      if (found == CloseBrace && closer != End) return;
      if (brackets <= 0 && found == closer) return;
    }
    braces = std::max(0, braces + int(found == OpenBrace) - int(found == CloseBrace));
    brackets += int(opens(found)) - int(closes(found));
    carried = carriesOn(found, textAt(at_));
  }
}

bool Parser::openBrace() {
  if (token().kind == OpenBrace && at(Newline)) {
    report({previousEnd_, token().end}, "a `{` goes at the end of the line before it", " {");
    lineBreak_ = false;
  }
  if (accept(OpenBrace)) return true;
  expected("`{`");
  std::uint32_t place = at_;
  const auto stops = [](TokenKind kind) { return kind <= DocComment || kind == OpenBrace || kind == CloseBrace; };
  while (!lineBreak_ && !stops(tokens_[place].kind) && place - at_ < kLookAhead) ++place;
  if (!lineBreak_ && tokens_[place].kind == OpenBrace) {
    while (at_ <= place) advance();
    return true;
  }
  if (unclosedBraces_ >= 0) return false;
  ++unclosedBraces_;  // Its `}` is there, so read on as if it were too.
  return true;
}

/// When the file lacks a `}`, indentation says which one: the block ends at a line that is no longer inside it.
bool Parser::leavesUnclosed(std::uint32_t opener, std::uint32_t indent) {
  if (unclosedBraces_ <= 0 || !(lineBreak_ || token().kind == End)) return false;
  if (token().kind != End && (indent_ > indent || (indent_ == indent && token().kind == CloseBrace))) return false;
  --unclosedBraces_;
  reportLexicalFaults(previousEnd_ + 1);
  report({opener - 1, opener}, "this `{` has no `}` to close it");
  return true;
}

void Parser::items(Item item, TokenKind closer, bool commas) {
  const Nested nested(*this, {});
  const std::uint32_t opener = previousEnd_;
  const std::uint32_t indent = previousIndent_;
  bool failedOutside = failed_;
  while (true) {
    failedOutside |= failed_ && closer == CloseParen;  // Recovery may have passed the `)`.
    failed_ = false;
    while (token().kind == Semicolon) advance();
    if (closer == CloseBrace && leavesUnclosed(opener, indent)) break;
    if (token().kind == closer || token().kind == End || (token().kind == CloseBrace && closer != End)) {
      lineBreak_ = false;
      failed_ = failedOutside;
      if (closer != End) expect(closer, closer == CloseBrace ? "`}`" : "`)`");
      return;
    }
    readItem(item, closer, commas);
  }
  failed_ = true;
}

void Parser::readItem(Item item, TokenKind closer, bool commas) {
  lineBreak_ = false;
  const std::uint32_t first = at_, indent = indent_;
  const Draft unread = open(NodeKind::Error);
  Node* node = (this->*item)();
  const bool ended = at(Newline) || at(Semicolon) || at(closer) || at(End) || (commas && accept(Comma));
  if (!ended && at(CloseBrace) && closer == End) fail("this `}` has no `{` before it", "");
  if (!ended) expected(commas ? "`,` or the end of the line" : "the end of the line");
  if (failed_) {
    if (at_ == first && token().kind != OpenBrace) advance();
    if (!ended || at(Newline)) skipLine(closer, indent);
    if (!node) node = close(unread);
    node->end = previousEnd_;
    node->flags |= std::uint16_t(Flag::Damaged);
    tree_.damaged.push_back({node->begin, node->end});
  }
  pending_.push_back(node);
}

Node* Parser::braces(NodeKind kind, Item item, bool commas) {
  Draft node = open(kind);
  const std::size_t mark = pending_.size();
  if (!openBrace()) return nullptr;
  node.begin = std::min(node.begin, previousEnd_);
  items(item, CloseBrace, commas);
  return closeList(node, mark);
}

Node* Parser::optionalBraces(NodeKind kind, Item item, bool commas) {
  const bool absent = at(Newline) || at(End) || at(Semicolon) || at(CloseBrace);
  return absent && token().kind != OpenBrace ? nullptr : braces(kind, item, commas);
}

void Parser::separated(Item item, TokenKind closer, std::string_view spelling) {
  const Nested nested(*this, {.bracketed = true});
  advance();
  while (!at(closer) && !at(Newline) && !at(End)) {
    const Node* node = (this->*item)();
    if (node) pending_.push_back(node);
    if (!accept(Comma)) break;
  }
  closeBracket(closer, spelling);
}

}  // namespace muster::syntax
