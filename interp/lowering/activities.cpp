// An activity is one function, with a label for each node and a jump for each edge.
#include <algorithm>

#include "interp/lowering/code.hpp"
#include "interp/lowering/features.hpp"
#include "interp/lowering/points.hpp"

namespace muster::lowering {
using model::Edge;
using model::Node;
namespace {

struct Vertex {
  std::vector<const Edge*> edges;
  ir::Label label = 0;
  bool found = false, finished = false;
  bool headsCycle = false;
};

using Graph = std::unordered_map<const Node*, Vertex>;

/// The nodes that can be reached, each before those that it leads to, cycles apart.
std::vector<const Node*> forwardOrder(Graph& graph, const Node* start) {
  std::vector<const Node*> order;
  std::vector<std::pair<const Node*, std::size_t>> path{{start, 0}};
  graph[start].found = true;
  while (!path.empty()) {
    auto& [node, followed] = path.back();
    Vertex& vertex = graph[node];
    if (followed == vertex.edges.size()) {
      vertex.finished = true;
      order.push_back(node);
      path.pop_back();
      continue;
    }
    const Node* next = vertex.edges[followed++]->to;
    Vertex& target = graph[next];
    target.headsCycle |= target.found && !target.finished;
    if (!std::exchange(target.found, true)) path.emplace_back(next, 0);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

/// Where following an edge leads: while edges are counted, that is by way of its count.
ir::Label labelAfter(Frame& frame, Graph& graph, const Edge& edge) {
  if (!frame.context.options.counts) return graph[edge.to].label;
  const ir::Label counting = newLabel(), around = newLabel();
  jump(around);
  placeLabel(counting);
  countPoint(frame, runtime::Point::Form::Edge, edge.range);
  jump(graph[edge.to].label);
  placeLabel(around);
  return counting;
}

void lowerDecision(Frame& frame, Graph& graph, const Node& node) {
  const model::Enum* outcomes = node.decision->type->enumeration;
  const std::vector<const Edge*>& edges = graph[&node].edges;
  const auto otherwise =
      std::find_if(edges.begin(), edges.end(), [](const Edge* edge) { return edge->guard == Edge::Guard::Else; });
  std::vector<ir::Label> labels(outcomes ? outcomes->values.size() : 2,
                                otherwise == edges.end() ? 0 : labelAfter(frame, graph, **otherwise));
  for (const Edge* edge : edges)
    if (edge->guard != Edge::Guard::Else)
      labels[outcomes ? edge->enumValue : edge->guard == Edge::Guard::Yes] = labelAfter(frame, graph, *edge);
  const Scalar outcome = lower(frame, *node.decision).scalar();
  if (outcomes) return jumpTable(outcome, std::move(labels));
  jumpIf(outcome, labels[1]);
  jump(labels[0]);
}

void lowerAction(Frame& frame, Graph& graph, const Node& node) {
  const Edge& edge = *graph[&node].edges.front();
  // An agent that removes itself in the last action has come to the end too.
  const bool last = edge.to->role == Node::Role::End;
  if (last) countPoint(frame, runtime::Point::Form::Edge, edge.range);
  frame.isInNode = true;
  lowerBlock(frame, node.action);
  jump(last ? graph[edge.to].label : labelAfter(frame, graph, edge));
}

}  // namespace

void lowerActivity(Frame& frame, const model::Activity& activity) {
  Graph graph;
  for (const Node* node : activity.nodes) graph[node].label = newLabel();
  for (const Edge& edge : activity.edges) graph[edge.from].edges.push_back(&edge);
  ++Builder::current().nesting;
  for (const Node* node : forwardOrder(graph, activity.nodes[0])) {
    if (node->role == Node::Role::End) continue;
    const At at(node->range);
    const Vertex& vertex = graph[node];
    placeLabel(vertex.label);
    if (vertex.headsCycle) countPass(frame);
    if (node->role != Node::Role::Start) reachPoint(frame, runtime::Point::Form::Node, node->range, node);
    countPoint(frame, runtime::Point::Form::Node, node->range, node);
    if (node->role == Node::Role::Decision) {
      lowerDecision(frame, graph, *node);
    } else {
      lowerAction(frame, graph, *node);
    }
  }
  --Builder::current().nesting;
  placeLabel(graph[activity.nodes[1]].label);
}

}  // namespace muster::lowering
