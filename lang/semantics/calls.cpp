// Calls of operations and of the library's functions, and the creation of agents.
#include <utility>

#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

/// The library's `extend agent` blocks, in the order of Group.
constexpr std::string_view kGroups[] = {"", "space", "Agent", "placed", "vec", "date", "clock", "data", "raster"};

const Syntax* parameterType(const Builtin* function, std::size_t place) {
  return entry(function).node->list(0)[place]->child(0);
}

}  // namespace

void Checker::declareLibrary() {
  world_ = make<Kind>(SymbolKind::Kind, nullptr);
  world_->name = "world";
  world_->role = Kind::Role::World;
  world_->builtIn = world_->placeless = true;
  world_->type = types_.fresh({.kind = TypeKind::Agent, .agent = world_});
  world_->range = world_->nameRange = {FileId(input_.sources.empty() ? 0 : input_.sources.size() - 1)};
  model_.world = world_;
  model_.kinds.push_back(world_);

  const Within within(*this, {.file = libraryFile_});
  std::vector<const Kind*> tagBlocks;
  const SyntaxList nodes = tree(libraryFile_).root->children();
  for (const Syntax* node : nodes) {
    if (node->kind == NodeKind::Enum) declareEnum(*node);
    if (node->kind == NodeKind::Const) declareTopLevel(*node);
    if ((node->kind != NodeKind::Agent && node->kind != NodeKind::Stereotype) || node->has(Flag::Extend)) continue;
    Entry<Kind>* kind = declareKind(*node);
    if (isStereotype(kind) && kind->abstract) {
      declare(&tagBlocks_, kind);
      tagBlocks.push_back(kind);
      continue;
    }
    declareGlobal(kind);
    model_.kinds.push_back(kind);
    if (!isStereotype(kind)) kind->parts.clear();
  }
  model_.agent = asKind(names_.find(&library_, "Agent"));
  model_.cell = asKind(names_.find(&library_, "Cell"));
  entry(model_.cell).role = Kind::Role::Cell;
  entry(model_.cell).parent = model_.agent;
  clock_ = asKind(names_.find(&tagBlocks_, "clock"));
  index_.globals.push_back(clock_);
  for (const Kind* tags : tagBlocks) {
    entry(tags).carrier = model_.agent;
    declareMembers(entry(tags));
  }
  for (const Syntax* node : nodes) {
    if (node->kind == NodeKind::Function)
      startsIn(input_.bare, at(*node)) ? passedOver_.push_back(node->text()) : declareBuiltin(Group::Function, *node);
    if (node->kind != NodeKind::Agent) continue;
    const auto group = Group(std::find(std::begin(kGroups), std::end(kGroups), node->text()) - std::begin(kGroups));
    for (const Syntax* member : node->list(0)) declareBuiltin(group, *member);
  }
}

void Checker::declareBuiltin(Group group, const Syntax& node) {
  Entry<Builtin>* function = make<Builtin>(SymbolKind::Builtin, &node);
  function->group = group;
  function->signature = textOf(at(node)).substr(sizeof "abstract");
  function->action = node.kind == NodeKind::Action;
  function->type = function->action ? types_.nothing : typeOf(node.child(1));
  function->parameters = parametersOf(node);
  const Symbol*& first = names_.at(&groups_[std::size_t(group)], node.text());
  if (first) {
    function->doc = first->doc;
    entry(static_cast<const Builtin*>(first)).overload = function;
    return;
  }
  first = function;
  if (group <= Group::Space) return index_.globals.push_back(function);
  const TypeKind owner = group <= Group::Placed ? TypeKind::Agent
                         : group == Group::Vec  ? TypeKind::Vec
                         : group == Group::Date ? TypeKind::Date
                                                : TypeKind::Void;
  index_.builtinMembers.emplace_back(owner, function);
}

bool Checker::takes(const Site& site, const Symbol* callee, std::size_t fewest, std::size_t most) {
  const std::size_t given = site.arguments.size();
  if (given >= fewest && given <= most) return true;
  const std::size_t wanted = given < fewest ? fewest : most;
  const std::string count = wanted == 0   ? "no arguments"
                            : wanted == 1 ? "1 argument"
                                          : fmt::format("{} arguments", wanted);
  error(Code::WrongArguments, at(*site.whole), "`{}` takes {}{} but is given {}; it is `{}`", callee->name,
        fewest == most   ? ""
        : given < fewest ? "at least "
                         : "at most ",
        count, given == 0 ? "none" : std::to_string(given), signatureOf(*callee));
  return false;
}

