#include "lang/format/format.hpp"

#include <algorithm>
#include <optional>

#include "lang/base/text.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::format {
namespace {

using syntax::Node;
using syntax::NodeKind;
using syntax::Token;
using syntax::TokenKind;
using syntax::Tree;

constexpr std::size_t kIndent = 2, kContinuation = 4;
constexpr std::size_t kFurthestAlignment = 80;

/// What only the tree can tell about a token.
struct Role {
  bool tightBefore = false, tightAfter = false;
  bool looseBefore = false;
  bool beginsItem = false;  // A declaration, statement or tagged value.
  bool opensList = false;   // A brace around values or names.
};

class RoleFinder {
 public:
  explicit RoleFinder(const Tree& tree) : tree_(tree), tokens_(tree.tokens()), roles_(tokens_.size()) {}

  std::vector<Role> run() {
    syntax::walk(*tree_.root, [this](const Node& node) { visit(node); });
    return std::move(roles_);
  }

 private:
  std::size_t tokenFrom(std::uint32_t offset) const { return syntax::codeFrom(tokens_, offset); }

  void markItems(const Node& node) {
    for (const Node* item : node.children()) roles_[tokenFrom(item->begin)].beginsItem = true;
  }

  void visit(const Node& node) {
    switch (node.kind) {
      case NodeKind::Values:
      case NodeKind::Names:
        if (tokens_[tokenFrom(node.begin)].kind != TokenKind::OpenBrace) return;
        roles_[tokenFrom(node.begin)].opensList = true;
        return markItems(node);
      case NodeKind::File:
      case NodeKind::Members:
      case NodeKind::Block:
      case NodeKind::Phases: return markItems(node);
      case NodeKind::If:
      case NodeKind::PhaseIf:
        if (node.child(2)) roles_[tokenFrom(node.child(1)->end)].beginsItem = true;
        return;
      case NodeKind::Call:
      case NodeKind::Index: roles_[tokenFrom(node.child(0)->end)].tightBefore = true; return;
      case NodeKind::PhaseCall: roles_[tokenFrom(node.textEnd())].tightBefore = true; return;
      case NodeKind::Parameters: roles_[tokenFrom(node.begin)].tightBefore = true; return;
      case NodeKind::Effect: roles_[tokenFrom(node.begin)].looseBefore = true; return;
      case NodeKind::Unary:
        // `-[` would open a guard.
        roles_[tokenFrom(node.begin)].tightAfter =
            node.text() == "-" && tokens_[tokenFrom(node.begin) + 1].kind != TokenKind::OpenBracket;
        return;
      case NodeKind::Range: {
        Role& dots = roles_[node.child(0) ? tokenFrom(node.child(0)->end) : tokenFrom(node.begin)];
        dots.tightBefore = node.child(0) != nullptr;
        dots.tightAfter = node.child(1) != nullptr;
        return;
      }
      case NodeKind::Type:
        for (std::size_t token = tokenFrom(node.begin) + 1; tokens_[token].begin < node.end; ++token)
          roles_[token].tightBefore = tokens_[token - 1].kind != TokenKind::Comma;
        return;
      default: return;
    }
  }

  const Tree& tree_;
  const std::vector<syntax::Token>& tokens_;
  std::vector<Role> roles_;
};

bool opens(TokenKind kind) {
  using enum TokenKind;
  return kind == OpenParen || kind == OpenBracket || kind == OpenBrace || kind == OpenGuard;
}

bool closes(TokenKind kind) {
  using enum TokenKind;
  return kind == CloseParen || kind == CloseBracket || kind == CloseBrace || kind == CloseGuard;
}

bool clingsToNext(TokenKind kind) {
  using enum TokenKind;
  return (opens(kind) && kind != OpenBrace) || kind == Dot || kind == QuestionDot || kind == ColonColon ||
         kind == OpenStereotype || kind == TextHead || kind == TextMiddle;
}

bool clingsToPrevious(TokenKind kind) {
  using enum TokenKind;
  return (closes(kind) && kind != CloseBrace) || kind == Comma || kind == Semicolon || kind == Colon || kind == Dot ||
         kind == QuestionDot || kind == ColonColon || kind == Question || kind == Bang || kind == CloseStereotype ||
         kind == TextMiddle || kind == TextTail;
}

class Formatter {
 public:
  explicit Formatter(const Tree& tree)
      : tree_(tree), tokens_(tree.tokens()), roles_(RoleFinder(tree).run()), lineEnd_(lineEndOf(tree.source.text)) {}

