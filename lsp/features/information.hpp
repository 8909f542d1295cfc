// What the editor says about the text without changing it: hovers, signatures, colours and hints.
#pragma once

#include "lsp/features/snapshot.hpp"

namespace muster::features {

/// Plain text as Markdown that shows the same text. Only `code` keeps a meaning, so nothing links or loads.
std::string markdownOf(std::string_view text);

/// An override without a comment of its own has that of the operation it overrides.
std::string_view documentationOf(const model::Symbol& symbol);

/// What follows the `in` or `clamp` of a param or attribute, or nothing.
std::string rangeTextOf(const Snapshot& snapshot, const model::Symbol& symbol);

/// Where a symbol comes from, seen from a kind: "Inherited from `Animal`". Empty when there is nothing to say.
std::string originOf(const Snapshot& snapshot, const model::Symbol& symbol, const model::Kind* viewer);

struct Hover {
  SourceRange range;
  std::string markdown;
};

std::optional<Hover> hoverAt(const Cursor& cursor);

struct Signatures {
  struct Form {
    std::string label;
    std::vector<std::string> parameters;  ///< Each is a part of the label.
  };
  std::string_view doc;
  std::vector<Form> forms;
  std::size_t active = 0;  ///< The argument being written.
};

/// Of the innermost call whose brackets are open at the cursor.
std::optional<Signatures> signaturesAt(const Cursor& cursor);

struct Colouring {
  SourceRange range;
  Category category = Category::Variable;
  bool declares = false, writes = false, builtIn = false;
};

/// In order, and none overlaps another.
std::vector<Colouring> colouringsIn(const Snapshot& snapshot, SourceRange range);

struct Hint {
  std::uint32_t offset = 0;
  std::string label;
  bool type = false;  ///< Otherwise a parameter's name.
};

/// The types of locals that state none, and the parameters that bare numbers and truth values are given to.
std::vector<Hint> hintsIn(const Snapshot& snapshot, SourceRange range);

}  // namespace muster::features