void Checker::noteClue(const Syntax& node, const Type* type) {
  if (input_.wantsIndex && type && type != types_.error && type != types_.nothing && isSettled(type))
    index_.clues.push_back({at(node), type});
}

/// Looks through the arguments of a call that has failed, for the editor's sake, and says nothing about them.
const Expr* Checker::abandon(const Site& site) {
  const std::size_t said = diagnostics_.size();
  const bool outer = std::exchange(quiet_, true);
  for (const Syntax* argument : site.arguments) {
    const Expr* given = expression(argument, types_.error);
    noteClue(*argument, given->type);
  }
  quiet_ = outer;
  // What is kept came from a constant or a probe that was checked on the way.
  const SourceRange call = at(*site.whole);
  const auto inside = [&](const Diagnostic& one) {
    return one.range.file == call.file && one.range.begin >= call.begin && one.range.end <= call.end;
  };
  diagnostics_.erase(std::remove_if(diagnostics_.begin() + std::ptrdiff_t(said), diagnostics_.end(), inside),
                     diagnostics_.end());
  return faulty(call);
}

const Expr* Checker::call(const Operation* operation, const Expr* receiver, const Site& site, Op op) {
  const std::size_t count = operation->parameters.size();
  if (operation->type == types_.error || !takes(site, operation, count, count)) return abandon(site);
  const std::size_t mark = operands_.size();
  operands_.push_back(receiver);
  for (std::size_t place = 0; place < count; ++place) {
    const Local& parameter = *operation->parameters[place];
    const Expr* argument = operation->primitive ? primitiveArgument(*site.arguments[place], parameter,
                                                                    operation->primitive->parameters[place].type)
                                                : expect(site.arguments[place], parameter.type, parameter.name);
    operands_.push_back(argument);
  }
  Expr* result = makeList(op, at(*site.whole), operation->type, mark);
  result->hold(operation);
  return result;
}

const Expr* Checker::builtin(const Builtin* function, const Expr* receiver, const Site& site) {
  const Group group = entry(function).group;
  const SourceRange range = nameAt(*site.name);
  if (group == Group::Space && !hasSpace(range)) return abandon(site);
  if (group == Group::Placed && !(function->action ? canMove(receiver, range) : isPlaced(receiver, range)))
    return abandon(site);
  if (const Expr* result = generic(function, receiver, site)) return result;
  if (!takes(site, function, function->parameters.size(), function->parameters.size())) return abandon(site);
  return plainBuiltin(function, receiver, site);
}

const Expr* Checker::plainBuiltin(const Builtin* function, const Expr* receiver, const Site& site) {
  const std::size_t mark = operands_.size();
  if (receiver) operands_.push_back(receiver);
  const std::size_t first = operands_.size();
  for (const Syntax* argument : site.arguments) {
    const Expr* checked = value(argument);
    operands_.push_back(checked);
  }
  const auto accepts = [&](const Builtin* candidate) {
    for (std::size_t place = 0; place < site.arguments.size(); ++place)
      if (!converts(operands_[first + place]->type, candidate->parameters[place]->type)) return false;
    return true;
  };
  const bool overloaded = function->overload != nullptr;
  if (overloaded && !accepts(function) && (accepts(function->overload) || function->type == types_.integer))
    function = function->overload;
  bool sound = true;
  for (std::size_t index = 0; index < site.arguments.size(); ++index) {
    const Expr*& argument = operands_[first + index];
    const Syntax* written = parameterType(function, index);
    argument = written->text() == "place" ? place(argument, written->has(Flag::Optional))
                                          : convert(argument, function->parameters[index]->type, function->name);
    sound &= !failed(argument);
  }
  Expr* result = makeList(Op::Builtin, at(*site.whole), overloaded && !sound ? types_.error : function->type, mark);
  detailsOf(result).text = function->name;
  if (const Known given = function->name == "chance" ? known(result->operands[0]) : Known{};
      given.state == Known::State::Number && !given.fromParameter && (given.number < 0 || given.number > 1))
    error(Code::OutOfRange, result->operands[0]->range,
          "the probability of `chance` must be from 0 to 1; for 30 in a hundred, write 0.3");
  return result;
}

bool Checker::hasSpace(SourceRange range) {
  if (spaceNode_.node || isModule() || incomplete_) return true;
  if (!quiet_ && !std::exchange(spaceMissed_, true))
    error(Code::MissingSpace, range,
          "{} needs a space, but this model has none; add one, as in `grid {{ width = 20, height = 20 }}`",
          quoted(range));
  return false;
}

