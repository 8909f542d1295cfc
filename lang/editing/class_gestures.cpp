// The forms of the class diagram.
#include <fmt/core.h>

#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"
#include "lang/editing/writer.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::editing {
namespace {

using model::Kind;
using syntax::NodeKind;

const Kind& requireKind(const model::Model& model, std::string_view name) {
  if (const Kind* kind = name.empty() ? model.world : findKind(model, name)) return *kind;
  throw Refusal(fmt::format("the model has no `{}`", name));
}

template <class Member>
bool names(const std::vector<const Member*>& members, std::string_view name) {
  return std::any_of(members.begin(), members.end(), [&](const Member* member) { return member->name == name; });
}

/// An inherited operation or machine may be overridden, so only the kind's own are in the way.
std::string requireFreeName(const model::Model& model, const Kind& kind, std::string_view text) {
  std::string name = requireName(text);
  const bool global =
      &kind == model.world && (names(model.kinds, name) || names(model.enums, name) || names(model.constants, name) ||
                               names(model.tables, name) || names(model.rasters, name));
  if (global || findMember(&kind, &Kind::attributes, name) || names(kind.operations, name) ||
      names(kind.machines, name))
    throw Refusal(fmt::format("there is already something named `{}`", name));
  return name;
}

/// The file itself for the world, and null when the kind is not declared or extended in this file.
const syntax::Node* declarationOf(const Document& document, const Kind& kind) {
  if (&kind == document.model.world) return document.tree.root;
  for (const syntax::Node* item : document.tree.root->children()) {
    const bool declaresKind =
        item->kind == NodeKind::Agent || item->kind == NodeKind::Stereotype || item->kind == NodeKind::Link;
    if (&kind == document.model.cell ? item->kind == NodeKind::Cell : declaresKind && item->text() == kind.name)
      return item;
  }
  return nullptr;
}

/// Attributes go with their like, because their order is that of their initial values. The rest goes last.
Change addMember(const Document& document, const Kind& kind, const std::string& lines, std::string name,
                 bool attribute = false) {
  Writer writer(document);
  if (const syntax::Node* owner = declarationOf(document, kind)) {
    const bool apart = owner->kind != NodeKind::File && !membersOf(*owner).empty() && lines.contains('\n');
    attribute ? writer.insertAmong(*owner, NodeKind::Attribute, lines)
              : writer.append(*owner, (apart ? "\n" : "") + lines);
  } else {
    if (kind.builtIn && &kind != document.model.cell)
      throw Refusal(fmt::format("`{}` is built in, so nothing can be added to it", kind.name));
    const std::string_view word = kind.role == Kind::Role::Stereotype ? "stereotype"
                                  : kind.role == Kind::Role::Link     ? "link"
                                                                      : "agent";
    const std::string head = &kind == document.model.cell ? "cell" : fmt::format("extend {} {}", word, kind.name);
    writer.append(*document.tree.root, fmt::format("{} {{\n{}}}", head, indentLines(lines, "  ", "\n")));
  }
  return writer.finish(std::move(name));
}

Change addBehaviour(const Document& document, std::string_view kindName, std::string_view word, std::string_view text,
                    std::string_view body) {
  const Kind& kind = requireKind(document.model, kindName);
  const std::string name = requireFreeName(document.model, kind, text);
  return addMember(document, kind, fmt::format("{} {} {{\n{}}}", word, name, indentLines(body, "  ", "\n")),
                   diagramName(kind, name));
}

}  // namespace

Change addActivity(const Document& document, std::string_view kind, std::string_view name) {
  return addBehaviour(document, kind, "activity", name, "start -> end");
}

Change addMachine(const Document& document, std::string_view kind, std::string_view name) {
  const std::string_view first = trimmed(name) == "idle" ? "waiting" : "idle";
  return addBehaviour(document, kind, "states", name, fmt::format("state {0}\nstart -> {0}", first));
}

Change addStep(const Document& document, std::string_view kind, std::string_view activity) {
  const Kind& owner = requireKind(document.model, kind);
  for (const model::Block block : owner.steps)
    for (const model::Statement* statement : block)
      if (statement->value && statement->value->op == model::Op::Call && statement->value->symbol()->name == activity)
        throw Refusal(fmt::format("`{}` is done in each turn already", activity));
  return addMember(document, owner, fmt::format("step {{ {} }}", requireName(activity)), {});
}

