#include "lsp/features/wanted.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace muster::features {
namespace {

using model::Type;
using model::TypeKind;
using syntax::Node;
using syntax::NodeKind;
using Nodes = std::span<const Node* const>;

constexpr Type kReal{TypeKind::Real};

/// What the guards of its edges make a node. Empty when they are an enum's values.
std::string_view wordOfNode(const Node& activity, std::string_view name) {
  for (const Node* line : activity.list(0))
    for (std::size_t place = 0; line->kind == NodeKind::Edges && line->child(place + 1); place += 2)
      if (const Node* guard = line->child(place + 1)->child(0); guard && line->child(place)->text() == name)
        return among(guard->text(), "yes", "no") ? "test" : "";
  return "action";
}

/// Whether a new member of that name would hide something, or clash with a subkind's.
bool isTaken(const Snapshot& snapshot, const model::Kind& kind, std::string_view name) {
  const auto holds = [&](const auto& symbols) { return std::ranges::contains(symbols, name, &model::Symbol::name); };
  return holds(semantics::namesIn(snapshot.model(), *snapshot.checked.index, &kind)) ||
         std::ranges::any_of(model::familyOf(&kind), [&](const model::Kind* each) {
           return holds(each->attributes) || holds(each->operations) || holds(each->machines);
         });
}

/// What the last of the nodes must be where the syntax alone shows that, or empty.
std::string_view wordAt(Nodes nodes) {
  const Node& around = *nodes[nodes.size() - 2];
  const auto activity = std::ranges::find(nodes, NodeKind::Activity, &Node::kind);
  switch (around.kind) {
    case NodeKind::Edges:
    case NodeKind::NodeDefinition:
      if (activity == nodes.end()) return {};
      return wordOfNode(**activity, around.kind == NodeKind::Edges ? nodes.back()->text() : around.text());
    case NodeKind::Phases:
    case NodeKind::Parallel:
    case NodeKind::Names: return nodes.back()->kind == NodeKind::Member ? "action" : "";
    case NodeKind::Action:
    case NodeKind::Block:
    case NodeKind::Effect:
    case NodeKind::Entry:
    case NodeKind::Do:
    case NodeKind::Exit: return "action";
    case NodeKind::Binary:
      if (around.text() == "where") return around.child(1) == nodes.back() ? "test" : "";
      return among(around.text(), "+", "-", "*", "/", "^", "<", "<=", ">", ">=") ? "function" : "";
    case NodeKind::Assign:
    case NodeKind::Let:
    case NodeKind::Probe: return "function";
    default: return {};
  }
}

const Type* clueAt(const Snapshot& snapshot, FileId file, const Node& node) {
  const auto& clues = snapshot.checked.index->clues;
  const auto found = std::ranges::find(clues, SourceRange{file, node.begin, node.end}, &semantics::Clue::range);
  return found == clues.end() ? nullptr : found->type;
}

/// The kind that stands before a member's dot, if a model can add to it.
const model::Kind* receiverOf(const Snapshot& snapshot, SourceRange member) {
  const auto& receivers = snapshot.checked.index->receivers;
  const auto found = std::ranges::find(receivers, member, &semantics::Receiver::range);
  const model::Kind* kind = found != receivers.end() && found->type ? found->type->agent : nullptr;
  return kind && (!kind->builtIn || kind == snapshot.model().world || kind == snapshot.model().cell) ? kind : nullptr;
}

/// A parameter is named after its argument where it can be.
std::string nameFor(const Node& argument, std::span<const Wanted::Parameter> earlier) {
  const bool named = among(argument.kind, NodeKind::Name, NodeKind::Member) && syntax::isName(argument.text()) &&
                     !std::isupper(static_cast<unsigned char>(argument.text()[0]));
  std::string name(named ? argument.text() : "value");
  while (std::ranges::contains(earlier, name, &Wanted::Parameter::name)) name += std::to_string(earlier.size() + 1);
  return name;
}

/// Some value of the type, or empty.
std::string exampleOf(const Type& type) {
  switch (type.kind) {
    case TypeKind::Bool: return "false";
    case TypeKind::Enum: return std::string(type.enumeration->values[0]->name);
    case TypeKind::Int:
    case TypeKind::Real: return "0";
    case TypeKind::Text: return "\"\"";
    case TypeKind::Vec: return "vec(0, 0)";
    case TypeKind::Duration: return "1 step";
    case TypeKind::List: return "[]";
    case TypeKind::Dictionary: return "[:]";
    case TypeKind::Optional: return "none";
    default: return {};
  }
}

std::string_view cppNameOf(const Type& type) {
  switch (type.kind) {
    case TypeKind::Bool: return "bool";
    case TypeKind::Int: return "std::int64_t";
    case TypeKind::Real: return "double";
    case TypeKind::Text: return "std::string";
    default: return {};
  }
}

/// A value without brackets is kept, not worked out. One that the world only reads is likelier a param.
std::vector<Wanted> asValues(Wanted attribute, bool mayBeParam, const model::Kind& world) {
  attribute.word = "attribute";
  const TypeKind kind = attribute.result->kind;
  if (!mayBeParam || among(kind, TypeKind::List, TypeKind::Dictionary, TypeKind::Optional)) return {attribute};
  const Wanted param{.word = "param", .name = attribute.name, .result = attribute.result, .owner = &world};
  return attribute.owner == &world ? std::vector{param, attribute} : std::vector{attribute, param};
}

}  // namespace