bool Checker::isPlaced(const Expr* agent, SourceRange range) {
  if (!hasSpace(range)) return false;
  const Kind* kind = unwrapped(agent->type)->agent;
  if (agent->op == Op::Self && isStereotype(context_.kind)) entry(context_.kind).needsPlace = true;
  if (!entry(kind).placeless) return true;
  error(Code::MissingSpace, range, "{} needs a position, but {} has none", quoted(range),
        kind == world_
            ? "the world, whose code this is,"
            : fmt::format("the {} `{}`", kind->role == Kind::Role::Link ? "link" : "unplaced agent", kind->name));
  return false;
}

bool Checker::canMove(const Expr* agent, SourceRange range) {
  if (agent->type->agent != model_.cell) return isPlaced(agent, range);
  error(Code::ReadOnly, range, "a cell cannot move");
  return false;
}

const Expr* Checker::place(const Expr* value, bool optional) {
  if (optional && value->type == types_.none) return convert(value, types_.optional(types_.vec));
  const Type* type = unwrapped(value->type);
  if (type != types_.vec && !is(type, TypeKind::Agent)) return wrongType(value, "an agent, a cell or a `vec`");
  if (!optional && type != value->type) return mismatch(value, type, {});
  return type == types_.vec || isPlaced(value, value->range) ? value : faulty(value->range);
}

const Expr* Checker::create(const Syntax& node) {
  const Expr* count = node.child(0) ? expect(node.child(0), types_.integer, "create") : nullptr;
  if (const Known number = known(count); number.state == Known::State::Number && number.number < 0)
    error(Code::OutOfRange, count->range, "the number of agents to create must not be negative");
  const Kind* kind = kindNamed(node.child(1), false);
  if (!kind) return faulty(at(node));
  noteUse(kind, true);
  const SourceRange name = at(*node.child(1));
  if (kind->abstract || kind == model_.cell) {
    error(
        Code::InvalidKind, name, "`{}` cannot be created: {}", kind->name,
        kind->abstract ? "it is abstract, so create one of the kinds that extend it" : "the space makes its own cells");
    return faulty(at(node));
  }
  const Syntax* braces = node.child(2);
  if (braces && input_.wantsIndex) index_.values.push_back({at(*braces), kind});
  std::vector<NamedValue> values;
  bool sound = true;
  for (const Syntax* named : node.list(2)) {
    if (!isFirstValue(*braces, *named)) continue;
    values.push_back(creationValue(kind, *named));
    sound &= values.back().value != nullptr;
  }
  if (!sound) return faulty(at(node));
  Names missing;
  for (const Attribute* attribute : requiredOf(kind))
    if (!braces || !firstValues_.find(braces, attribute->name)) missing.push_back(attribute->name);
  if (!missing.empty()) reportMissing(Code::MissingValue, kind, missing, {braces, name, node.end});
  Expr* result = make(Op::Create, at(node), count ? types_.nothing : kind->type, {count});
  detailsOf(result).kind = kind;
  detailsOf(result).values = arena_.copy(values);
  return result;
}

/// Its value is null when the name is wrong.
NamedValue Checker::creationValue(const Kind* kind, const Syntax& node) {
  NamedValue named{.name = node.text(), .range = at(node)};
  const Symbol* symbol = findMember(kind, node.text());
  if (const Attribute* attribute = asAttribute(symbol)) {
    refer(nameAt(node), attribute);
    named.symbol = attribute;
    noteUse(attribute, true);
    named.value = expect(node.child(0), attribute->type, node.text());
    given_.push_back({attribute, named.value});
    if (attribute->primitive && attribute->primitive->readOnly)
      error(Code::ReadOnly, nameAt(node), "`{}` is `const` in C++", node.text());
  } else if (node.text() == "position" || node.text() == "shape") {
    refer(nameAt(node), findBuiltin(Group::Placed, node.text()));
    isPlaced(make(Op::Create, at(node), kind->type), nameAt(node));
    named.value = expect(node.child(0), node.text() == "shape" ? types_.shape : types_.vec, node.text());
  } else if (!entry(kind).opaque) {
    Names candidates;
    if (suggests())
      for (const Attribute* other : allMembers(kind, &Kind::attributes)) candidates.push_back(other->name);
    if (!kind->unplaced) candidates.insert(candidates.end(), {"position", "shape"});
    unknown(Code::UnknownName, node, fmt::format("`{}` has no attribute named `{}`", kind->name, node.text()),
            candidates);
  }
  return named;
}

}  // namespace muster::semantics
