// What a name means, alone or after a dot. A model's own names always hide the library's.
#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

/// What other languages call things that Muster has.
constexpr std::pair<std::string_view, std::string_view> kForeignWords[] = {
    {"True", "true"}, {"TRUE", "true"},   {"False", "false"}, {"FALSE", "false"},    {"None", "none"}, {"null", "none"},
    {"NULL", "none"}, {"nil", "none"},    {"nobody", "none"}, {"this", "self"},      {"print", "log"}, {"log", "ln"},
    {"len", "count"}, {"flip", "chance"}, {"one_of", "pick"}, {"die", "remove self"}};

bool mayBeCarriedBy(const Kind* stereotype, const Kind* kind) {
  return isStereotype(stereotype) && !stereotype->builtIn && stereotype->carrier && related(stereotype->carrier, kind);
}

Names namesOf(const std::vector<const Symbol*>& symbols) {
  Names names;
  for (const Symbol* symbol : symbols) names.push_back(symbol->name);
  return names;
}

}  // namespace

Checker::Scope::Scope(Checker& checker, std::uint32_t end)
    : checker_(checker), outerFirst_(checker.firstInScope_), outerEnd_(checker.scopeEnd_) {
  checker.firstInScope_ = checker.bindings_.size();
  checker.scopeEnd_ = end;
}

Checker::Scope::~Scope() {
  for (auto& bindings = checker_.bindings_; bindings.size() > checker_.firstInScope_; bindings.pop_back())
    checker_.places_.at(&bindings, bindings.back().name) = bindings.back().hides;
  checker_.firstInScope_ = outerFirst_;
  checker_.scopeEnd_ = outerEnd_;
}

Local* Checker::makeLocal(const Syntax* name, const Type* type) {
  Local* local = arena_.make<Local>();
  describe(*local, SymbolKind::Local, name);
  if (!name) local->name = "it";
  local->type = type;
  return local;
}

void Checker::bind(std::string_view name, const Local* local, std::uint32_t from, const Local* shown) {
  std::size_t& latest = places_.at(&bindings_, name);
  bindings_.push_back({name, local, shown ? shown : local, latest});
  latest = bindings_.size();
  if (keepsScopes_) index_.locals.push_back({{context_.file, from, scopeEnd_}, bindings_.back().shown});
}

void Checker::declareLocal(const Local* local, std::uint32_t from) {
  if (local->name.empty()) return;
  if (const std::size_t other = places_.find(&bindings_, local->name); other > firstInScope_)
    duplicate(local->name, local->nameRange, bindings_[other - 1].local->nameRange);
  refer(local->nameRange, local, true);
  bind(local->name, local, from);
}

const Checker::Binding* Checker::findLocal(const Key& name) const {
  if (bindings_.size() == context_.firstLocal) return nullptr;
  const std::size_t place = places_.find(&bindings_, name);
  return place > context_.firstLocal ? &bindings_[place - 1] : nullptr;
}

/// A member of the agent whose code this is; in a stereotype, its own and then its carrier's.
const Symbol* Checker::findOwn(const Key& name) const {
  if (context_.kind == world_) return nullptr;
  const Symbol* own = findMember(context_.kind, name);
  return own || !isStereotype(context_.kind) ? own : findMember(context_.kind->carrier, name);
}

const Symbol* Checker::findLibraryFunction(const Key& name) const {
  for (const Group group : {Group::Function, Group::Placed, Group::Agent, Group::Space})
    if (const Symbol* function = findBuiltin(group, name)) return function;
  return nullptr;
}

const Symbol* Checker::lookUp(const Key& name) const {
  if (const Binding* binding = findLocal(name)) return binding->local;
  if (const Symbol* own = findOwn(name)) return own;
  if (const Symbol* global = names_.find(world_, name)) return global;
  if (const Symbol* value = names_.find(&enumValues_, name)) return value;
  if (const Symbol* probe = context_.seesProbes ? probeNamed(name) : nullptr) return probe;
  if (const Symbol* global = names_.find(&library_, name)) return global;
  return findLibraryFunction(name);
}

