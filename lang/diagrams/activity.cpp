// An activity as a UML activity diagram.
#include <fmt/core.h>

#include <unordered_set>

#include "lang/diagrams/canvas.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::diagrams {
namespace {

using model::Edge;
using model::Node;

/// In the order in which the edges name them, so that adding a `node` line moves nothing.
std::vector<const Node*> inDrawingOrder(const model::Activity& activity) {
  std::vector<const Node*> nodes;
  std::unordered_set<const Node*> seen;
  const auto add = [&](const Node* node) {
    if (seen.insert(node).second) nodes.push_back(node);
  };
  add(activity.nodes[0]);
  seen.insert(activity.nodes[1]);
  for (const Edge& edge : activity.edges) {
    add(edge.from);
    add(edge.to);
  }
  for (const Node* node : activity.nodes) add(node);
  nodes.push_back(activity.nodes[1]);
  return nodes;
}

std::string_view roleOf(const Node& node) {
  constexpr std::string_view kRoles[] = {"start", "end", "action", "decision", "faulty"};
  return kRoles[std::size_t(node.role)];
}

bool callsActivity(const Node& node) { return asOperation(node.member) && asOperation(node.member)->activity; }

std::string attributesOf(const Node& node) {
  if (node.role == Node::Role::Start) return std::string(kStartShape);
  if (node.role == Node::Role::End) return std::string(kEndShape);
  const bool decides = node.role == Node::Role::Decision;
  std::string label = plain(node.name);
  if (callsActivity(node)) label += " ⋔";  // UML's rake.
  if (!node.definition.empty() && node.definition != node.name)
    label += "<br/>" + aside(wrapped(node.definition, decides ? 22 : 32));
  if (decides)
    return fmt::format(R"(shape=diamond, margin="0.02,0.02", height=0.55, fillcolor="{}", label=<{}>)", colour::kYellow,
                       label);
  const bool faulty = node.role == Node::Role::Faulty;
  return fmt::format(
      R"(shape=box, style="rounded,filled{}", margin="0.18,0.08", height=0.42, fillcolor="{}", label=<{}>)",
      faulty ? ",dashed" : "", faulty ? colour::kGrey : colour::kBlue, label);
}

std::string attributesOf(const Edge& edge, std::string_view guard) {
  // A heavier edge is kept straighter, so a run of actions forms a column.
  if (edge.guard == Edge::Guard::None) return fmt::format("weight={}", edge.to->role == Node::Role::End ? 1 : 4);
  const std::string label = fmt::format("label=< {} >", plain(fmt::format("[{}]", guard)));
  if (edge.guard != Edge::Guard::Yes && edge.guard != Edge::Guard::No) return label;
  return fmt::format("{0}, color={1}, fontcolor={1}, penwidth=1.4", label,
                     edge.guard == Edge::Guard::Yes ? colour::kYes : colour::kNo);
}

}  // namespace

void drawActivity(Canvas& canvas, const model::Model& model, const model::Operation& operation) {
  const model::Activity& activity = *operation.activity;
  for (const Node* node : inDrawingOrder(activity)) {
    canvas.node(node->name,
                {.id = fmt::format("node-{}", node->name),
                 .role = roleOf(*node),
                 .name = std::string(node->name),
                 .range = node->range,
                 .symbol = node->member},
                attributesOf(*node), {node->role == Node::Role::Start ? operation.nameRange : node->nameRange});
  }
  for (const Edge& edge : activity.edges) {
    const std::string from(edge.from->name), to(edge.to->name);
    canvas.edge(from, to,
                {.id = fmt::format("edge-{}-{}", from, to),
                 .role = "edge",
                 .from = from,
                 .to = to,
                 .guard = std::string(guardTextOf(model, edge)),
                 .range = edge.range},
                attributesOf(edge, guardTextOf(model, edge)));
  }
  canvas.line(R"({ rank=source; "start" })");
  canvas.line(R"({ rank=sink; "end" })");
}

}  // namespace muster::diagrams
