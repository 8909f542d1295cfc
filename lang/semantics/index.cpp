#include "lang/semantics/index.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "lang/semantics/check.hpp"
#include "lang/semantics/entries.hpp"

namespace muster::semantics {
namespace {

using Symbols = std::vector<const Symbol*>;

template <class Scope>
const Scope* innermost(const std::vector<Scope>& scopes, FileId file, std::uint32_t offset) {
  const Scope* found = nullptr;
  for (const Scope& scope : scopes)
    if (holds(scope.range, file, offset) && (!found || scope.range.begin > found->range.begin)) found = &scope;
  return found;
}

void addMembers(Symbols& symbols, const Kind* kind) {
  for (; kind; kind = kind->parent) {
    symbols.insert(symbols.end(), kind->attributes.begin(), kind->attributes.end());
    symbols.insert(symbols.end(), kind->operations.begin(), kind->operations.end());
    symbols.insert(symbols.end(), kind->machines.begin(), kind->machines.end());
  }
}

void addBuiltins(Symbols& symbols, const Index& index, Group group) {
  for (const auto& [owner, symbol] : index.builtinMembers)
    if (entry(static_cast<const Builtin*>(symbol)).group == group) symbols.push_back(symbol);
}

void addAgent(Symbols& symbols, const Index& index, const Kind* kind) {
  addMembers(symbols, kind);
  if (isStereotype(kind)) addMembers(symbols, kind = kind->carrier);
  if (kind->role == Kind::Role::World) return;
  addBuiltins(symbols, index, Group::Agent);
  if (!kind->unplaced) addBuiltins(symbols, index, Group::Placed);
}

/// What others may read of the stereotypes that a kind carries.
void addCarried(Symbols& symbols, const Kind* kind) {
  for (; kind; kind = kind->parent)
    for (const Application* application : kind->applications)
      for (const Kind* group = application->stereotype; group && !group->builtIn; group = group->parent) {
        symbols.insert(symbols.end(), group->attributes.begin(), group->attributes.end());
        symbols.insert(symbols.end(), group->machines.begin(), group->machines.end());
      }
}

Symbols firstOfEachName(Symbols symbols) {
  std::unordered_set<std::string_view> seen(symbols.size());
  std::erase_if(symbols, [&](const Symbol* symbol) { return !seen.insert(symbol->name).second; });
  return symbols;
}

std::string headOf(const Attribute& attribute) {
  using enum Attribute::Role;
  if (attribute.role == Channel) return fmt::format("channel {}", attribute.name);
  const Syntax* node = entry(&attribute).node;
  const Syntax* written = node ? node->child(0) : nullptr;
  const bool special = written && isTag(&attribute) && (attribute.role >= AttributeTag || attribute.owner->builtIn);
  const std::string_view word = attribute.role == LiveTag ? "live tag"
                                : isTag(&attribute)       ? "tag"
                                : attribute.key           ? "key attribute"
                                                          : "attribute";
  return fmt::format(
      "{} {}: {}", word, attribute.name,
      special ? fmt::format("{}{}", written->text(), written->has(Flag::Optional) ? "?" : "") : nameOf(attribute.type));
}

std::string headOf(const Operation& operation) {
  constexpr std::string_view kWords[] = {"action", "test", "function", "activity"};
  std::string head = fmt::format("{}{} {}", operation.abstract ? "abstract " : "", kWords[std::size_t(operation.role)],
                                 operation.name);
  for (const Local* parameter : operation.parameters)
    head += fmt::format("{}{}: {}", parameter == operation.parameters.front() ? "(" : ", ", parameter->name,
                        nameOf(parameter->type));
  if (!operation.parameters.empty()) head += ')';
  if (operation.role != Operation::Role::Test && !is(operation.type, TypeKind::Void))
    head += ": " + nameOf(operation.type);
  return head;
}

std::string headOf(const Kind& kind) {
  if (kind.role == Kind::Role::World || (kind.builtIn && kind.abstract && isStereotype(&kind)))
    return std::string(kind.name);
  const std::string_view word = isStereotype(&kind) ? "stereotype" : kind.role == Kind::Role::Link ? "link" : "agent";
  std::string head = fmt::format("{}{} {}", kind.abstract ? "abstract " : "", word, kind.name);
  if (kind.parent && !kind.parent->builtIn) head += fmt::format(" extends {}", kind.parent->name);
  if (kind.carrier && kind.carrier->parent) head += fmt::format(" on {}", kind.carrier->name);
  const Kind *source = entry(&kind).source, *target = entry(&kind).target;
  if (source && target)
    head += kind.directed ? fmt::format(" from {} to {}", source->name, target->name)
                          : fmt::format(" between {}", source->name);
  if (kind.binds) head += fmt::format(" binds {}", kind.binds->name);
  return head;
}

}  // namespace

bool isSettable(const Symbol& symbol) {
  const Constant* constant = as<Constant>(&symbol, SymbolKind::Constant);
  return constant ? constant->parameter
                  : symbol.symbolKind == SymbolKind::Table || symbol.symbolKind == SymbolKind::Raster;
}

Symbols namesIn(const Model& model, const Index& index, const Kind* kind) {
  Symbols symbols;
  if (kind != model.world) addAgent(symbols, index, kind);
  addMembers(symbols, model.world);
  // The library's come first in the index, and last here.
  const auto library = std::find_if(index.globals.begin(), index.globals.end(), [&](const Symbol* symbol) {
    return symbol->range.file != model.agent->range.file;
  });
  symbols.insert(symbols.end(), library, index.globals.end());
  symbols.insert(symbols.end(), index.globals.begin(), library);
  return symbols;
}

Symbols membersOf(const Index& index, const Receiver& receiver) {
  Symbols symbols;
  const Type* type = receiver.type;
  const Kind* kind = type ? type->agent : asKind(receiver.symbol);
  const Table* table = type ? type->table : as<Table>(receiver.symbol, SymbolKind::Table);
  if (kind && kind->builtIn && kind->name == "clock") {
    addBuiltins(symbols, index, Group::Clock);
  } else if (kind) {
    addAgent(symbols, index, kind);
    if (!isStereotype(kind)) addCarried(symbols, kind);
    for (const Kind* above = type ? nullptr : kind; above; above = above->parent)
      for (const Application* application : above->applications)
        if (!application->name.empty()) symbols.push_back(application);
  } else if (table) {
    if (!type) addBuiltins(symbols, index, Group::Data);
    symbols.insert(symbols.end(), table->fields.begin(), table->fields.end());
  } else if (const Enum* enumeration = as<Enum>(receiver.symbol, SymbolKind::Enum)) {
    symbols = enumeration->values;
  } else if (!type || is(type, TypeKind::Vec) || is(type, TypeKind::Date)) {
    addBuiltins(symbols, index, !type ? Group::Raster : is(type, TypeKind::Vec) ? Group::Vec : Group::Date);
  }
  return symbols;
}

const Reference* referenceAt(const Index& index, FileId file, std::uint32_t offset) {
  const auto after = std::partition_point(index.references.begin(), index.references.end(), [&](const Reference& one) {
    return one.range.file != file ? one.range.file < file : one.range.begin <= offset;
  });
  return after != index.references.begin() && holds(after[-1].range, file, offset) ? &after[-1] : nullptr;
}

const Kind* kindAt(const Model& model, const Index& index, FileId file, std::uint32_t offset) {
  const KindScope* scope = innermost(index.kinds, file, offset);
  return scope ? scope->kind : model.world;
}

Symbols namesAt(const Model& model, const Index& index, FileId file, std::uint32_t offset) {
  Symbols symbols;
  for (auto scope = index.locals.rbegin(); scope != index.locals.rend(); ++scope)
    if (holds(scope->range, file, offset)) symbols.push_back(scope->local);
  const Symbols others = namesIn(model, index, kindAt(model, index, file, offset));
  symbols.insert(symbols.end(), others.begin(), others.end());
  return firstOfEachName(std::move(symbols));
}

Symbols membersAt(const Index& index, FileId file, std::uint32_t offset) {
  const Receiver* receiver = innermost(index.receivers, file, offset);
  return receiver ? firstOfEachName(membersOf(index, *receiver)) : Symbols();
}

Symbols tagsAt(const Index& index, FileId file, std::uint32_t offset) {
  const ValuesScope* scope = innermost(index.values, file, offset);
  Symbols symbols;
  if (!scope) return symbols;
  if (!scope->kind) {
    std::copy_if(index.globals.begin(), index.globals.end(), std::back_inserter(symbols),
                 [](const Symbol* symbol) { return isSettable(*symbol); });
    return symbols;
  }
  addAgent(symbols, index, scope->kind);
  std::erase_if(symbols, [&](const Symbol* symbol) {
    const Attribute* attribute = asAttribute(symbol);
    if (isStereotype(scope->kind)) return !attribute || !isTag(attribute);
    return !attribute && symbol->name != "position" && symbol->name != "shape";
  });
  return symbols;
}

std::string signatureOf(const Symbol& symbol) {
  const auto typed = [&](std::string_view word) {
    return fmt::format("{}{}: {}", word, symbol.name, nameOf(symbol.type));
  };
  const auto named = [&](std::string_view word) {
    return fmt::format("{}{}{}", word, symbol.name.empty() ? "" : " ", symbol.name);
  };
  switch (symbol.symbolKind) {
    case SymbolKind::Local: return typed(static_cast<const Local&>(symbol).variable ? "var " : "let ");
    case SymbolKind::Constant: return typed(static_cast<const Constant&>(symbol).parameter ? "param " : "const ");
    case SymbolKind::Enum: return named("enum");
    case SymbolKind::EnumValue: return fmt::format("{}.{}", nameOf(symbol.type), symbol.name);
    case SymbolKind::Kind: return headOf(*asKind(&symbol));
    case SymbolKind::Attribute: return headOf(*asAttribute(&symbol));
    case SymbolKind::Operation: return headOf(*asOperation(&symbol));
    case SymbolKind::Node: {
      const std::string_view definition = static_cast<const model::Node&>(symbol).definition;
      return definition.empty() ? named("node") : fmt::format("node {} = {}", symbol.name, definition);
    }
    case SymbolKind::Machine: return named("states");
    case SymbolKind::State: return named(static_cast<const State&>(symbol).instant ? "instant state" : "state");
    case SymbolKind::Application:
      return named(fmt::format("<<{}>>", static_cast<const Application&>(symbol).stereotype->name));
    case SymbolKind::Table: return named("data");
    case SymbolKind::Field: return typed("");
    case SymbolKind::Raster: return named("raster");
    case SymbolKind::Probe: return typed("probe ");
    case SymbolKind::Start: return named("start");
    case SymbolKind::Schedule: return named("schedule");
    case SymbolKind::Scenario: return named(is(symbol.type, TypeKind::Void) ? "experiment" : "scenario");
    case SymbolKind::Builtin: return std::string(static_cast<const Builtin&>(symbol).signature);
  }
  return {};
}

}  // namespace muster::semantics