const Symbol* Checker::probeNamed(const Key& name) const {
  const Probe* probe = as<Probe>(names_.find(&world_->probes, name), SymbolKind::Probe);
  // In `probe vacant = count(vacant)` the name is the library's.
  return probe && entry(probe).progress == Progress::Checking && findLibraryFunction(name) ? nullptr : probe;
}

/// Brackets call an operation, whatever values share its name: `length(v)` beside an attribute `length`.
const Symbol* Checker::lookUpCalled(const Key& name, std::size_t arguments) const {
  const Operation* operation = asOperation(findOwn(name));
  if (!operation) operation = asOperation(names_.find(world_, name));
  if (operation && (operation->parameters.size() == arguments || operation->type == types_.error)) return operation;
  const Builtin* function = asBuiltin(findLibraryFunction(name));
  if (function && (!operation || entry(function).group == Group::Function || function->parameters.size() == arguments))
    return function;
  return operation ? operation : lookUp(name);
}

Expr* Checker::self(SourceRange range) {
  return make(context_.kind == world_ ? Op::World : Op::Self, range, selfKind()->type);
}

/// It is not written anywhere, so one serves all the code of a kind.
const Expr* Checker::impliedReceiver(const Kind* owner) {
  const Expr*& receiver = entry(owner == world_ ? owner : context_.kind).receiver;
  if (!receiver) receiver = owner == world_ ? make(Op::World, {}, world_->type) : self({});
  return receiver;
}

const Expr* Checker::name(const Site& site, const Type* hint) {
  const Syntax& node = *site.name;
  if (syntax::isReserved(node.text())) return site.called() ? wrongCall(site, valueWord(node)) : valueWord(node);
  const Key key(node.text());
  const Symbol* symbol = site.called() ? lookUpCalled(key, site.arguments.size()) : lookUp(key);
  if (const Enum* wanted = hint ? unwrapped(hint)->enumeration : nullptr; wanted && !site.called()) {
    if (const Constant* constant = as<Constant>(symbol, SymbolKind::Constant)) checkConstant(constant);
    const Symbol* value = names_.find(wanted, key);
    if (value && (!symbol || symbol->symbolKind == SymbolKind::EnumValue || unwrapped(symbol->type) != wanted->type))
      return enumLiteral(static_cast<const EnumValue*>(value), node);
  }
  if (!symbol) return unknownName(site, hint);
  if (hint == types_.error && symbol->symbolKind == SymbolKind::EnumValue) return abandon(site);
  const Kind* owner = ownerOf(symbol);
  const Builtin* function = asBuiltin(symbol);
  if (owner) return use(symbol, impliedReceiver(owner), site);
  if (!function) return useGlobal(symbol, site);
  if (!site.called() && !function->parameters.empty() && damagedWords_.find(this, key)) return abandon(site);
  if (entry(function).group <= Group::Space) return use(symbol, nullptr, site);
  if (context_.kind != world_) return use(symbol, self(at(node)), site);
  error(Code::UnknownName, nameAt(node),
        "`{0}` belongs to an agent, and this code is the world's; say whose, as in `sheep.{0}`", node.text());
  return abandon(site);
}

const Expr* Checker::valueWord(const Syntax& node) {
  if (node.text() == "none") return make(Op::Literal, at(node), types_.none);
  if (node.text() == "true" || node.text() == "false") {
    Expr* literal = make(Op::Literal, at(node), types_.boolean);
    literal->hold(std::int64_t(node.text() == "true"));
    return literal;
  }
  if (node.text() == "self" && context_.kind != world_) return self(at(node));
  if (node.text() == "self") {
    error(Code::Misplaced, at(node), "`self` is the agent whose code runs, but this code is the world's");
  } else {
    error(Code::Misplaced, at(node), "`{0}` is followed by a dot and a name, as in `{0}.feed`", node.text());
  }
  return faulty(at(node));
}

