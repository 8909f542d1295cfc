// Brings the C++ catalogue into the model: enums, free functions and the members of bound classes.
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

std::string_view unqualified(std::string_view name) { return name.substr(name.rfind(':') + 1); }

bool derives(const primitives::Class* bound, std::string_view name) {
  return bound && (bound->name == name || std::count(bound->ancestors.begin(), bound->ancestors.end(), name) > 0);
}

const primitives::Type& innermost(const primitives::Type& type) {
  return type.element.empty() ? type : innermost(type.element.front());
}

}  // namespace

SourceRange Checker::rangeOf(const primitives::Place& place) {
  std::size_t file = places_.find(&model_.files, std::string_view(place.file));
  if (file == 0) {
    model_.files.push_back(storage_->texts.emplace_back(std::make_shared<SourceFile>(SourceFile{place.file})).get());
    // The table keeps a view of its key, and `place` may be a temporary.
    file = places_.at(&model_.files, std::string_view(model_.files.back()->path)) = model_.files.size();
  }
  const auto size = std::uint32_t(model_.files[file - 1]->text.size());
  return {FileId(file - 1), std::min(place.begin, size), std::min(place.end, size)};
}

void Checker::describe(Symbol& symbol, SymbolKind kind, std::string_view name, std::string_view doc,
                       const primitives::Place& place) {
  symbol = {name, doc, rangeOf(place), rangeOf(place), types_.error, kind};
}

void Checker::declareCatalogue() {
  const primitives::Catalogue* catalogue = input_.catalogue.get();
  if (!catalogue) return;
  for (const primitives::Fault& fault : catalogue->faults) {
    const bool broken = fault.code != "invalid-primitive";
    const SourceRange range = rangeOf(fault.place);
    report(broken ? Code::CppError : Code::InvalidPrimitive, range, fault.message);
    incomplete_ |= broken;
    damagedWords_.at(this, std::string_view(fault.omitted)) = true;
  }
  for (std::size_t place = 0; place < catalogue->classes.size(); ++place)
    places_.at(&cppClasses_, std::string_view(catalogue->classes[place].name)) = place + 1;
  for (const primitives::Enum& source : catalogue->enums) {
    Enum* enumeration = make<Enum>(SymbolKind::Enum, nullptr);
    describe(*enumeration, SymbolKind::Enum, unqualified(source.name), source.doc, source.place);
    enumeration->type = types_.fresh({.kind = TypeKind::Enum, .enumeration = enumeration});
    const Within within(*this, {.file = enumeration->range.file});
    declareGlobal(enumeration);
    names_.at(&cppEnums_, std::string_view(source.name)) = enumeration;
    for (const std::string& name : source.values) {
      EnumValue* value = make<EnumValue>(SymbolKind::EnumValue, nullptr);
      describe(*value, SymbolKind::EnumValue, name, {}, {source.place.file, source.place.begin, source.place.begin});
      addEnumValue(enumeration, value);
    }
    model_.enums.push_back(enumeration);
  }
}

void Checker::bindClass(Entry<Kind>& kind) {
  const Syntax* name = kind.node->child(2);
  if (name) {
    const std::size_t place = places_.find(&cppClasses_, name->text());
    if (place == 0) {
      kind.opaque = true;
      Names candidates;
      std::string message = fmt::format("no C++ file that is used has a class `{}` with marked members", name->text());
      for (const auto& other :
           input_.catalogue ? std::span(input_.catalogue->classes) : std::span<const primitives::Class>()) {
        candidates.push_back(other.name);
        if (unqualified(other.name) == name->text()) message += fmt::format("; its full name is `{}`", other.name);
      }
      if (input_.cppFiles.empty()) message += "; name its file in a line such as `use \"farm.hpp\"`";
      unknown(Code::UnknownClass, *name, std::move(message), candidates);
      return;
    }
    const primitives::Class* bound = &input_.catalogue->classes[place - 1];
    if (input_.wantsIndex) {
      Builtin* symbol = make<Builtin>(SymbolKind::Builtin, nullptr);
      describe(*symbol, SymbolKind::Builtin, bound->name, bound->doc, bound->place);
      symbol->signature = arena_.keep("class " + bound->name);
      refer(nameAt(*name), symbol);
    }
    if (kind.binds && !derives(bound, kind.binds->name))
      error(Code::InvalidKind, at(*name), "`{}` binds `{}`, so its subkind must bind a class derived from that",
            kind.parent->name, kind.binds->name);
    kind.binds = bound;
    // The kind that stands for a class is the nearest one that covers every kind which binds it.
    const auto cover = [&](std::string_view className) {
      const Symbol*& cover = names_.at(&cppClasses_, className);
      cover = cover ? types_.common(cover->type, kind.type)->agent : &kind;
    };
    cover(bound->name);
    for (const std::string& ancestor : bound->ancestors) cover(ancestor);
  }
  if (kind.binds && !kind.abstract && !kind.binds->unbindable.empty() && (name || kind.parent->abstract))
    error(Code::InvalidPrimitive, name ? at(*name) : kind.nameRange, "`{}` cannot bind `{}`: {}", kind.name,
          kind.binds->name, kind.binds->unbindable);
}

