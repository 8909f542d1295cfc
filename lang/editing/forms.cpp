// Changing and deleting what the class diagram shows.
#include "lang/editing/forms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/base/text.hpp"
#include "lang/editing/writer.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::editing {
namespace {

using syntax::Node;
using syntax::NodeKind;

constexpr std::string_view kOwnName = "own name";  // No tag can be named so.

bool isKind(const Node& node) {
  return node.kind == NodeKind::Agent || node.kind == NodeKind::Link || node.kind == NodeKind::Stereotype;
}

const Node& nodeAt(const Document& document, DeclarationAt at) {
  for (const Node* node : syntax::nodesAt(document.tree, std::uint32_t(at)))
    if (node->begin == std::uint32_t(at) &&
        (isKind(*node) || node->kind == NodeKind::Attribute || node->kind == NodeKind::Tag ||
         node->kind == NodeKind::Channel || node->kind == NodeKind::Application || node->kind == NodeKind::Probe ||
         node->kind == NodeKind::Create))
      return *node;
  throw Refusal("that is no longer in the text");
}

/// Collects the edits that make one declaration say what its form does.
class Rewriting {
 public:
  Rewriting(const Document& document, const Node& node, const Form& form)
      : tree_(document.tree), node_(node), form_(form), writer_(document) {}

  Change finish() && {
    if (isKind(node_)) {
      kind();
    } else if (node_.kind == NodeKind::Application) {
      application();
    } else if (node_.kind == NodeKind::Probe) {
      replace(*node_.child(0), requirePiece("probe a = ", field("value"), "", "a value to record"));
    } else if (node_.kind == NodeKind::Create) {
      creation();
    } else if (node_.kind != NodeKind::Channel) {
      attribute();
    }
    return writer_.finish();
  }

 private:
  std::string_view field(std::string_view name) const {
    const auto found = std::ranges::find(form_, name, &Form::value_type::first);
    return found == form_.end() ? "" : trimmed(found->second);
  }

  void replace(const Node& node, std::string_view text) { writer_.replace(node.begin, node.end, text); }
  void insert(std::uint32_t offset, std::string_view text) { writer_.replace(offset, offset, text); }

  /// A part that a word or sign brings in, such as `next e`. `after` is where it goes if it is new.
  void optionalPart(const Node* old, std::string_view word, std::string_view text, std::uint32_t after) {
    if (!old) return insert(after, text.empty() ? "" : fmt::format(" {} {}", word, text));
    if (!text.empty()) return replace(*old, text);
    writer_.replace(tree_.tokens()[codeBefore(codeBefore(firstToken(*old)))].end, old->end, "");
  }

  std::size_t firstToken(const Node& node) const { return syntax::codeFrom(tree_.tokens(), node.begin); }

  std::size_t codeBefore(std::size_t token) const {
    while (syntax::isLayout(tree_.tokens()[--token].kind)) continue;
    return token;
  }

  void attribute() {
    const auto piece = [&](std::string_view name, std::string_view before, std::string_view what) {
      return field(name).empty() ? "" : requirePiece(before, field(name), "", what);
    };
    const Node &type = *node_.child(0), *const bounds = node_.child(2);
    replace(type, requirePiece("attribute a: ", field("type"), "", "a type"));
    optionalPart(node_.child(1), "=", piece("initial", "attribute a: T = ", "an initial value"), type.end);
    optionalPart(bounds ? bounds->child(0) : nullptr, "clamp", piece("clamp", "attribute a: T clamp ", "a range"),
                 node_.child(1) ? node_.child(1)->end : type.end);
    if (node_.kind == NodeKind::Attribute)
      optionalPart(node_.child(3), "next", piece("next", "attribute a: T next ", "a next value"), node_.end);
  }

  void creation() {
    const Node* const old = node_.child(0);
    if (field("count") == (old ? tree_.textOf(*old) : "1")) return;
    const std::string count = requireCount(field("count"));
    old ? replace(*old, count) : insert(node_.child(1)->begin, count + " ");
  }

  void kind() {
    const bool abstract = !field("abstract").empty();
    if (abstract && !node_.has(syntax::Flag::Abstract)) insert(node_.begin, "abstract ");
    for (std::size_t token = firstToken(node_); !abstract && tree_.tokens()[token].begin < node_.textBegin(); ++token)
      if (tree_.textOf(tree_.tokens()[token]) == "abstract")
        writer_.replace(tree_.tokens()[token].begin, tree_.tokens()[token + 1].begin, "");
    optionalPart(node_.child(1), "extends", field("parent").empty() ? "" : requireName(field("parent")),
                 node_.textEnd());
  }