const Expr* Checker::unknownName(const Site& site, const Type* hint) {
  const Syntax& node = *site.name;
  if (entry(context_.kind).opaque || entry(selfKind()).opaque || (hint == types_.error && !site.called()))
    return abandon(site);
  for (const auto& [theirs, ours] : kForeignWords) {
    if (theirs != node.text() || incomplete_ || damagedWords_.find(this, theirs)) continue;
    error(Code::UnknownName, nameAt(node), "nothing here is named `{}`; Muster writes `{}`", theirs, ours)
        .fixes.push_back(changeTo(ours, nameAt(node)));
    return abandon(site);
  }
  Names candidates;
  std::string message = fmt::format("nothing here is named `{}`", node.text());
  if (hint == types_.text && !site.called())
    message += fmt::format(" (a text goes in quotes, as in \"{}\")", node.text());
  if (node.text() == "it")
    message = "`it` stands for an element only after `where`, or in a function over a set such as `sum`";
  if (syntax::isTimeUnit(node.text())) message += fmt::format("; for a length of time, write `1 {}`", node.text());
  if (context_.kind && context_.kind->binds)
    message += fmt::format(" (a member of `{}` needs a mark, such as MUSTER_ACTION)", context_.kind->binds->name);
  if (node.text() == "clock") message = "`clock` is followed by `.step`, `.now` or `.length`";
  if (suggests()) {
    if (const Enum* wanted = hint ? unwrapped(hint)->enumeration : nullptr) {
      candidates = namesOf(wanted->values);
      if (nearestName(node.text(), candidates).empty())
        message += fmt::format("; `{}` has {}", wanted->name, listOfNames(candidates));
    }
    for (std::size_t place = bindings_.size(); place > context_.firstLocal; --place)
      candidates.push_back(bindings_[place - 1].name);
    for (const Symbol* symbol : namesIn(model_, index_, context_.kind)) candidates.push_back(symbol->name);
    candidates.insert(candidates.end(), passedOver_.begin(), passedOver_.end());
    if (const Binding* it = findLocal("it");
        it && is(it->local->type, TypeKind::Agent) && findMember(it->local->type->agent, node.text())) {
      error(Code::UnknownName, nameAt(node), "{}; for the element's own, write `it.{}`", message, node.text())
          .fixes.push_back({fmt::format("Change to `it.{}`", node.text()),
                            {{{context_.file, node.begin, node.begin}, "it."}},
                            true});
      return abandon(site);
    }
    const auto owner = std::find_if(model_.kinds.begin(), model_.kinds.end(),
                                    [&](const Kind* kind) { return !kind->builtIn && names_.find(kind, node.text()); });
    if (owner != model_.kinds.end()) message += fmt::format(" (`{}` has a member of that name)", (*owner)->name);
  }
  unknown(Code::UnknownName, node, std::move(message), candidates);
  return abandon(site);
}

/// A member, or a built-in function, which has no receiver.
const Expr* Checker::use(const Symbol* symbol, const Expr* receiver, const Site& site) {
  refer(nameAt(*site.name), symbol);
  if (const Operation* operation = asOperation(symbol)) return call(operation, receiver, site);
  if (const Builtin* function = asBuiltin(symbol)) return builtin(function, receiver, site);
  const bool machine = symbol->symbolKind == SymbolKind::Machine;
  if (machine && site.whole != machineTested_) {
    error(Code::TypeMismatch, nameAt(*site.name),
          "`{0}` is a state machine; ask which state it is in, as in `{0} is resting`", symbol->name);
    return abandon(site);
  }
  const Op op = machine ? Op::InState : symbol->symbolKind == SymbolKind::Field ? Op::Field : Op::Attribute;
  Expr* result = make(op, at(*site.whole), machine ? types_.boolean : symbol->type, {receiver});
  result->hold(symbol);
  if (isStereotype(ownerOf(symbol)) && (receiver->op != Op::Self || !isStereotype(context_.kind)))
    detailsOf(result).integer = 1;
  const Attribute *attribute = asAttribute(symbol), *current = context_.initialising;
  if (attribute && current && attribute->owner == current->owner &&
      (receiver->op == Op::Self || receiver->op == Op::World) && entry(attribute).hasInitial &&
      entry(attribute).place >= entry(current).place && isTag(attribute) == isTag(current)) {
    error(Code::CircularDefinition, nameAt(*site.name),
          "`{}` has no value yet: initial values are worked out from the top down", symbol->name);
    return abandon(site);
  }
  return site.called() ? wrongCall(site, result) : result;
}

