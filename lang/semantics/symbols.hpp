// Small questions about the symbols and code of a checked model. Each that takes a Symbol takes null too.
#pragma once

#include <algorithm>

#include "lang/semantics/model.hpp"

namespace muster::model {

/// The symbol as that struct, or null.
template <class T>
const T* as(const Symbol* symbol, SymbolKind kind) {
  return symbol && symbol->symbolKind == kind ? static_cast<const T*>(symbol) : nullptr;
}
inline const Kind* asKind(const Symbol* symbol) { return as<Kind>(symbol, SymbolKind::Kind); }
inline const Attribute* asAttribute(const Symbol* symbol) { return as<Attribute>(symbol, SymbolKind::Attribute); }
inline const Operation* asOperation(const Symbol* symbol) { return as<Operation>(symbol, SymbolKind::Operation); }
inline const Builtin* asBuiltin(const Symbol* symbol) { return as<Builtin>(symbol, SymbolKind::Builtin); }

inline bool isStereotype(const Symbol* symbol) {
  return asKind(symbol) && asKind(symbol)->role == Kind::Role::Stereotype;
}
inline bool isChannel(const Symbol* symbol) {
  return asAttribute(symbol) && asAttribute(symbol)->role == Attribute::Role::Channel;
}
inline bool isTag(const Attribute* attribute) { return attribute->role >= Attribute::Role::Tag; }
inline bool acts(const Operation* operation) {
  return operation->role == Operation::Role::Action || operation->role == Operation::Role::Activity;
}

/// The kind that declares an attribute, operation or state machine; null for anything else.
inline const Kind* ownerOf(const Symbol* symbol) {
  if (const Attribute* attribute = asAttribute(symbol)) return attribute->owner;
  if (const Operation* operation = asOperation(symbol)) return operation->owner;
  const auto* machine = as<Machine>(symbol, SymbolKind::Machine);
  return machine ? machine->owner : nullptr;
}

/// The kind or stereotype of that name, or null. The model's own hide the library's, which come first.
inline const Kind* findKind(const Model& model, std::string_view name) {
  for (auto kind = model.kinds.rbegin(); kind != model.kinds.rend(); ++kind)
    if ((*kind)->name == name) return *kind;
  return nullptr;
}

/// The kind, then its subkinds at every depth, each after its parent.
inline std::vector<const Kind*> familyOf(const Kind* kind) {
  std::vector<const Kind*> family{kind};
  for (std::size_t next = 0; next < family.size(); ++next)
    family.insert(family.end(), family[next]->children.begin(), family[next]->children.end());
  return family;
}

/// `Sheep.live`, or `live` for the world's, unless every model has a diagram of that name already.
inline std::string diagramName(const Kind& owner, std::string_view behaviour) {
  const bool bare = owner.role == Kind::Role::World && behaviour != "classes" && behaviour != "schedule";
  return (bare ? "" : std::string(owner.name) + ".").append(behaviour);
}

/// Whether its agents each keep a position, as cells, links and the world do not.
inline bool isPlacedAgent(const Kind& kind) { return kind.role == Kind::Role::Agent && !kind.unplaced; }

/// What is left of a type without its lists, dictionaries and `?`.
inline const Type* innermostOf(const Type* type) {
  while (type && type->element) type = type->element;
  return type;
}

/// The value of that name, or null.
inline const Expr* valueNamed(std::span<const NamedValue> values, std::string_view name) {
  for (const NamedValue& named : values)
    if (named.name == name) return named.value;
  return nullptr;
}

inline std::string_view textAt(const Model& model, SourceRange range) {
  const std::string_view text = model.files[std::size_t(range.file)]->text;
  return text.substr(std::min<std::size_t>(range.begin, text.size()), range.end - range.begin);
}

inline std::string_view guardTextOf(const Model& model, const Edge& edge) {
  return edge.guard == Edge::Guard::None ? std::string_view() : textAt(model, edge.guardRange);
}

/// The expression as it was written, without the conversions that the checker put around it.
inline const Expr* unconverted(const Expr* value) {
  while (value && value->op == Op::Convert) value = value->operands[0];
  return value;
}

/// A range holds the offset just past its end too.
inline bool holds(SourceRange range, FileId file, std::uint32_t offset) {
  return range.file == file && range.begin <= offset && offset <= range.end;
}

}  // namespace muster::model