  void application() {
    const std::uint32_t head = tree_.tokens()[firstToken(*node_.child(0)) + 1].end;
    const std::uint32_t named = node_.text().empty() ? head : node_.textEnd();
    if (node_.text().empty() != field(kOwnName).empty())
      writer_.replace(head, named, node_.text().empty() ? " " + requireName(field(kOwnName)) : "");

    const auto old = node_.list(1);
    std::string added;
    for (const auto& [tag, value] : form_)
      if (tag != kOwnName && !trimmed(value).empty() && !std::ranges::contains(old, tag, &Node::text))
        added += ", " + taggedValue(tag, value);
    const Node *kept = nullptr, *dropped = nullptr;  // The last so far, and the first since that.
    for (const Node* value : old) {
      if (field(value->text()).empty()) {
        dropped = dropped ? dropped : value;
        continue;
      }
      if (dropped) writer_.replace(std::exchange(dropped, nullptr)->begin, value->begin, "");
      replace(*value->child(0), requireTagValue(value->text(), field(value->text())));
      kept = value;
    }
    if (kept) return writer_.replace(kept->end, old.back()->end, added);
    writer_.replace(named, node_.end, added.empty() ? "" : fmt::format(" {{ {} }}", added.substr(2)));
  }

  const syntax::Tree& tree_;
  const Node& node_;
  const Form& form_;
  Writer writer_;
};

/// A `start` that would be left with nothing goes too, unless others may wait for it by name.
template <class Test>
void eraseCreations(Writer& writer, const syntax::Tree& tree, const Test& goes) {
  const auto isGone = [&](const Node* statement) { return statement->kind == NodeKind::Create && goes(*statement); };
  for (const Node* start : tree.root->children()) {
    const auto statements = start->list(0);
    if (start->kind != NodeKind::Start || std::ranges::none_of(statements, isGone)) continue;
    if (start->text().empty() && std::ranges::all_of(statements, isGone)) {
      writer.erase(*start);
      continue;
    }
    for (const Node* statement : statements)
      if (isGone(statement)) writer.erase(*statement);
  }
}

}  // namespace

std::vector<Declared> declarationsOf(const model::Model& model, const model::Kind& kind) {
  std::vector<Declared> found;
  const auto add = [&](std::string_view sort, std::string label, SourceRange range, SourceRange name) {
    if (range.begin == range.end) return;  // The ends of a link are not written.
    const std::string stem = label;
    for (int number = 2; std::ranges::contains(found, label, &Declared::label); ++number)
      label = fmt::format("{} ({})", stem, number);
    found.push_back({sort, std::move(label), range, name});
  };
  if (!kind.builtIn) add("kind", std::string(kind.name), kind.range, kind.nameRange);
  for (const model::Attribute* attribute : kind.attributes)
    if (!attribute->primitive)
      add(attribute->role == model::Attribute::Role::Channel ? "channel" : "attribute", std::string(attribute->name),
          attribute->range, attribute->nameRange);
  for (const model::Application* application : kind.applications)
    add("stereotype", std::string(trimmed(fmt::format("«{}» {}", application->stereotype->name, application->name))),
        application->range, application->nameRange);
  for (const model::Probe* probe : kind.probes)
    add("probe", fmt::format("probe {}", probe->name), probe->range, probe->nameRange);
  for (const model::Start* start : model.starts)
    for (const model::Statement* statement : start->body)
      if (statement->kind == model::StatementKind::Evaluate && statement->value->op == model::Op::Create &&
          statement->value->kind() == &kind)
        add("creation", "the first agents", statement->value->range, {});
  return found;
}

Form formOf(const Document& document, DeclarationAt at) {
  const Node& node = nodeAt(document, at);
  const auto text = [&](const Node* part) { return part ? std::string(document.tree.textOf(*part)) : ""; };
  const std::string name(node.text());
  if (isKind(node))
    return {
        {"name", name}, {"parent", text(node.child(1))}, {"abstract", node.has(syntax::Flag::Abstract) ? "on" : ""}};
  if (node.kind == NodeKind::Probe) return {{"name", name}, {"value", text(node.child(0))}};
  if (node.kind == NodeKind::Create) return {{"count", node.child(0) ? text(node.child(0)) : "1"}};
  if (node.kind == NodeKind::Channel) return {{"name", name}};
  if (node.kind == NodeKind::Application) {
    Form form{{std::string(kOwnName), name}};
    for (const Node* value : node.list(1)) form.emplace_back(value->text(), text(value->child(0)));
    return form;
  }
  Form form{{"name", name},
            {"type", text(node.child(0))},
            {"initial", text(node.child(1))},
            {"clamp", text(node.child(2) ? node.child(2)->child(0) : nullptr)}};
  if (node.kind == NodeKind::Attribute) form.emplace_back("next", text(node.child(3)));
  return form;
}

Change changeDeclaration(const Document& document, DeclarationAt at, const Form& form) {
  return Rewriting(document, nodeAt(document, at), form).finish();
}

Change deleteDeclaration(const Document& document, DeclarationAt at) {
  Writer writer(document);
  const Node& node = nodeAt(document, at);
  if (node.kind == NodeKind::Create) {
    eraseCreations(writer, document.tree, [&](const Node& creation) { return &creation == &node; });
  } else if (isKind(node)) {
    for (const Node* part : document.tree.root->children())
      if (part->kind == node.kind && part->text() == node.text()) writer.erase(*part);
    eraseCreations(writer, document.tree,
                   [&](const Node& creation) { return creation.child(1)->text() == node.text(); });
  } else {
    writer.erase(node);
  }
  return writer.finish();
}

}  // namespace muster::editing
