// The coherence of an activity diagram.
#include <fmt/core.h>

#include <algorithm>

#include "lang/analysis/checks.hpp"
#include "lang/analysis/graph.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::analysis {
namespace {

using model::Edge;
using model::Node;
using Guard = Edge::Guard;

constexpr int kStart = 0, kEnd = 1;
constexpr std::size_t kMostMisspellings = 20;

/// An edge that should leave a node but does not.
struct Gap {
  int node = 0;
  std::vector<std::string_view> outcomes;  ///< Empty for an action or the start.
};

class ActivityCheck {
 public:
  ActivityCheck(Findings& findings, const model::Operation& operation)
      : findings_(findings),
        operation_(operation),
        nodes_(operation.activity->nodes),
        graph_(nodes_.size()),
        doubtful_(nodes_.size()),
        exits_(nodes_.size()),
        reached_(nodes_.size()) {}

  void run() {
    connect();
    doubtMisspelt();
    exits_[kEnd] = true;
    auto first = leaving_.begin();
    for (int node = 0; node < size(); ++node) {
      const auto last = std::find_if(first, leaving_.end(), [&](const Leaving& edge) { return edge.node != node; });
      checkNode(node, {first, last});
      first = last;
    }
    graph_.markFrom(kStart, reached_);
    graph_.markFrom(kEnd, reached_);
    for (int node = 0; node < size(); ++node)
      if (doubtful_[node]) graph_.markFrom(node, reached_);
    reportGapsAndOrphans();
    for (const std::vector<int>& cycle : graph_.traps(reached_, exits_)) reportLoop(cycle);
  }

 private:
  struct Leaving {
    int node;
    const Edge* edge;
  };
  using Edges = std::span<const Leaving>;

  int size() const { return int(nodes_.size()); }

  void connect() {
    const Places<Node> places(nodes_);
    leaving_.reserve(operation_.activity->edges.size());
    for (const Edge& edge : operation_.activity->edges) {
      const int from = places.at(edge.from), to = places.at(edge.to);
      if (to == kStart) {
        findings_.report(Code::InvalidEdge, edge.range,
                         "no edge may enter `start`; to go round again, point to the node that follows it");
        exits_[from] = true;
      } else {
        if (from == kEnd) findings_.report(Code::InvalidEdge, edge.range, "no edge may leave `end`");
        graph_.connect(from, to);
      }
      leaving_.push_back({from, &edge});
    }
    std::sort(leaving_.begin(), leaving_.end(),
              [](const Leaving& a, const Leaving& b) { return a.node != b.node ? a.node < b.node : a.edge < b.edge; });
  }

  /// A node that names nothing may be a misspelling of another, which then only seems to lack an edge.
  void doubtMisspelt() {
    std::vector<int> faulty;
    for (int node = 0; node < size(); ++node)
      if (nodes_[node]->role == Node::Role::Faulty) faulty.push_back(node);
    if (faulty.size() > kMostMisspellings) std::fill(doubtful_.begin(), doubtful_.end(), true);
    if (faulty.empty() || faulty.size() > kMostMisspellings) return;
    std::vector<std::string_view> names;
    for (const Node* node : nodes_) names.push_back(node->name);
    for (const int node : faulty) {
      doubtful_[node] = true;
      const auto meant = std::find(names.begin(), names.end(), nearestName(names[node], names));
      if (meant != names.end()) doubtful_[meant - names.begin()] = true;
    }
  }

