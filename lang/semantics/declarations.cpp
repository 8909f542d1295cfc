// Top-level names, inheritance between kinds, and types as written.
#include "lang/base/edits.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

std::string_view wordFor(const Kind* kind) {
  return isStereotype(kind) ? "a stereotype" : kind->role == Kind::Role::Link ? "a link kind" : "an agent kind";
}

}  // namespace

void Checker::describe(Symbol& symbol, SymbolKind kind, const Syntax* node) {
  symbol.symbolKind = kind;
  symbol.type = types_.error;
  if (!node) return;
  symbol.name = node->text();
  symbol.range = at(*node);
  symbol.nameRange = node->text().empty() ? headOf(*node) : nameAt(*node);
  if (kind == SymbolKind::Local) return;
  symbol.doc = syntax::documentationOf(tree(context_.file), *node);
}

bool Checker::declare(NameTable<const Symbol*>& table, const void* scope, const Symbol* symbol) {
  if (symbol->name.empty()) return false;
  refer(symbol->nameRange, symbol, true);
  const Symbol*& slot = table.at(scope, symbol->name);
  if (slot) {
    duplicate(symbol->name, symbol->nameRange, slot->nameRange);
    return false;
  }
  slot = symbol;
  return true;
}

bool Checker::declareGlobal(const Symbol* symbol) {
  if (!declare(context_.file == libraryFile_ ? static_cast<const void*>(&library_) : world_, symbol)) return false;
  index_.globals.push_back(symbol);
  return true;
}

void Checker::declareTopLevel(const Syntax& node) {
  const Written written{&node, context_.file};
  switch (node.kind) {
    case NodeKind::Error:
    case NodeKind::Use: return;
    case NodeKind::Model:
      if (std::size_t(context_.file) + 1 != input_.sources.size()) return;
      if (!isModule()) return void(error(Code::DuplicateName, at(node), "a file has one `model` line"));
      model_.name = node.text();
      model_.doc = syntax::documentationOf(tree(context_.file), node);
      world_->range = world_->nameRange = nameAt(node);
      return;
    case NodeKind::Param:
    case NodeKind::Const: {
      Constant* constant = make<Constant>(SymbolKind::Constant, &node);
      constant->parameter = node.kind == NodeKind::Param;
      if (declareGlobal(constant) && context_.file != libraryFile_) model_.constants.push_back(constant);
      return;
    }
    case NodeKind::Enum: return model_.enums.push_back(declareEnum(node));
    case NodeKind::Scenario: {
      const Symbol* scenario = make<Symbol>(SymbolKind::Scenario, &node);
      if (declare(&scenarios_, scenario)) scenarioList_.push_back(scenario);
      return;
    }
    case NodeKind::Agent:
    case NodeKind::Stereotype:
    case NodeKind::Link:
      if (node.has(Flag::Extend)) return extensions_.push_back(written);
      if (Kind* kind = declareKind(node); declareGlobal(kind)) model_.kinds.push_back(kind);
      return;
    case NodeKind::Cell: return extensions_.push_back(written);
    case NodeKind::Data:
    case NodeKind::Raster: declareData(node); break;
    case NodeKind::Clock:
    case NodeKind::Grid:
    case NodeKind::Plane: {
      Written& only = node.kind == NodeKind::Clock ? clockNode_ : spaceNode_;
      if (only.node) {
        error(Code::DuplicateName, headOf(node), "a model has one {}; remove one of the two",
              &only == &clockNode_ ? "clock" : "space")
            .notes.push_back({at(only), "the other is here"});
        return;
      }
      only = written;
      break;
    }
    case NodeKind::Experiment: {
      const Experiment* experiment = make<Experiment>(SymbolKind::Scenario, &node);
      declare(&experiments_, experiment);
      return model_.experiments.push_back(experiment);
    }
    case NodeKind::Set:
    case NodeKind::Start:
    case NodeKind::Schedule:
    case NodeKind::Chart:
    case NodeKind::Verify: break;
    default: return world_->parts.push_back(written);
  }
  topLevel_.push_back(written);
}

