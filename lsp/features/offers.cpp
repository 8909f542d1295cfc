#include "lsp/features/offers.hpp"

#include <fmt/core.h>

#include "lang/semantics/hierarchy.hpp"

namespace muster::features {
namespace {

using model::Kind;
using model::Symbol;

bool isNumber(const Symbol& symbol) {
  return symbol.type && among(symbol.type->kind, model::TypeKind::Int, model::TypeKind::Real);
}

}  // namespace

bool isAgentKind(const Symbol& symbol) {
  return asKind(&symbol) && !among(asKind(&symbol)->role, Kind::Role::Stereotype, Kind::Role::World);
}

bool isRequiredTag(const model::Attribute& attribute) {
  return !attribute.initial && attribute.type && attribute.type->kind != model::TypeKind::Optional;
}

std::vector<const model::Attribute*> tagsOf(const Kind& stereotype) {
  auto tags = model::allMembers(&stereotype, &Kind::attributes);
  std::erase_if(tags, [](const model::Attribute* attribute) { return !isTag(attribute); });
  return tags;
}

std::vector<std::string> valuesForTag(const Snapshot& snapshot, const Kind* carrier, const model::Attribute& tag) {
  std::vector<std::string> values;
  const auto addNumbers = [&](const Kind* kind, std::string_view prefix) {
    for (const model::Attribute* attribute : model::allMembers(kind, &Kind::attributes))
      if (isNumber(*attribute)) values.push_back(fmt::format("{}{}", prefix, attribute->name));
  };
  const model::Type* type = tag.type && tag.type->kind == model::TypeKind::Optional ? tag.type->element : tag.type;
  if (tag.role == model::Attribute::Role::AttributeTag) {
    addNumbers(carrier, "");
  } else if (tag.role == model::Attribute::Role::SourceTag) {
    for (const Kind* kind : snapshot.model().kinds) {
      if (isStereotype(kind)) continue;
      addNumbers(kind, kind->role == Kind::Role::World ? "" : fmt::format("{}.", kind->name));
      for (const model::Application* supply : kind->applications)
        if (!supply->name.empty()) values.push_back(fmt::format("{}.{}", kind->name, supply->name));
    }
  } else if (type && type->enumeration) {
    for (const Symbol* value : type->enumeration->values) values.emplace_back(value->name);
  } else if (type && type->kind == model::TypeKind::Bool) {
    values = {"true", "false"};
  }
  return values;
}

std::vector<std::string> measuresOf(const Snapshot& snapshot) {
  std::vector<std::string> measures;
  for (const Kind* kind : snapshot.model().kinds) {
    if (!isAgentKind(*kind) || kind == snapshot.model().agent) continue;
    if (kind->role != Kind::Role::Cell) measures.push_back(fmt::format("count({})", kind->name));
    for (const model::Attribute* attribute : model::allMembers(kind, &Kind::attributes))
      if (isNumber(*attribute)) measures.push_back(fmt::format("mean({}, it.{})", kind->name, attribute->name));
  }
  return measures;
}

}  // namespace muster::features
