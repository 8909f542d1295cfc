// Collects the edits of one gesture. It places new lines among the old, and rescues comments from what is erased.
#pragma once

#include "lang/editing/gestures.hpp"

namespace muster::editing {

class Writer {
 public:
  /// Refuses a file with syntax errors, whose tree may not show what is meant.
  explicit Writer(const Document& document);

  /// Changes only the part that differs.
  void replace(std::uint32_t begin, std::uint32_t end, std::string_view text);
  /// With its documentation, and with its line when it is alone there.
  void erase(const syntax::Node& item);

  // `lines` are parted by LF. The `owner` is the file, or a declaration whose first child is its members, if any.
  void append(const syntax::Node& owner, std::string_view lines);
  /// After the last member of the given kind, or else first.
  void insertAmong(const syntax::Node& owner, syntax::NodeKind kind, std::string_view lines);

  /// What goes between this item and a new one that follows it.
  std::string separatorAfter(const syntax::Node& item) const;

  Change finish(std::string name = {});

 private:
  void add(std::uint32_t begin, std::uint32_t end, std::string text);
  bool opensLine(const syntax::Node& item) const;
  std::uint32_t lineStart(std::uint32_t offset) const;

  const syntax::Tree& tree_;
  std::string_view text_, lineEnd_;
  FileId file_;
  std::vector<TextEdit> edits_;
  std::vector<std::pair<const syntax::Node*, std::string>> appended_;
};

/// The declarations between a declaration's braces, or those of the file.
std::span<const syntax::Node* const> membersOf(const syntax::Node& owner);

// Each gives the text without blank space around it, or refuses it: what is typed into a form must stay one piece.
std::string requireName(std::string_view text);
/// `text` must be exactly one part of the grammar when it is written between `before` and `after`.
std::string requirePiece(std::string_view before, std::string_view text, std::string_view after, std::string_view what);
std::string requireTagValue(std::string_view tag, std::string_view value);
/// `tag = value`.
std::string taggedValue(const std::string& tag, std::string_view value);
/// In brackets, if `create` needs them.
std::string requireCount(std::string_view text);
/// One statement or a block. Several statements get braces.
std::string requireCode(std::string_view text);

/// `stem`, or `stem_2`, `stem_3`... whichever is the first that is free.
template <class IsTaken>
std::string freshName(std::string_view stem, const IsTaken& isTaken) {
  std::string name(stem);
  for (int number = 2; isTaken(name); ++number) name = std::string(stem) + "_" + std::to_string(number);
  return name;
}

}  // namespace muster::editing