Entry<Kind>* Checker::declareKind(const Syntax& node) {
  Entry<Kind>* kind = make<Kind>(SymbolKind::Kind, &node);
  if (node.kind != NodeKind::Agent)
    kind->role = node.kind == NodeKind::Link ? Kind::Role::Link : Kind::Role::Stereotype;
  kind->abstract = node.has(Flag::Abstract);
  kind->builtIn = context_.file == libraryFile_;
  kind->placeless = node.has(Flag::Unplaced) || node.kind == NodeKind::Link;
  kind->type = types_.fresh({.kind = TypeKind::Agent, .agent = kind});
  kind->parts.push_back({&node, context_.file});
  return kind;
}

const Enum* Checker::declareEnum(const Syntax& node) {
  Enum* enumeration = make<Enum>(SymbolKind::Enum, &node);
  enumeration->type = types_.fresh({.kind = TypeKind::Enum, .enumeration = enumeration});
  declareGlobal(enumeration);
  for (const Syntax* name : node.list(0))
    if (name->kind == NodeKind::Name) addEnumValue(enumeration, make<EnumValue>(SymbolKind::EnumValue, name));
  if (enumeration->values.empty())
    error(Code::MissingValue, nameAt(node), "the enum `{}` needs at least one value", node.text());
  return enumeration;
}

void Checker::addEnumValue(Enum* enumeration, EnumValue* value) {
  value->type = enumeration->type;
  value->place = int(enumeration->values.size());
  if (!declare(enumeration, value)) return;
  enumeration->values.push_back(value);
  if (value->range.file == libraryFile_) return;  // Only the tags that take them know the library's values.
  index_.globals.push_back(value);
  const Symbol*& latest = names_.at(&enumValues_, value->name);
  value->namesake = static_cast<const EnumValue*>(latest);
  latest = value;
}

const Symbol* Checker::findGlobal(const Key& name) const {
  const Symbol* symbol = names_.find(world_, name);
  return symbol ? symbol : names_.find(&library_, name);
}

const Symbol* Checker::findMember(const Kind* kind, const Key& name) const {
  for (; kind && kind != model_.agent; kind = kind->parent)
    if (const Symbol* member = names_.find(kind, name)) return member;
  return nullptr;
}

const Kind* Checker::kindNamed(const Syntax* name, bool stereotype) {
  if (!name || name->kind == NodeKind::Error) return nullptr;
  const std::string_view wanted = stereotype ? "stereotype" : "kind of agent";
  if (name->kind != NodeKind::Name) {
    error(Code::TypeMismatch, at(*name), "the name of a {} is needed here", wanted);
    return nullptr;
  }
  const Symbol* symbol = findGlobal(name->text());
  const Kind* kind = asKind(symbol);
  if (const Kind* builtIn = asKind(names_.find(&library_, name->text()));
      builtIn && (!kind || isStereotype(kind) != stereotype))
    kind = builtIn;
  if (kind) refer(nameAt(*name), kind);
  if (kind && isStereotype(kind) == stereotype) return kind;
  if (kind) {
    error(stereotype ? Code::MisappliedStereotype : Code::InvalidKind, nameAt(*name),
          "`{}` is {}, but a {} is needed here", name->text(), wordFor(kind), wanted);
    return nullptr;
  }
  Names candidates;
  if (suggests())
    for (const Kind* other : model_.kinds)
      if (other != world_ && isStereotype(other) == stereotype) candidates.push_back(other->name);
  unknown(Code::UnknownName, *name, fmt::format("there is no {} named `{}`", wanted, name->text()), candidates);
  return nullptr;
}

void Checker::linkKinds() {
  for (const Written& extension : extensions_) extendKind(extension);
  for (const Kind* kind : model_.kinds) linkParent(entry(kind));
  std::vector<const Kind*> parentsFirst;
  for (const Kind* kind : model_.kinds) {
    if (!kind->parent) parentsFirst.push_back(kind);
    if (kind->parent) entry(kind->parent).children.push_back(kind);
  }
  for (std::size_t next = 0; next < parentsFirst.size(); ++next) {
    const Kind* kind = parentsFirst[next];
    parentsFirst.insert(parentsFirst.end(), kind->children.begin(), kind->children.end());
    inherit(entry(kind));
  }
  for (const Kind* kind : parentsFirst) declareMembers(entry(kind));
  for (const Kind* kind : parentsFirst) checkComplete(*kind);
}