  void checkNode(int node, Edges edges) {
    if (doubtful_[node]) exits_[node] = true;
    const Node::Role role = nodes_[node]->role;
    const bool unused = node > kEnd && edges.empty() && !graph_.hasPredecessor(node);
    if (role == Node::Role::Faulty || role == Node::Role::End || unused) return;
    if (role == Node::Role::Decision) return checkDecision(node, edges);
    if (edges.empty()) return noteGap({node});

    const auto guarded =
        std::find_if(edges.begin(), edges.end(), [](const Leaving& one) { return one.edge->guard != Guard::None; });
    if (guarded != edges.end()) {
      Diagnostic& fault =
          findings_.report(Code::InvalidGuard, guarded->edge->guardRange,
                           fmt::format("`{}` is {}, not a decision, so the edge that leaves it takes no guard",
                                       nodes_[node]->name, node == kStart ? "the start" : "an action"));
      if (edges.size() == 1) offerGuard(fault, *guarded->edge, "");
    } else if (edges.size() > 1) {
      findings_
          .report(Code::ForkedAction, edges[1].edge->range,
                  fmt::format("only one edge may leave `{}`, and it already leads to `{}`; to choose, use a decision",
                              nodes_[node]->name, edges[0].edge->to->name))
          .notes.push_back({edges[0].edge->range, "the first edge is here"});
    }
  }

  /// The outcomes of a decision are its enum's values, or yes and no. `else` comes after them.
  static int outcomeOf(const Edge& edge, const model::Enum* enumeration) {
    if (!enumeration) return edge.guard == Guard::Yes ? 0 : edge.guard == Guard::No ? 1 : -1;
    return edge.guard == Guard::Else ? int(enumeration->values.size()) : edge.enumValue;
  }

  void checkDecision(int node, Edges edges) {
    const model::Expr* decision = nodes_[node]->decision;
    const model::Enum* enumeration = decision && decision->type ? decision->type->enumeration : nullptr;
    const std::size_t outcomes = enumeration ? enumeration->values.size() : 2;
    std::vector<const Edge*> taken(outcomes + 1), wrong;
    for (const Leaving& one : edges) {
      const int outcome = outcomeOf(*one.edge, enumeration);
      if (outcome < 0 || taken[outcome]) {
        wrong.push_back(one.edge);
      } else {
        taken[outcome] = one.edge;
      }
    }
    std::vector<std::string_view> missing;
    for (std::size_t i = 0; i < outcomes && !taken.back(); ++i)
      if (!taken[i]) missing.push_back(enumeration ? enumeration->values[i]->name : i == 0 ? "yes" : "no");

    for (const Edge* edge : wrong) {
      const int outcome = outcomeOf(*edge, enumeration);
      Diagnostic& fault = outcome < 0 ? reportUnfitGuard(*edge, enumeration) : reportDuplicate(*edge, *taken[outcome]);
      if (const std::string_view meant = nearestName(guardTextOf(findings_.model, *edge), missing); !meant.empty()) {
        offerGuard(fault, *edge, meant);
      } else {
        for (std::size_t i = 0; i < missing.size() && i < 3; ++i) offerGuard(fault, *edge, missing[i]);
      }
    }
    // Each wrong edge was probably meant for one of the missing outcomes.
    if (missing.size() > wrong.size()) noteGap({node, std::move(missing)});
  }

  Diagnostic& reportUnfitGuard(const Edge& edge, const model::Enum* enumeration) {
    const std::string fitting =
        enumeration ? fmt::format("a value of `{}`, or `else`", enumeration->name) : "`yes` or `no`";
    if (edge.guard == Guard::None)
      return findings_.report(
          Code::InvalidGuard, edge.range,
          fmt::format("`{}` is a decision, so an edge that leaves it needs a guard: {}", edge.from->name, fitting));
    return findings_.report(Code::InvalidGuard, edge.guardRange,
                            fmt::format("`{}` is not an outcome of the decision `{}`; write {}",
                                        guardTextOf(findings_.model, edge), edge.from->name, fitting));
  }

  Diagnostic& reportDuplicate(const Edge& edge, const Edge& first) {
    Diagnostic& fault =
        findings_.report(Code::DuplicateBranch, edge.guardRange,
                         fmt::format("the decision `{}` already has an edge for `{}`, which leads to `{}`",
                                     edge.from->name, guardTextOf(findings_.model, edge), first.to->name));
    fault.notes.push_back({first.range, "that edge is here"});
    return fault;
  }