void Checker::declarePrimitives(Entry<Kind>& kind) {
  if (&kind == world_ && input_.catalogue)
    for (const primitives::Member& function : input_.catalogue->functions) declarePrimitive(kind, function);
  if (!kind.binds || kind.binds == kind.parent->binds) return;
  const primitives::Class* inherited = kind.parent->binds;
  for (const primitives::Member& member : kind.binds->members) {
    const auto same = [&](const primitives::Member& other) {
      return other.name == member.name && other.owner == member.owner;
    };
    if (!inherited || std::none_of(inherited->members.begin(), inherited->members.end(), same))
      declarePrimitive(kind, member);
  }
}

void Checker::declarePrimitive(Entry<Kind>& kind, const primitives::Member& member) {
  using Role = primitives::Member::Role;
  if (member.role == Role::Attribute) {
    Entry<Attribute>* attribute = make<Attribute>(SymbolKind::Attribute, nullptr);
    describe(*attribute, SymbolKind::Attribute, member.name, member.doc, member.place);
    attribute->type = typeOf(member.type);
    attribute->primitive = &member;
    return addAttribute(kind, attribute);
  }
  Operation* operation = make<Operation>(SymbolKind::Operation, nullptr);
  describe(*operation, SymbolKind::Operation, member.name, member.doc, member.place);
  operation->role = member.role == Role::Action ? Operation::Role::Action
                    : member.role == Role::Test ? Operation::Role::Test
                                                : Operation::Role::Function;
  operation->owner = &kind;
  operation->type = typeOf(member.type);
  operation->primitive = &member;
  std::vector<const Local*> parameters;
  for (const primitives::Parameter& parameter : member.parameters) {
    Local* local = makeLocal(nullptr, typeOf(parameter.type));
    local->name = parameter.name;
    local->range = local->nameRange = operation->range;
    parameters.push_back(local);
  }
  operation->parameters = arena_.copy(parameters);
  addOperation(kind, operation);
}

/// The kind that binds a class may declare a C++ attribute again, to give it a range, an initial value or a `next`.
Symbol* Checker::refinePrimitive(const Kind& kind, const Syntax& node) {
  const Attribute* bound = kind.binds ? asAttribute(names_.find(&kind, node.text())) : nullptr;
  if (!bound || entry(bound).node || !bound->primitive || node.kind != NodeKind::Attribute || node.has(Flag::Key))
    return nullptr;
  refer(nameAt(node), bound);
  if (const Type* type = typeOf(node.child(0)); type != bound->type && type != types_.error) {
    error(Code::TypeMismatch, at(*node.child(0)), "`{}` is {} in C++, so it must be one here too", node.text(),
          phrase(bound->type));
    entry(bound).type = types_.error;
  } else if (bound->primitive->readOnly) {
    error(Code::ReadOnly, nameAt(node), "`{}` is `const` in C++", node.text());
  }
  entry(bound).node = &node;
  return &entry(bound);
}

const Type* Checker::typeOf(const primitives::Type& type) {
  using enum primitives::Type::Kind;
  switch (type.kind) {
    case Void: return types_.nothing;
    case Bool: return types_.boolean;
    case Int: return types_.integer;
    case Real: return types_.real;
    case Text: return types_.text;
    case Vec: return types_.vec;
    case Optional: return types_.optional(typeOf(type.element.at(0)));
    case List: return types_.list(typeOf(type.element.at(0)));
    case Enum:
    case Object: break;
  }
  const Symbol* symbol = names_.find(type.kind == Enum ? &cppEnums_ : &cppClasses_, std::string_view(type.name));
  return symbol ? symbol->type : model_.agent->type;
}

const Expr* Checker::primitiveArgument(const Syntax& node, const Local& parameter, const primitives::Type& type) {
  const Expr* argument = value(&node, parameter.type);
  if (failed(argument)) return argument;
  const Attribute* column = argument->op == Op::Column ? asAttribute(argument->symbol()) : nullptr;
  if (type.writable) {
    if (!column && argument->op != Op::Local && argument->op != Op::Attribute) {
      error(Code::TypeMismatch, at(node),
            "C++ writes into `{}`, so give it a `var`, an attribute or a whole column such as `Bus.voltage`",
            parameter.name);
      return faulty(at(node));
    }
    if (argument->type != parameter.type) return mismatch(argument, parameter.type, parameter.name);
    if (!column) return isAssignable(argument) ? argument : faulty(at(node));
    noteUse(column, true);
    if (const std::string_view why = whyFixed(*column); !why.empty())
      error(Code::ReadOnly, at(node), "C++ writes into `{}`, but {}", parameter.name, why);
    return argument;
  }
  if (column && is(column->type, TypeKind::Agent) && parameter.type == types_.list(types_.integer)) {
    Expr* places = make(Op::ColumnPlaces, argument->range, parameter.type);
    detailsOf(places).kind = argument->kind();
    detailsOf(places).symbol = column;
    return places;
  }
  const Type* inner = innermostOf(argument->type);
  const primitives::Type& wanted = innermost(type);
  if (wanted.kind == primitives::Type::Kind::Object && is(inner, TypeKind::Agent) &&
      !derives(inner->agent->binds, wanted.name)) {
    if (!entry(inner->agent).opaque)
      error(Code::TypeMismatch, at(node), "`{}` needs an agent that binds `{}`, but `{}` does not", parameter.name,
            wanted.name, inner->agent->name);
    return faulty(at(node));
  }
  return convert(argument, parameter.type, parameter.name);
}

}  // namespace muster::semantics