const Syntax& Checker::asName(const Syntax& node, std::string_view text) {
  const NodeKind kind = text.empty() ? NodeKind::Error : NodeKind::Name;
  return *Syntax::make(arena_, {kind, 0, node.begin, node.textBegin(), node.textEnd(), text}, node.end);
}

void Checker::extendKind(const Written& extension) {
  const Syntax& node = *extension.node;
  const Within within(*this, {.file = extension.file});
  const Syntax& name = asName(node, node.text());
  const Kind* kind = node.kind == NodeKind::Cell ? model_.cell : kindNamed(&name, node.kind == NodeKind::Stereotype);
  if (kind == model_.cell) hasSpace(headOf(node));
  if (kind && kind->builtIn && kind != model_.cell) {
    error(Code::InvalidKind, nameAt(node), "`{}` is built in and cannot be extended", node.text());
    kind = nullptr;
  }
  if (kind) return entry(kind).parts.push_back(extension);
  for (const Syntax* member : node.list(0)) damagedWords_.at(this, member->text()) = true;
}

void Checker::linkParent(Entry<Kind>& kind) {
  if (kind.builtIn) return;
  const Within within(*this, {.file = kind.range.file});
  if (kind.name == "Cell" && spaceNode_.node)
    error(Code::DuplicateName, kind.nameRange,
          "`Cell` is the kind of the space's cells; declare their members in `cell {{ }}`");
  const Syntax* name = kind.node->child(1);
  const Kind* parent = kindNamed(name, isStereotype(&kind));
  if (parent && ((parent->builtIn && parent != model_.agent) ||
                 (parent->role == Kind::Role::Link && kind.role != Kind::Role::Link))) {
    error(Code::InvalidKind, at(*name), "`{}` cannot extend `{}`, which is {}", kind.name, parent->name,
          parent->builtIn ? "built in" : "a link kind");
    parent = nullptr;
  }
  int steps = 0;
  for (const Kind* above = parent; above && steps <= kMaxInheritance; above = above->parent, ++steps) {
    if (above != &kind) continue;
    error(Code::CircularDefinition, at(*name), "`{}` extends itself, by way of `{}`", kind.name, parent->name);
    parent = nullptr;
    break;
  }
  if (steps > kMaxInheritance) {
    error(Code::LimitExceeded, at(*name), "kinds may extend each other at most {} deep", kMaxInheritance);
    parent = nullptr;
  }
  kind.opaque = name && !parent;
  kind.parent = parent || isStereotype(&kind) ? parent : model_.agent;
}

void Checker::inherit(Entry<Kind>& kind) {
  const Within within(*this, {.file = kind.range.file});
  if (kind.parent && entry(kind.parent).depth == kMaxInheritance) {
    error(Code::LimitExceeded, kind.nameRange, "kinds may extend each other at most {} deep", kMaxInheritance);
    std::erase(entry(kind.parent).children, &kind);
    kind.parent = isStereotype(&kind) ? nullptr : model_.agent;
    kind.opaque = true;
  }
  if (const Kind* parent = kind.parent) {
    kind.depth = entry(parent).depth + 1;
    kind.opaque |= entry(parent).opaque;
    kind.placeless |= entry(parent).placeless;
    kind.binds = parent->binds;
  }
  kind.unplaced = kind.placeless || !spaceNode_.node;
  if (isStereotype(&kind)) {
    const Kind* inherited = kind.parent ? kind.parent->carrier : model_.agent;
    const Syntax* name = kind.node->child(3);
    const Kind* carrier = kindNamed(name, false);
    kind.opaque |= name && !carrier;
    kind.carrier = carrier ? carrier : inherited;
    if (!isA(kind.carrier, inherited) && !entry(kind.carrier).opaque) {
      error(Code::MisappliedStereotype, at(*name),
            "`{}` is on `{}`, so `{}` must be on that kind or one of its subkinds", kind.parent->name, inherited->name,
            kind.name);
      kind.opaque = true;
    }
  } else if (!kind.builtIn) {
    if (kind.role == Kind::Role::Link) inheritEnds(kind);
    bindClass(kind);
  }
}