const Expr* Checker::wrongCall(const Site& site, const Expr* callee) {
  if (!failed(callee))
    error(Code::WrongArguments, at(*site.whole), "`{}` is {}, so it takes no brackets", site.name->text(),
          phrase(callee->type));
  return abandon(site);
}

const Expr* Checker::useGlobal(const Symbol* symbol, const Site& site) {
  const Syntax& node = *site.name;
  if (site.called()) return wrongCall(site, useGlobal(symbol, {&node, &node}));
  if (const auto* value = as<EnumValue>(symbol, SymbolKind::EnumValue)) {
    if (!value->namesake) return enumLiteral(value, node);
    const std::string one = fmt::format("{}.{}", nameOf(value->namesake->type), node.text()),
                      other = fmt::format("{}.{}", nameOf(value->type), node.text());
    error(Code::AmbiguousName, at(node), "`{}` could be `{}` or `{}`; write which", node.text(), one, other).fixes = {
        changeTo(one, at(node)), changeTo(other, at(node))};
    return faulty(at(node));
  }
  if (symbol->symbolKind == SymbolKind::Local) {
    refer(nameAt(node), input_.wantsIndex ? findLocal(node.text())->shown : symbol);
    return localValue(static_cast<const Local*>(symbol), at(node));
  }
  refer(nameAt(node), symbol);
  switch (symbol->symbolKind) {
    case SymbolKind::Constant:
    case SymbolKind::Probe: return namedValue(symbol, node);
    case SymbolKind::Kind: return everyAgent(asKind(symbol), at(node));
    case SymbolKind::Table: return rows(symbol, at(node));
    case SymbolKind::Raster:
      error(Code::TypeMismatch, at(node), "`{0}` is a raster; read it at a point, as in `{0}.at(position)`",
            node.text());
      return faulty(at(node));
    default: return everyValue(*static_cast<const Enum*>(symbol), at(node));
  }
}

const Expr* Checker::everyValue(const Enum& enumeration, SourceRange range) {
  const std::size_t mark = operands_.size();
  for (const Symbol* value : enumeration.values) {
    Expr* literal = make(Op::Literal, range, enumeration.type);
    literal->hold(std::int64_t(static_cast<const EnumValue*>(value)->place));
    operands_.push_back(literal);
  }
  return makeList(Op::List, range, types_.list(enumeration.type), mark);
}

/// A constant or a probe, which is checked now if it has not been.
const Expr* Checker::namedValue(const Symbol* symbol, const Syntax& node) {
  const Constant* constant = as<Constant>(symbol, SymbolKind::Constant);
  const Probe* probe = as<Probe>(symbol, SymbolKind::Probe);
  if ((constant ? entry(constant).progress : entry(probe).progress) == Progress::Checking) {
    error(Code::CircularDefinition, at(node), "`{}` is defined by way of itself", node.text());
    return faulty(at(node));
  }
  if (constant) checkConstant(constant);
  if (probe) checkProbe(probe, world_);
  Expr* result = make(Op::Constant, at(node), symbol->type);
  result->hold(symbol);
  if (probe || symbol->range.file == libraryFile_) {
    *result = *(probe ? probe->value : constant->value);
    result->range = at(node);
  }
  return result;
}