  std::vector<TextEdit> run() {
    std::uint32_t written = tree_.source.text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    std::optional<std::size_t> previous;
    std::size_t lineEnds = 0;
    for (std::size_t token = 0; token < tokens_.size(); ++token) {
      const TokenKind kind = tokens_[token].kind;
      if (kind == TokenKind::Newline) {
        ++lineEnds;
        continue;
      }
      const std::string_view old = tree_.slice(written, tokens_[token].begin);
      std::string gap;
      if (kind == TokenKind::End) {
        gap = previous ? lineEnd_ : "";
      } else if (!previous || lineEnds > 0) {
        gap = startLine(previous, token, lineEnds);
      } else {
        gap = spaceBetween(*previous, token, old);
        column_ += gap.size();
      }
      if (gap != old) edits_.push_back({{FileId{}, written, tokens_[token].begin}, std::move(gap)});
      const std::string_view text =
          isComment(kind) ? trimmed(tree_.textOf(tokens_[token])) : tree_.textOf(tokens_[token]);
      written = tokens_[token].begin + std::uint32_t(text.size());
      pass(token, text);
      previous = token;
      lineEnds = 0;
    }
    return std::move(edits_);
  }

 private:
  /// An open bracket.
  struct Frame {
    std::size_t outer = 0;  // The indentation of the item in which it opened.
    std::size_t inner = 0;
    bool holdsItems = true;
  };

  std::string spaceBetween(std::size_t left, std::size_t right, std::string_view old) const {
    const TokenKind before = tokens_[left].kind, after = tokens_[right].kind;
    // Comments may be lined up in a column.
    if (isComment(after))
      return std::string(!old.empty() && old.find_first_not_of(' ') == std::string_view::npos ? old : " ");
    if (roles_[right].looseBefore) return " ";
    const bool tight = roles_[left].tightAfter || roles_[right].tightBefore || clingsToNext(before) ||
                       clingsToPrevious(after) ||
                       (before == TokenKind::OpenBrace && after == TokenKind::CloseBrace && old.empty());
    return tight ? "" : " ";
  }

  std::string startLine(std::optional<std::size_t> previous, std::size_t token, std::size_t lineEnds) {
    const Frame& frame = frames_.back();
    std::size_t leading = token;
    while (isComment(tokens_[leading].kind) || tokens_[leading].kind == TokenKind::Newline) ++leading;
    const TokenKind kind = tokens_[leading].kind;
    const bool continues = frame.holdsItems && !roles_[leading].beginsItem && !closes(kind) && kind != TokenKind::End &&
                           kind != TokenKind::Semicolon;
    column_ = closes(tokens_[token].kind) ? frame.outer : continues ? itemIndent_ + kContinuation : frame.inner;
    if (!continues) itemIndent_ = column_;

    std::string gap;
    if (previous) gap = lineEnd_;
    if (previous && lineEnds > 1 && !opens(tokens_[*previous].kind) && !closes(tokens_[token].kind)) gap += lineEnd_;
    return gap.append(column_, ' ');
  }

  void pass(std::size_t token, std::string_view text) {
    const TokenKind kind = tokens_[token].kind;
    for (std::size_t offset = 0; offset < text.size(); ++column_) nextCharacter(text, offset);
    if (closes(kind) && frames_.size() > 1) {
      itemIndent_ = frames_.back().outer;
      frames_.pop_back();
    }
    if (!opens(kind)) return;
    const TokenKind next = tokens_[token + 1].kind;
    const bool brace = kind == TokenKind::OpenBrace;
    const bool hangs = next != TokenKind::Newline && !isComment(next) && (!brace || roles_[token].opensList);
    const std::size_t aligned = column_ + brace <= kFurthestAlignment ? column_ + brace : itemIndent_ + kContinuation;
    frames_.push_back({itemIndent_, hangs ? aligned : itemIndent_ + kIndent, brace});
  }

  const Tree& tree_;
  const std::vector<Token>& tokens_;
  std::vector<Role> roles_;
  std::string_view lineEnd_;
  std::vector<Frame> frames_{Frame{}};
  std::size_t column_ = 0;
  std::size_t itemIndent_ = 0;
  std::vector<TextEdit> edits_;
};

}  // namespace

std::vector<TextEdit> formatEdits(const Tree& tree) {
  return tree.diagnostics.empty() ? Formatter(tree).run() : std::vector<TextEdit>{};
}

std::string formatted(const Tree& tree) { return applyEdits(tree.source.text, formatEdits(tree)); }

}  // namespace muster::format
