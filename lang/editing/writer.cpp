#include "lang/editing/writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::editing {
namespace {

using syntax::Node;
using syntax::NodeKind;
using syntax::Token;
using syntax::TokenKind;

bool continuesCharacter(std::string_view text, std::size_t offset) {
  return offset > 0 && offset < text.size() && ((text[offset] & 0xC0) == 0x80 || text.substr(offset - 1, 2) == "\r\n");
}

/// Why the text is not one piece, or nothing.
std::optional<std::string> objectionTo(std::string_view before, std::string_view text, std::string_view after) {
  const auto tree = syntax::parse({"", fmt::format("{}{}{}", before, text, after)});
  if (!tree->diagnostics.empty()) return ": " + tree->diagnostics.front().message;
  bool whole = false;
  syntax::walk(*tree->root, [&](const Node& node) {
    whole |= node.begin == before.size() && node.end == before.size() + text.size();
  });
  return whole ? std::nullopt : std::optional<std::string>("");
}

}  // namespace

std::span<const Node* const> membersOf(const Node& owner) {
  return owner.kind == NodeKind::File ? owner.children() : owner.list(0);
}

std::string requireName(std::string_view text) {
  text = trimmed(text);
  if (syntax::isName(text)) return std::string(text);
  if (syntax::isReserved(text))
    throw Refusal(fmt::format("`{}` is a word of the language, so it cannot be a name", text));
  throw Refusal(fmt::format("`{}` cannot be a name: start with a letter, and use only letters, digits and `_`", text));
}

std::string requirePiece(std::string_view before, std::string_view text, std::string_view after,
                         std::string_view what) {
  text = trimmed(text);
  if (const auto objection = objectionTo(before, text, after))
    throw Refusal(fmt::format("`{}` cannot be read as {}{}", text, what, *objection));
  return std::string(text);
}

std::string requireTagValue(std::string_view tag, std::string_view value) {
  return requirePiece("set { a = ", value, " }", fmt::format("a value for `{}`", tag));
}

std::string taggedValue(const std::string& tag, std::string_view value) {
  return fmt::format("{} = {}", syntax::isReserved(tag) ? tag : requireName(tag), requireTagValue(tag, value));
}

std::string requireCount(std::string_view text) {
  std::string count = requirePiece("const a = ", text, "", "a number of agents");
  const bool simple = syntax::isName(count) || count.find_first_not_of("0123456789_") == count.npos ||
                      (count.starts_with('(') && count.find(')') + 1 == count.size());
  return simple ? count : "(" + count + ")";
}

std::string requireCode(std::string_view text) {
  constexpr std::string_view kBefore = "states s { a -> b : ", kAfter = "\n}";
  text = trimmed(text);
  if (!objectionTo(kBefore, text, kAfter)) return std::string(text);
  return requirePiece(kBefore, fmt::format("{{ {} }}", text), kAfter, "something to do");
}

Writer::Writer(const Document& document)
    : tree_(document.tree), text_(tree_.source.text), lineEnd_(lineEndOf(text_)), file_(document.file) {
  if (!tree_.diagnostics.empty())
    throw Refusal(
        fmt::format("the text has a syntax error, which must be mended first: {}", tree_.diagnostics[0].message));
}

void Writer::add(std::uint32_t begin, std::uint32_t end, std::string text) {
  edits_.push_back({{file_, begin, end}, std::move(text)});
}

bool Writer::opensLine(const Node& item) const {
  const std::size_t first = codeFrom(tree_.tokens(), item.begin);
  return first == 0 || tree_.tokens()[first - 1].kind == TokenKind::Newline;
}

std::uint32_t Writer::lineStart(std::uint32_t offset) const {
  const auto start = std::uint32_t(text_.substr(0, offset).find_last_of("\r\n") + 1);
  return start == 0 && text_.starts_with(kByteOrderMark) ? std::uint32_t(kByteOrderMark.size()) : start;
}