Change addKind(const Document& document, std::string_view name, std::string_view parent, bool abstract) {
  const std::string made = requireFreeName(document.model, *document.model.world, name);
  if (!parent.empty() && requireKind(document.model, parent).role != Kind::Role::Agent)
    throw Refusal(fmt::format("`{}` is not a kind of agent, so an agent cannot extend it", parent));
  Writer writer(document);
  writer.append(*document.tree.root, fmt::format("{}agent {}{}{} {{\n}}", abstract ? "abstract " : "", made,
                                                 parent.empty() ? "" : " extends ", parent));
  return writer.finish(made);
}

Change addAttribute(const Document& document, std::string_view kindName, const NewAttribute& attribute) {
  const Kind& kind = requireKind(document.model, kindName);
  const std::string name = requireFreeName(document.model, kind, attribute.name);
  std::string line = fmt::format("attribute {}: ", name);
  line += requirePiece(line, attribute.type, "", "a type");
  const auto add = [&](std::string_view word, std::string_view text, std::string_view what) {
    if (trimmed(text).empty()) return;
    line += word;
    line += requirePiece(line, text, "", what);
  };
  add(" = ", attribute.initial, "an initial value");
  add(" clamp ", attribute.clamp, "a range");
  add(" next ", attribute.next, "a next value");
  return addMember(document, kind, line, std::string(kindName), true);
}

Change applyStereotype(const Document& document, std::string_view kindName, const NewApplication& application) {
  if (!names(stereotypesFor(document, kindName), application.stereotype))
    throw Refusal(fmt::format("there is no stereotype `{}` that fits `{}`", application.stereotype,
                              kindName.empty() ? "world" : kindName));
  std::string line = fmt::format("<<{}>>", application.stereotype), values;
  if (!trimmed(application.name).empty()) line += " " + requireName(application.name);
  for (const auto& [tag, value] : application.tags)
    if (!trimmed(value).empty()) values += (values.empty() ? "" : ", ") + taggedValue(tag, value);
  if (!values.empty()) line += fmt::format(" {{ {} }}", values);
  return addMember(document, requireKind(document.model, kindName), line, std::string(kindName));
}

Change addGrid(const Document& document, std::string_view width, std::string_view height, bool wrap) {
  if (document.model.space) throw Refusal("the model already has a space");
  const std::string line =
      fmt::format("grid {{ width = {}, height = {}{} }}", requirePiece("const a = ", width, "", "a width"),
                  requirePiece("const a = ", height, "", "a height"), wrap ? ", wrap = true" : "");
  return addMember(document, *document.model.world, line, "");
}

Change addPopulation(const Document& document, std::string_view kindName, std::string_view count) {
  const Kind& kind = requireKind(document.model, kindName);
  if (kind.role != Kind::Role::Agent || kind.abstract)
    throw Refusal(fmt::format("no agent can be created as a `{}`", kind.name));
  const std::string number = requireCount(count);
  return addMember(document, *document.model.world, fmt::format("start {{ create {} {} }}", number, kind.name),
                   std::string(kindName));
}

Change addProbe(const Document& document, std::string_view text, std::string_view value) {
  const std::string name = requireName(text), head = fmt::format("probe {} = ", name);
  if (names(document.model.world->probes, name)) throw Refusal(fmt::format("there is already a probe `{}`", name));
  return addMember(document, *document.model.world, head + requirePiece(head, value, "", "a value to record"), "");
}

std::vector<const Kind*> stereotypesFor(const Document& document, std::string_view kindName) {
  const Kind& kind = requireKind(document.model, kindName);
  std::vector<const Kind*> fitting;
  for (const Kind* stereotype : document.model.kinds) {
    if (!isStereotype(stereotype) || stereotype->abstract || !isA(&kind, stereotype->carrier)) continue;
    const Kind* namesake = stereotype->builtIn ? findKind(document.model, stereotype->name) : stereotype;
    if (namesake == stereotype || !isStereotype(namesake)) fitting.push_back(stereotype);
  }
  return fitting;
}

}  // namespace muster::editing