void Checker::inheritEnds(Entry<Kind>& kind) {
  const Syntax* first = kind.node->child(3);
  if (kind.parent->role == Kind::Role::Link) {
    if (first)
      error(Code::InvalidKind, at(*first), "`{}` has the ends of `{}`, which it extends", kind.name, kind.parent->name);
    kind.directed = kind.parent->directed;
    kind.source = entry(kind.parent).source;
    kind.target = entry(kind.parent).target;
    return;
  }
  if (!first && !kind.opaque)
    error(Code::InvalidKind, kind.nameRange, "`{}` needs its ends: `from A to B` or `between A`", kind.name);
  kind.directed = kind.node->child(4) != nullptr;
  kind.source = kindNamed(first, false);
  kind.target = kind.directed ? kindNamed(kind.node->child(4), false) : kind.source;
}

const Type* Checker::typeOf(const Syntax* node) {
  if (!node || node->kind != NodeKind::Type) return types_.error;
  const std::size_t wanted = node->text() == "list" ? 1 : node->text() == "dictionary" ? 2 : 0;
  const Type* type = wanted == 0 ? namedType(*node) : nullptr;
  if (type == types_.error) return type;
  if (node->children().size() != wanted) {
    error(Code::TypeMismatch, at(*node), "this type is written `{}{}`", node->text(),
          wanted == 0   ? ""
          : wanted == 1 ? "<real>`, with the type of its elements between `<` and `>"
                        : "<text, real>`, with the types of its keys and values between `<` and `>");
    return types_.error;
  }
  if (wanted == 1) type = types_.list(typeOf(node->child(0)));
  if (wanted == 2) {
    const Type* key = typeOf(node->child(0));
    if (!isKey(key)) {
      error(Code::TypeMismatch, at(*node->child(0)), "{} cannot be the key of a dictionary", phrase(key));
      key = types_.error;
    }
    type = types_.dictionary(key, typeOf(node->child(1)));
  }
  return node->has(Flag::Optional) ? types_.optional(type) : type;
}

const Type* Checker::namedType(const Syntax& node) {
  const std::pair<std::string_view, const Type*> plain[] = {
      {"real", types_.real}, {"int", types_.integer}, {"bool", types_.boolean},      {"text", types_.text},
      {"vec", types_.vec},   {"date", types_.date},   {"duration", types_.duration}, {"shape", types_.shape}};
  for (const auto& [name, type] : plain)
    if (name == node.text()) return type;
  const bool inLibrary = context_.file == libraryFile_;
  const Symbol* symbol = inLibrary ? names_.find(&library_, node.text()) : findGlobal(node.text());
  const Kind* kind = asKind(symbol);
  const Table* table = as<Table>(symbol, SymbolKind::Table);
  if ((kind && !isStereotype(kind)) || table || as<Enum>(symbol, SymbolKind::Enum)) {
    refer(nameAt(node), symbol);
    return table ? table->type->element : symbol->type;
  }
  if (inLibrary) {
    // A tag whose values have rules of their own still needs some type, for constraints to ask whether it is given.
    if (node.text() == "any" || node.text() == "layers" || node.text() == "scenario") return types_.text;
    return node.text() == "range" ? types_.range(types_.real) : types_.error;
  }
  if (kind) {
    error(Code::TypeMismatch, nameAt(node), "the stereotype `{}` is not a type; name the kind that carries it",
          node.text());
    return types_.error;
  }

  constexpr std::pair<std::string_view, std::string_view> kForeign[] = {
      {"float", "real"},  {"double", "real"}, {"number", "real"},  {"integer", "int"},
      {"string", "text"}, {"String", "text"}, {"boolean", "bool"}, {"vector", "vec"}};
  for (const auto& [theirs, ours] : kForeign) {
    if (theirs != node.text()) continue;
    error(Code::UnknownName, nameAt(node), "Muster calls this type `{}`", ours)
        .fixes.push_back(changeTo(ours, nameAt(node), true));
    return types_.error;
  }
  Names candidates{"list", "dictionary"};
  for (const auto& [name, type] : plain) candidates.push_back(name);
  if (suggests())
    for (const Symbol* global : index_.globals)
      if (asKind(global) || global->symbolKind == SymbolKind::Enum) candidates.push_back(global->name);
  unknown(Code::UnknownName, node, fmt::format("there is no type named `{}`", node.text()), candidates);
  return types_.error;
}

}  // namespace muster::semantics