const Expr* Checker::everyAgent(const Kind* kind, SourceRange range) {
  if (isStereotype(kind)) {
    error(Code::TypeMismatch, range, "`{0}` is a stereotype; for those that carry it, write `{1} where it has {0}`",
          kind->name, kind->carrier == model_.agent ? "Kind" : kind->carrier->name);
    return faulty(range);
  }
  if (kind == model_.agent) {
    error(Code::InvalidKind, range,
          "`Agent` is only a type; for a set of several kinds, let them extend an `abstract agent`");
    return faulty(range);
  }
  if (kind == model_.cell && !hasSpace(range)) return faulty(range);
  Expr* all = make(Op::All, range, types_.list(kind->type));
  detailsOf(all).kind = kind;
  return all;
}

Expr* Checker::rows(const Symbol* table, SourceRange range) {
  Expr* result = make(Op::Rows, range, table->type);
  result->hold(table);
  return result;
}

const Expr* Checker::enumLiteral(const EnumValue* value, const Syntax& node) {
  refer(nameAt(node), value);
  Expr* literal = make(Op::Literal, at(node), value->type);
  literal->hold(std::int64_t(value->place));
  return literal;
}

void Checker::noteReceiver(const Syntax& node, const Type* type, const Symbol* symbol) {
  if (input_.wantsIndex) index_.receivers.push_back({nameAt(node), type, symbol});
}

const Expr* Checker::member(const Site& site) {
  const Syntax& node = *site.name;
  const Syntax& left = *node.child(0);
  if (left.kind == NodeKind::Name) {
    if (left.text() == "super") return superMember(site);
    if (left.text() == "world" || (left.text() == "self" && context_.kind == world_))
      return memberOf(make(Op::World, at(left), world_->type), site);
    const Symbol* owner = lookUp(left.text());
    if (!owner && left.text() == "clock") owner = clock_;
    const bool isStatic = owner && (asKind(owner) || owner->symbolKind == SymbolKind::Enum ||
                                    owner->symbolKind == SymbolKind::Table || owner->symbolKind == SymbolKind::Raster);
    if (isStatic) return staticMember(owner, site);
  }
  const Expr* receiver = value(&left);
  if (!node.has(Flag::Optional) || !is(receiver->type, TypeKind::Optional)) return memberOf(receiver, site);
  Local* held = makeLocal(nullptr, receiver->type->element);
  held->range = held->nameRange = at(left);
  const Expr* inner = memberOf(localValue(held, at(left)), site);
  if (failed(inner)) return inner;
  const bool awaitsState = inner->op == Op::InState;
  if (!awaitsState) inner = convert(inner, types_.optional(inner->type));
  Expr* chain = make(Op::Chain, at(*site.whole), inner->type, {receiver, inner});
  detailsOf(chain).local = held;
  return chain;
}

