// Writes each part of a model onto a page. The site and the ODD description arrange the same parts differently.
#pragma once

#include <map>
#include <set>

#include "lang/diagrams/diagrams.hpp"
#include "lang/manual/manual.hpp"
#include "lang/manual/page.hpp"

namespace muster::manual {

class Describer {
 public:
  /// Draws every diagram.
  explicit Describer(const project::Project& project);

  const project::Project& project() const { return project_; }
  const model::Model& model() const { return project_.model(); }
  std::string title() const;
  /// The world, then each kind and stereotype that the model declares, adds to or applies.
  const std::vector<const model::Kind*>& kinds() const { return kinds_; }
  /// The page of a kind, or the place of a member on it. Empty for anything else.
  std::string addressOf(const model::Symbol* symbol) const;
  Markup linkTo(const Page& page, const model::Kind& kind) const;
  /// From the main file's folder.
  std::string shownPath(const std::string& path) const;
  std::vector<File> pictures() const;

  // Each writes nothing when the model has no such part.
  void diagram(Page& page, std::string_view name, const model::Symbol* symbol = nullptr) const;
  void constants(Page& page, bool parameters) const;
  void enums(Page& page) const;
  void data(Page& page, int level) const;
  void probes(Page& page) const;
  /// The top-level declarations of these kinds, as written, with their documentation.
  void declarations(Page& page, std::initializer_list<syntax::NodeKind> wanted) const;
  void attributes(Page& page, const model::Kind& kind, bool tags, bool inherited = true) const;
  void applications(Page& page, const model::Kind& kind) const;
  /// Its operations and machines, each under a heading, then its `start`, `step` and `stop`.
  void behaviour(Page& page, const model::Kind& kind, int level) const;
  /// Those that the kind has from C++.
  void primitives(Page& page, const model::Kind& kind) const;

 private:
  struct Picture {
    std::string file, svg, refusal;
  };

  std::string fileNameFor(std::string_view name, std::string_view extension);
  std::string sourceAt(SourceRange range) const;
  Markup valueOf(const Page& page, const model::Expr* value) const;
  Markup rangeOf(const Page& page, const model::Bounds& bounds) const;
  Markup typeOf(const Page& page, const model::Type* type) const;

  const project::Project& project_;
  std::vector<const model::Kind*> kinds_;
  std::map<const model::Kind*, std::string> pages_;
  std::set<std::string> fileNames_;
  std::map<std::pair<const model::Symbol*, std::string>, Picture> pictures_;
};

std::vector<File> sitePages(const Describer& describer);
std::string oddDescription(const Describer& describer);

}  // namespace muster::manual
