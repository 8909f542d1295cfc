// An activity or machine as a list of edges that a gesture may change freely.
// `finish` then rewrites only the lines whose edges changed, keeping chains such as `a -> b -> c` where it can.
#pragma once

#include <map>
#include <set>

#include "lang/editing/writer.hpp"

namespace muster::editing {

struct Link {
  std::string from, to;
  std::string arrow = " -> ";  ///< As written, with the blank space around it.
  std::string effect;          ///< Likewise, from the end of `to`.
  std::string guard;
  const syntax::Node* line = nullptr;  ///< The chain that it is written in; null for a new one.
  std::uint32_t at = 0;

  void setGuard(std::string_view text);
  bool operator==(const Link&) const = default;
};

class Sketch {
 public:
  Sketch(const Document& document, DiagramAt diagram);

  bool isMachine() const { return declaration_->kind == syntax::NodeKind::States; }
  const syntax::Node& declaration() const { return *declaration_; }
  Writer& writer() { return writer_; }

  std::vector<Link> links;
  std::vector<Link>::iterator linkAt(EdgeAt edge);

  /// The `node` or `state` line of that name, or null.
  const syntax::Node* declared(std::string_view name) const;
  /// True of `start`, `end`, what is declared, and what an edge names.
  bool has(std::string_view name) const;
  /// Refuses a name that the diagram does not have.
  void require(std::string_view name) const;
  /// Leaves an activity's node, or a state with all that it holds, out of the text, with every edge that touches it.
  void drop(std::string_view name);

  Change finish(std::string name = {});

 private:
  void read(const syntax::Node& scope);
  std::string qualified(std::string_view name, const syntax::Node& scope) const;
  /// The braces in which a link must be written for its `start`, `end` or `any` to mean the right one, or null.
  const syntax::Node* requiredScope(const Link& link) const;
  bool isDropped(const syntax::Node* item) const;
  void rewrite(const syntax::Node& line, const std::vector<Link>& kept);
  void keepLooseNodes();

  const syntax::Tree& tree_;
  Writer writer_;
  const syntax::Node* declaration_ = nullptr;
  std::vector<Link> original_;
  std::map<std::string, const syntax::Node*, std::less<>> declared_;
  std::map<const syntax::Node*, const syntax::Node*> scopes_;  // Of each line and state.
  std::set<std::string, std::less<>> dropped_;
};

/// `start` for `outside.start`.
std::string_view lastWordOf(std::string_view name);

}  // namespace muster::editing