void Writer::replace(std::uint32_t begin, std::uint32_t end, std::string_view text) {
  for (std::size_t token = tokenFrom(tree_.tokens(), begin); tree_.tokens()[token].begin < end; ++token) {
    const std::string_view comment = tree_.textOf(tree_.tokens()[token]);
    if (tree_.tokens()[token].kind == TokenKind::Comment && !text.contains(comment))
      add(lineStart(begin), lineStart(begin), indentLines(comment, indentationAt(text_, begin), lineEnd_));
  }
  const std::string_view old = tree_.slice(begin, end);
  if (old == text) return;
  auto head = std::size_t(std::mismatch(old.begin(), old.end(), text.begin(), text.end()).first - old.begin());
  while (continuesCharacter(old, head) || continuesCharacter(text, head)) --head;
  auto tail = std::size_t(
      std::mismatch(old.rbegin(), old.rend() - std::ptrdiff_t(head), text.rbegin(), text.rend() - std::ptrdiff_t(head))
          .first -
      old.rbegin());
  while (tail > 0 && continuesCharacter(old, old.size() - tail)) --tail;
  add(begin + std::uint32_t(head), end - std::uint32_t(tail),
      std::string(text.substr(head, text.size() - head - tail)));
}

void Writer::erase(const Node& item) {
  const std::vector<Token>& tokens = tree_.tokens();
  std::size_t first = codeFrom(tokens, item.begin), next = tokenFrom(tokens, item.end);
  if (tokens[next].kind == TokenKind::Semicolon) ++next;
  if (!opensLine(item)) {
    const bool last = tokens[next - 1].kind != TokenKind::Semicolon && tokens[first - 1].kind == TokenKind::Semicolon;
    return replace(last ? tokens[first - 1].begin : tokens[first - 1].end, tokens[next - 1].end, "");
  }
  first = documentationStart(tokens, first);
  if (tokens[next].kind != TokenKind::Newline) return replace(tokens[first].begin, tokens[next].begin, "");
  replace(tokens[first].begin, tokens[next].end, "");
  add(lineStart(tokens[first].begin), tokens[first].begin, "");
}

void Writer::append(const Node& owner, std::string_view lines) {
  const auto earlier =
      std::find_if(appended_.begin(), appended_.end(), [&](const auto& one) { return one.first == &owner; });
  if (earlier == appended_.end()) {
    appended_.emplace_back(&owner, lines);
  } else {
    earlier->second += fmt::format("\n{}", lines);
  }
}

void Writer::insertAmong(const Node& owner, NodeKind kind, std::string_view lines) {
  const auto members = membersOf(owner);
  const auto last =
      std::find_if(members.rbegin(), members.rend(), [&](const Node* member) { return member->kind == kind; });
  if (members.empty() || (last == members.rend() && owner.kind == NodeKind::File)) return append(owner, lines);
  const Node& neighbour = last == members.rend() ? *members.front() : **last;
  std::size_t token = last == members.rend() ? codeFrom(tree_.tokens(), owner.child(0)->begin) + 1
                                             : tokenFrom(tree_.tokens(), neighbour.end);
  if (tree_.tokens()[token].kind == TokenKind::Comment) ++token;
  if (tree_.tokens()[token].kind != TokenKind::Newline || !opensLine(neighbour)) return append(owner, lines);
  const std::uint32_t place = tree_.tokens()[token].end;
  add(place, place, indentLines(lines, indentationAt(text_, neighbour.begin), lineEnd_));
}

std::string Writer::separatorAfter(const Node& item) const {
  return opensLine(item) ? fmt::format("{}{}", lineEnd_, indentationAt(text_, item.begin)) : "; ";
}

Change Writer::finish(std::string name) {
  for (const auto& [owner, lines] : appended_) {
    if (owner->kind == NodeKind::File) {
      const bool ended = text_.ends_with('\n') || text_.ends_with('\r');
      const std::string gap = text_.empty() ? "" : ended ? "\n" : "\n\n";
      add(std::uint32_t(text_.size()), std::uint32_t(text_.size()), indentLines(gap + lines, "", lineEnd_));
    } else if (owner->child(0)) {
      edits_.push_back(appendInsideBraces(text_, {file_, owner->begin, owner->child(0)->end}, lines));
    } else {
      const std::string indentation(indentationAt(text_, owner->begin));
      add(owner->end, owner->end,
          fmt::format(" {{{}{}{}}}", lineEnd_, indentLines(lines, indentation + "  ", lineEnd_), indentation));
    }
  }
  std::stable_sort(edits_.begin(), edits_.end(),
                   [](const TextEdit& a, const TextEdit& b) { return a.range.begin < b.range.begin; });
  Change change{{}, std::move(name)};
  for (TextEdit& edit : edits_) {
    if (change.edits.empty() || change.edits.back().range.end < edit.range.begin) {
      change.edits.push_back(std::move(edit));
    } else {
      change.edits.back().range.end = std::max(change.edits.back().range.end, edit.range.end);
      change.edits.back().text += edit.text;
    }
  }
  return change;
}

}  // namespace muster::editing
