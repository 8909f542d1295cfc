// What may be written at the cursor. The context is read from the tokens and from the braces that are open there,
// because the line being typed seldom parses.
#pragma once

#include <functional>

#include "lang/project/excerpts.hpp"
#include "lsp/features/snapshot.hpp"

namespace muster::features {

struct Completion {
  std::string label;
  Category category = Category::Keyword;
  std::string detail;
  std::string doc;      ///< Plain text.
  std::string snippet;  ///< In the protocol's snippet syntax; empty to insert the label.
};

struct Completions {
  syntax::Span replaces;
  std::vector<Completion> items;  ///< The likeliest first.
  bool truncated = false;         ///< More would match, so ask again as the word grows.
};

/// What completion needs to know about other files.
struct Surroundings {
  /// The names in a folder, given as the model would write it. Those of folders end with `/`.
  std::function<std::vector<std::string>(std::string_view folder)> namesIn;
  std::function<std::vector<std::string>(const model::Table&)> headingsOf;
};

Completions completionsAt(const Cursor& cursor, const Surroundings& surroundings);

/// The top-level names that could be offered at an offset, so that an excerpt gives what the whole model would.
project::Interest interestOfCompletion(std::string_view text, std::uint32_t offset);

}  // namespace muster::features
