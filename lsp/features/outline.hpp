// What the syntax alone says about a file: its declarations, folds, selections, links and lenses.
#pragma once

#include "lsp/features/snapshot.hpp"

namespace muster::features {

struct Declaration {
  std::string name;
  std::string_view keyword;  ///< As a modeller says it: `agent`, `column`.
  Category category = Category::Block;
  syntax::Span span, nameSpan;
  std::vector<Declaration> children;
};

/// Without its children. Empty unless the node is a declaration.
std::optional<Declaration> declarationOf(const syntax::Tree& tree, const syntax::Node& node);

std::vector<Declaration> outlineOf(const syntax::Tree& tree);

/// The innermost declaration around an offset that holds code: an operation, a block, an attribute or a probe.
std::optional<Declaration> callerAt(const syntax::Tree& tree, std::uint32_t offset);

struct Fold {
  syntax::Span span;
  bool comment = false;
};

/// Brackets, from the opening one to the closing one, and runs of comment lines.
std::vector<Fold> foldsOf(const syntax::Tree& tree);

/// Ever larger stretches around an offset.
std::vector<syntax::Span> selectionsAt(const syntax::Tree& tree, std::uint32_t offset);

/// The paths after `use` and `from`, without their quotes.
std::vector<syntax::Use> linksOf(const syntax::Tree& tree);

struct Lens {
  enum class Action : std::uint8_t { Run, Draw, Experiment, Verify };
  Action action = Action::Run;
  std::string_view title;
  syntax::Span span;
  std::string_view scenario, experiment;
};

std::vector<Lens> lensesOf(const syntax::Tree& tree);

}  // namespace muster::features