std::vector<Wanted> wantedAt(const Snapshot& snapshot, SourceRange unknown) {
  std::vector<const Node*> nodes = syntax::nodesAt(Cursor{snapshot, unknown.file}.tree(), unknown.end);
  const model::Kind* receiver = receiverOf(snapshot, unknown);
  if (nodes.size() < 3 || nodes.back()->kind != (receiver ? NodeKind::Member : NodeKind::Name)) return {};
  if (among(nodes[1]->kind, NodeKind::Const, NodeKind::Param, NodeKind::Set, NodeKind::Scenario, NodeKind::Grid,
            NodeKind::Plane, NodeKind::Experiment))
    return {};
  const model::Kind* owner =
      receiver ? receiver : semantics::kindAt(snapshot.model(), *snapshot.checked.index, unknown.file, unknown.begin);
  Wanted wanted{.name = nodes.back()->text(), .owner = owner, .followsDot = receiver != nullptr};
  if (isTaken(snapshot, *owner, wanted.name)) return {};
  const Node &member = *nodes.back(), &around = *nodes[nodes.size() - 2];
  const bool called = around.kind == NodeKind::Call && around.child(0) == nodes.back();
  if (called) nodes.pop_back();
  for (const Node* argument : called ? around.children().subspan(1) : Nodes()) {
    const Type* type = clueAt(snapshot, unknown.file, *argument);
    if (!type) return {};
    wanted.parameters.push_back({nameFor(*argument, wanted.parameters), type});
  }
  const Type* type = clueAt(snapshot, unknown.file, *nodes.back());
  // After `?.` the place wants an optional of what the operation gives.
  if (type && type->kind == TypeKind::Optional && member.has(syntax::Flag::Optional)) type = type->element;
  wanted.word = !type ? wordAt(nodes) : type->kind == TypeKind::Bool ? "test" : "function";
  if (wanted.word == "function") wanted.result = type ? type : &kReal;
  const bool assigned = around.kind == NodeKind::Assign && around.child(0) == &member;
  if (assigned && wanted.word == "test") wanted.result = type;
  if (wanted.word.empty() || (assigned && !type) || (wanted.result && exampleOf(*wanted.result).empty())) return {};
  if (called || !wanted.result) return {wanted};
  return asValues(wanted, !assigned && !receiver, *snapshot.model().world);
}

std::string declarationOf(const Wanted& wanted) {
  std::vector<std::string> parameters;
  for (const auto& [name, type] : wanted.parameters) parameters.push_back(name + ": " + semantics::nameOf(type));
  const std::string head = fmt::format("{} {}{}", wanted.word, wanted.name,
                                       parameters.empty() ? "" : fmt::format("({})", fmt::join(parameters, ", ")));
  if (wanted.result)
    return fmt::format("{}: {} = {}", head, semantics::nameOf(wanted.result), exampleOf(*wanted.result));
  return head + (wanted.word == "test" ? " = false" : " { }");
}

std::optional<std::string> primitiveFor(const Wanted& wanted) {
  std::vector<std::string> parameters;
  for (const auto& [name, type] : wanted.parameters) {
    if (cppNameOf(*type).empty()) return std::nullopt;
    parameters.push_back(fmt::format("{} {}", cppNameOf(*type), name));
  }
  const std::string head = fmt::format("{}({})", wanted.name, fmt::join(parameters, ", "));
  if (wanted.word == "action") return fmt::format("MUSTER_ACTION void {} {{}}", head);
  if (wanted.word == "test") return fmt::format("MUSTER_TEST bool {} const {{ return false; }}", head);
  if (cppNameOf(*wanted.result).empty()) return std::nullopt;
  if (wanted.word == "attribute")
    return fmt::format("MUSTER_ATTRIBUTE {} {}{{}};", cppNameOf(*wanted.result), wanted.name);
  return fmt::format("MUSTER_FUNCTION {} {} const {{ return {{}}; }}", cppNameOf(*wanted.result), head);
}

}  // namespace muster::features