const Expr* Checker::staticMember(const Symbol* owner, const Site& site) {
  const Syntax& node = *site.name;
  const SourceRange left = at(*node.child(0));
  refer(left, owner);
  noteReceiver(node, nullptr, owner);
  if (owner->symbolKind == SymbolKind::Enum) {
    const auto* value = static_cast<const EnumValue*>(names_.find(owner, node.text()));
    if (!value) return unknownMember(site, {.symbol = owner}, owner->name);
    return site.called() ? wrongCall(site, enumLiteral(value, node)) : enumLiteral(value, node);
  }
  if (const Kind* kind = asKind(owner); kind && kind != clock_) {
    const Expr* all = everyAgent(kind, left);
    const Attribute* attribute = asAttribute(findMember(kind, node.text()));
    if (!attribute || failed(all) || site.called()) return eachMember(all, site);
    refer(nameAt(node), attribute);
    Expr* column = make(Op::Column, at(node), types_.list(attribute->type));
    detailsOf(column).kind = kind;
    detailsOf(column).symbol = attribute;
    return column;
  }
  const Group group = owner == clock_                          ? Group::Clock
                      : owner->symbolKind == SymbolKind::Table ? Group::Data
                                                               : Group::Raster;
  const Builtin* function = asBuiltin(findBuiltin(group, node.text()));
  if (!function && group == Group::Data) return eachMember(rows(owner, left), site);
  if (!function) return unknownMember(site, {.symbol = owner}, owner->name);
  refer(nameAt(node), function);
  if (!takes(site, function, function->parameters.size(), function->parameters.size())) return abandon(site);
  if (group == Group::Clock) {
    if (node.text() == "now") hasCalendar(at(node));
    return makeBuiltin(node.text() == "step"  ? "clock.step"
                       : node.text() == "now" ? "clock.now"
                                              : "clock.length",
                       at(*site.whole), function->type, {});
  }
  Expr* result = group == Group::Data ? make(Op::CurrentRow, at(*site.whole), owner->type->element)
                                      : make(Op::RasterAt, at(*site.whole), function->type,
                                             {expect(site.arguments[0], types_.vec, "at")});
  if (group == Group::Data && static_cast<const Table*>(owner)->time) hasCalendar(at(node));
  result->hold(owner);
  return result;
}

/// `Sheep.position` or `weather.rain`: the list of each one's.
const Expr* Checker::eachMember(const Expr* list, const Site& site) {
  if (failed(list)) return abandon(site);
  Local* element = makeLocal(nullptr, list->type->element);
  element->range = element->nameRange = list->range;
  const Expr* each = memberOf(localValue(element, list->range), site, false);
  if (failed(each)) return each;
  if (each->type == types_.nothing || each->op == Op::InState) {
    error(Code::TypeMismatch, at(*site.whole),
          "{0} is a whole set; take its elements one by one, as in `for x in {1} {{ x.{2} }}`", quoted(list->range),
          textOf(list->range), site.name->text());
    return faulty(at(*site.whole));
  }
  Expr* map = make(Op::Query, at(*site.whole), types_.list(each->type), {list, each});
  detailsOf(map).text = "map";
  detailsOf(map).local = element;
  return map;
}

const Expr* Checker::superMember(const Site& site) {
  const Syntax& node = *site.name;
  const Kind* parent = context_.kind->parent;
  if (!parent || parent == model_.agent) {
    if (!entry(context_.kind).opaque)
      error(Code::Misplaced, at(*node.child(0)), "`super` has no meaning here, since `{}` extends nothing",
            context_.kind->name);
    return abandon(site);
  }
  noteReceiver(node, parent->type, nullptr);
  const Symbol* symbol = findMember(parent, node.text());
  if (!symbol) return unknownMember(site, {.type = parent->type}, parent->name);
  const Operation* operation = asOperation(symbol);
  if (!operation) return use(symbol, self(at(*node.child(0))), site);
  refer(nameAt(node), operation);
  if (operation->abstract)
    error(Code::MissingOperation, nameAt(node), "`{}` is abstract in `{}`, so it has no body to call", node.text(),
          operation->owner->name);
  return call(operation, self(at(*node.child(0))), site, Op::SuperCall);
}