  /// An edge is two names with an arrow between them, so the arrow runs from the first `-` to the last `>`.
  void offerGuard(Diagnostic& fault, const Edge& edge, std::string_view guard) const {
    const std::string_view text = findings_.textOf(edge.range.file).substr(0, edge.range.end);
    const std::size_t begin = text.find('-', edge.range.begin), end = text.rfind('>') + 1;
    if (begin >= end) return;
    const SourceRange arrow{edge.range.file, std::uint32_t(begin), std::uint32_t(end)};
    if (guard.empty()) return fault.fixes.push_back({"Remove the guard", {{arrow, "->"}}});
    fault.fixes.push_back({fmt::format("Make it the `{}` edge", guard), {{arrow, fmt::format("-[{}]->", guard)}}});
  }

  void noteGap(Gap gap) {
    exits_[gap.node] = true;
    if (!doubtful_[gap.node]) gaps_.push_back(std::move(gap));
  }

  /// A gap and a part that nothing leads to are most likely one forgotten edge, so they give one message.
  void reportGapsAndOrphans() {
    const std::vector<int> orphans = graph_.orphans(reached_);
    std::size_t explained = 0;
    for (const Gap& gap : gaps_) {
      const bool paired = reached_[gap.node] && explained < orphans.size();
      reportGap(gap, paired ? nodes_[orphans[explained++]]->name : "end");
    }
    if (!graph_.hasSuccessor(kStart)) return;
    for (const int orphan : std::span(orphans).subspan(explained))
      findings_.report(Code::UnreachableNode, nodes_[orphan]->nameRange,
                       fmt::format("no path from `start` reaches `{}`, so it never runs", nodes_[orphan]->name));
  }

  void reportGap(const Gap& gap, std::string_view likelyTarget) {
    const Node& node = *nodes_[gap.node];
    Diagnostic& fault =
        gap.node == kStart
            ? findings_.report(Code::MissingStart, operation_.nameRange,
                               fmt::format("the activity `{}` has no edge from `start`", operation_.name))
        : gap.outcomes.empty()
            ? findings_.report(Code::DeadEnd, node.nameRange,
                               fmt::format("no edge leaves `{}`; lead it to the next node, or to `end`", node.name))
            : findings_.report(
                  Code::MissingBranch, node.nameRange,
                  fmt::format("the decision `{}` has no edge for {}", node.name, listOfNames(gap.outcomes)));
    const auto offer = [&](std::string_view guard, std::string_view target) {
      const std::string arrow = guard.empty() ? "->" : fmt::format("-[{}]->", guard);
      findings_.offerLine(fault, operation_.range, fmt::format("{} {} {}", node.name, arrow, target));
    };
    const std::string_view guard = gap.outcomes.empty() ? "" : gap.outcomes.front();
    offer(guard, likelyTarget);
    if (likelyTarget != "end" && gap.node != kStart) offer(guard, "end");
    if (gap.outcomes.size() > 1 && node.decision->type->enumeration) offer("else", "end");
  }

  void reportLoop(const std::vector<int>& cycle) {
    std::vector<std::string_view> names;
    for (const int node : cycle) names.push_back(nodes_[node]->name);
    findings_.report(
        Code::EndlessLoop, nodes_[cycle.front()]->nameRange,
        fmt::format("the loop through {} has no path to `end`, so it would never finish", listOfNames(names)));
  }

  Findings& findings_;
  const model::Operation& operation_;
  std::span<const Node* const> nodes_;
  Graph graph_;
  std::vector<Leaving> leaving_;  // By node, then as written.
  Marks doubtful_;
  Marks exits_;  // The end, and nodes whose own fault hides where they lead.
  Marks reached_;
  std::vector<Gap> gaps_;
};

}  // namespace

void checkActivity(Findings& findings, const model::Operation& operation) {
  if (!operation.abstract) ActivityCheck(findings, operation).run();
}

}  // namespace muster::analysis