const Expr* Checker::memberOf(const Expr* receiver, const Site& site, bool noted) {
  const Syntax& node = *site.name;
  const Type* type = receiver->type;
  if (failed(receiver)) return abandon(site);
  if (noted)
    noteReceiver(node, receiver->op == Op::Self && isStereotype(context_.kind) ? context_.kind->type : unwrapped(type),
                 nullptr);
  const Key key(node.text());
  const Symbol* symbol = nullptr;
  switch (type->kind) {
    case TypeKind::Agent: {
      symbol = receiver->op == Op::Self ? findOwn(key) : findMember(type->agent, key);
      if (type->agent == world_) {
        if (symbol && !ownerOf(symbol)) return useGlobal(symbol, site);
        break;
      }
      if (symbol && (!site.called() || asOperation(symbol))) break;
      const Symbol* function = findBuiltin(Group::Placed, key);
      if (!function) function = findBuiltin(Group::Agent, key);
      if (function) symbol = function;
      if (symbol || (receiver->op == Op::Self && isStereotype(context_.kind))) break;
      // Failing those, an attribute or a machine of the one stereotype that has the name.
      int holders = 0;
      for (const Kind* other : model_.kinds) {
        const Symbol* carried = mayBeCarriedBy(other, type->agent) ? names_.find(other, key) : nullptr;
        if (carried) symbol = ++holders == 1 && ownerOf(carried) && !asOperation(carried) ? carried : nullptr;
      }
      break;
    }
    case TypeKind::Row: symbol = names_.find(type->table, key); break;
    case TypeKind::Vec: symbol = findBuiltin(Group::Vec, key); break;
    case TypeKind::Date: symbol = findBuiltin(Group::Date, key); break;
    case TypeKind::Optional: {
      const SourceRange after{context_.file, receiver->range.end, receiver->range.end};
      error(Code::TypeMismatch, receiver->range,
            "{} may be `none`; write `?.{}`, unwrap it with `if let`, or add `!` if it never is",
            quoted(receiver->range), node.text())
          .fixes = {{"Use `?.`, which gives `none` for `none`", {{after, "?"}}},
                    {"Add `!`, which stops the run on `none`", {{after, "!"}}}};
      return abandon(site);
    }
    default: break;
  }
  return symbol ? use(symbol, receiver, site) : unknownMember(site, {.type = type}, nameOf(type));
}

const Expr* Checker::unknownMember(const Site& site, const Receiver& receiver, std::string_view owner) {
  const Syntax& node = *site.name;
  const Kind* kind = receiver.type ? receiver.type->agent : asKind(receiver.symbol);
  if (kind && entry(kind).opaque) return abandon(site);
  std::string message = fmt::format("`{}` has nothing named `{}`", owner, node.text());
  if (receiver.type && is(receiver.type, TypeKind::Row)) {
    message = fmt::format("the declaration of `{}` names no column `{}`", receiver.type->table->name, node.text());
  } else if (receiver.type && receiver.type->element && (node.text() == "length" || node.text() == "size")) {
    message += "; for the number of its elements, write `count(...)`";
  } else if (findBuiltin(Group::Function, node.text()) && !kind) {
    message += fmt::format("; `{0}` is a function, written `{0}(...)`", node.text());
  } else if (receiver.type && is(receiver.type, TypeKind::List) && site.whole->kind == NodeKind::Call &&
             (node.text() == "append" || node.text() == "add" || node.text() == "push")) {
    message += "; to add an element, write `+= [...]`";
  } else if (receiver.type && is(receiver.type, TypeKind::List)) {
    message += fmt::format("; for each element's, write `map(..., it.{})`", node.text());
  } else if (kind && suggests()) {
    const auto holder = std::find_if(model_.kinds.begin(), model_.kinds.end(), [&](const Kind* other) {
      return (mayBeCarriedBy(other, kind) || isA(other, kind)) && names_.find(other, node.text());
    });
    if (holder != model_.kinds.end() && isStereotype(*holder)) {
      message += fmt::format(
          "; the stereotype `{}` has one, but others can read only an attribute, tag or state machine whose name no "
          "other stereotype has, so declare it in `{}`",
          (*holder)->name, owner);
    } else if (holder != model_.kinds.end()) {
      message +=
          fmt::format("; its subkind `{0}` has, so unwrap it first with `if let x = ... as {0}`", (*holder)->name);
    } else if (node.text() == "count") {
      message += fmt::format("; for their number, write `count({})`", owner);
    }
  }
  unknown(Code::UnknownName, node, std::move(message), suggests() ? namesOf(membersOf(index_, receiver)) : Names());
  return abandon(site);
}

}  // namespace muster::semantics
