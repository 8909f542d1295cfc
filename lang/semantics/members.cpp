// The members of kinds and of the world: attributes, operations and probes, and what overrides what.
#include "lang/base/edits.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

constexpr int kMaxProbeSize = 2000;

bool sameSignature(const Operation& a, const Operation& b) {
  const auto same = [](const Type* x, const Type* y) {
    return x == y || is(x, TypeKind::Error) || is(y, TypeKind::Error);
  };
  if (is(a.type, TypeKind::Error) || is(b.type, TypeKind::Error)) return true;
  return acts(&a) == acts(&b) && same(a.type, b.type) &&
         std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(), b.parameters.end(),
                    [&](const Local* x, const Local* y) { return same(x->type, y->type); });
}

}  // namespace

std::vector<const Attribute*> requiredOf(const Kind* kind) {
  std::vector<const Attribute*> required = kind->parent ? requiredOf(kind->parent) : std::vector<const Attribute*>();
  required.insert(required.end(), entry(kind).required.begin(), entry(kind).required.end());
  return required;
}

void Checker::declareMembers(Entry<Kind>& kind) {
  stopIfCancelled();
  if (kind.parent) kind.key = entry(kind.parent).key;
  if (kind.role == Kind::Role::Link && kind.parent->role != Kind::Role::Link) {
    for (const auto& [name, end] : {std::pair{"source", kind.source}, std::pair{"target", kind.target}}) {
      Entry<Attribute>* attribute = make<Attribute>(SymbolKind::Attribute, nullptr);
      attribute->name = name;
      attribute->doc =
          attribute->name == "source" ? "The agent that the link starts from." : "The agent that the link leads to.";
      attribute->range = attribute->nameRange = {kind.range.file, kind.nameRange.end, kind.nameRange.end};
      attribute->linkEnd = true;
      if (end) attribute->type = end->type;
      addAttribute(kind, attribute);
    }
  }
  declarePrimitives(kind);
  for (const Written& part : kind.parts) {
    const Within within(*this, {.file = part.file, .kind = &kind});
    if (&kind == world_) {
      declareMember(kind, *part.node);
      continue;
    }
    if (startsIn(input_.bare, at(part))) {
      kind.opaque = true;
      continue;
    }
    if (keepsScopes_) index_.kinds.push_back({at(part), &kind});
    for (const Syntax* node : part.node->list(0)) declareMember(kind, *node);
  }
}

void Checker::declareMember(Entry<Kind>& kind, const Syntax& node) {
  Symbol* symbol = nullptr;
  if ((node.kind == NodeKind::Tag || node.kind == NodeKind::Constraint) && !isStereotype(&kind)) {
    error(Code::Misplaced, headOf(node), "only a stereotype has a {}",
          node.kind == NodeKind::Tag ? "tag; an agent or the world has an `attribute`"
                                     : "constraint; use `expect` in a `step`");
    damagedWords_.at(this, node.text()) = true;
    return;
  }
  switch (node.kind) {
    case NodeKind::Attribute:
    case NodeKind::Tag:
    case NodeKind::Channel: symbol = declareAttribute(kind, node); break;
    case NodeKind::Action:
    case NodeKind::Test:
    case NodeKind::Function:
    case NodeKind::Activity: symbol = declareOperation(kind, node); break;
    case NodeKind::States: symbol = declareMachine(kind, node); break;
    case NodeKind::Application:
      symbol = declareApplication(kind, node);
      if (!symbol) return;
      break;
    case NodeKind::Probe: {
      Probe* probe = make<Probe>(SymbolKind::Probe, &node);
      symbol = probe;
      const Symbol* inherited = nullptr;
      for (const Kind* above = kind.parent; above && !inherited; above = above->parent)
        inherited = names_.find(&above->probes, node.text());
      if (inherited) duplicate(node.text(), probe->nameRange, inherited->nameRange);
      if (node.text() == "step")
        error(Code::DuplicateName, nameAt(node),
              "the results already have a column `step`; give this probe another name");
      if (declare(&kind.probes, probe)) kind.probes.push_back(probe);
      break;
    }
    case NodeKind::Start:
      if (!node.text().empty() || node.child(1) || node.child(2))
        error(Code::Misplaced, headOf(node), "only a `start` at the top level has a name or an order");
      break;
    default: break;
  }
  members_.push_back({{&node, context_.file}, &kind, symbol});
}

Symbol* Checker::declareAttribute(Entry<Kind>& kind, const Syntax& node) {
  if (Symbol* refined = refinePrimitive(kind, node)) return refined;
  Entry<Attribute>* attribute = make<Attribute>(SymbolKind::Attribute, &node);
  attribute->key = node.has(Flag::Key);
  attribute->hasInitial = node.child(1) != nullptr;
  const std::string_view typeName = node.child(0) ? node.child(0)->text() : "";
  if (node.kind == NodeKind::Channel) {
    attribute->role = Attribute::Role::Channel;
    attribute->type = types_.real;
    if (const Symbol* shared = findMember(&kind, node.text()); isChannel(shared)) {
      refer(nameAt(node), shared);
      return nullptr;
    }
  } else if (node.kind == NodeKind::Tag && (typeName == "attribute" || (typeName == "source" && kind.builtIn))) {
    attribute->role = typeName == "source" ? Attribute::Role::SourceTag : Attribute::Role::AttributeTag;
    attribute->type = typeName == "source" ? types_.list(types_.real) : types_.real;
    if (node.child(0)->has(Flag::Optional) || node.child(2) || node.has(Flag::Live))
      error(Code::TypeMismatch, at(*node.child(0)), "a tag of type `attribute` takes no `?`, range or `live`");
  } else {
    if (node.kind == NodeKind::Tag)
      attribute->role = node.has(Flag::Live) ? Attribute::Role::LiveTag : Attribute::Role::Tag;
    const Type* type = typeOf(node.child(0));
    if (!node.has(Flag::Damaged)) attribute->type = type;
  }
  if (node.text() == "position" && !kind.unplaced && &kind != world_ && !isStereotype(&kind))
    error(Code::DuplicateName, nameAt(node),
          "every agent in a space already has a `position`; remove or rename this one");
  addAttribute(kind, attribute);
  return attribute;
}

void Checker::addAttribute(Entry<Kind>& kind, Entry<Attribute>* attribute) {
  attribute->owner = &kind;
  attribute->place = kind.attributes.size();
  if (!addMember(kind, attribute)) return;
  kind.attributes.push_back(attribute);
  if (attribute->key) checkKey(kind, attribute);
  const Syntax* type = attribute->node ? attribute->node->child(0) : nullptr;
  const bool mayBeLeft = attribute->hasInitial || attribute->primitive || isChannel(attribute) ||
                         (type && (type->has(Flag::Optional) || attribute->type == types_.error));
  if (mayBeLeft) return;
  if (isTag(attribute) || kind.role == Kind::Role::Agent || kind.role == Kind::Role::Link)
    return kind.required.push_back(attribute);
  if (attribute->type != types_.error)
    error(Code::MissingValue, attribute->nameRange,
          "`{}` needs an initial value after `=`, since no `create` can give it one", attribute->name);
}

void Checker::checkKey(Entry<Kind>& kind, const Attribute* attribute) {
  const Type* type = attribute->type;
  if (kind.role != Kind::Role::Agent && kind.role != Kind::Role::Link) {
    error(Code::Misplaced, attribute->nameRange, "only an agent or a link that is created can have a key");
  } else if (kind.key) {
    error(Code::DuplicateName, attribute->nameRange, "`{}` already has the key `{}`", kind.name, kind.key->name);
  } else if (type != types_.integer && type != types_.text && type != types_.vec && !is(type, TypeKind::Enum) &&
             type != types_.error) {
    error(Code::TypeMismatch, attribute->nameRange, "a key is an `int`, a `text`, a `vec` or an enum, but this is {}",
          phrase(type));
  }
  if (!kind.key) kind.key = attribute;
}

std::span<const Local* const> Checker::parametersOf(const Syntax& operation) {
  std::vector<const Local*> parameters;
  for (const Syntax* parameter : operation.list(0))
    parameters.push_back(makeLocal(parameter, typeOf(parameter->child(0))));
  return arena_.copy(parameters);
}

Symbol* Checker::declareOperation(Entry<Kind>& kind, const Syntax& node) {
  using enum Operation::Role;
  Operation* operation = make<Operation>(SymbolKind::Operation, &node);
  operation->role = node.kind == NodeKind::Action     ? Action
                    : node.kind == NodeKind::Test     ? Test
                    : node.kind == NodeKind::Function ? Function
                                                      : Activity;
  operation->owner = &kind;
  operation->abstract = node.has(Flag::Abstract);
  operation->type = operation->role == Test ? types_.boolean : types_.nothing;
  if (operation->role != Activity) {
    operation->parameters = parametersOf(node);
    if (const Syntax* result = node.child(1)) {
      const Type* type = typeOf(result);
      if (operation->role != Function && type != operation->type && type != types_.error) {
        error(Code::TypeMismatch, at(*result), "{}; to give {}, declare a `function`",
              operation->role == Test ? "a test gives true or false" : "an action gives no value", phrase(type));
        type = types_.error;
      }
      operation->type = type;
    }
  }
  if (node.has(Flag::Damaged)) operation->type = types_.error;
  if (operation->abstract && !kind.abstract)
    error(Code::MissingOperation, nameAt(node),
          "`{}` has no body, so it needs to be in an `abstract` kind or stereotype", node.text());
  addOperation(kind, operation);
  return operation;
}

void Checker::addOperation(Entry<Kind>& kind, const Operation* operation) {
  const Operation* inherited = asOperation(findMember(kind.parent, operation->name));
  if (inherited && !sameSignature(*inherited, *operation))
    error(Code::TypeMismatch, operation->primitive ? kind.nameRange : operation->nameRange,
          "`{}` overrides `{}` of `{}`, so it must have the same form", operation->name, signatureOf(*inherited),
          inherited->owner->name)
        .notes.push_back({inherited->nameRange, "it is declared here"});
  if (inherited) entry(inherited).overridden = true;
  if (addMember(kind, operation)) kind.operations.push_back(operation);
}

bool Checker::addMember(const Kind& kind, const Symbol* member) {
  const Symbol* inherited = findMember(kind.parent, member->name);
  if (inherited && (inherited->symbolKind != member->symbolKind || asAttribute(member))) {
    duplicate(member->name, member->nameRange, inherited->nameRange);
    return false;
  }
  return declare(&kind, member);
}

void Checker::checkComplete(const Kind& kind) {
  if (kind.abstract || entry(&kind).opaque) return;
  Names missing;
  std::string stubs;
  for (const Kind* above = kind.parent; above && above->abstract; above = above->parent) {
    for (const Operation* operation : above->operations) {
      if (!operation->abstract || findMember(&kind, operation->name) != operation) continue;
      missing.push_back(operation->name);
      const std::string head = signatureOf(*operation).substr(sizeof "abstract");
      stubs += fmt::format("{}{} {}", stubs.empty() ? "" : "\n", head,
                           operation->role == Operation::Role::Test ? "= false" : "{ }");
    }
  }
  if (missing.empty()) return;
  Diagnostic& diagnostic =
      error(Code::MissingOperation, kind.nameRange, "`{}` inherits the abstract {}, and must give {} a body", kind.name,
            listOfNames(missing), missing.size() == 1 ? "it" : "each");
  const Syntax* node = entry(&kind).node;
  if (node->child(0) && !syntaxErrors_ && suggests())
    diagnostic.fixes.push_back(
        {"Add the missing operations", {appendInsideBraces(tree(kind.range.file).source.text, kind.range, stubs)}});
}

void Checker::checkAttribute(Entry<Attribute>& attribute) {
  const Syntax& node = *attribute.node;
  if (attribute.role == Attribute::Role::AttributeTag) {
    if (node.child(1)) attribute.initial = attributeTag(*node.child(1), selfKind(), false);
    return;
  }
  attribute.bounds = boundsOf(node.child(2), attribute.type);
  if (node.child(3)) {
    attribute.next = expect(node.child(3), attribute.type, attribute.name);
    if (attribute.key)
      error(Code::ReadOnly, at(*node.child(3)), "the key `{}` never changes, so it has no `next`", attribute.name);
  }
  if (!node.child(1)) return;
  context_.initialising = &attribute;
  attribute.initial = expect(node.child(1), attribute.type, attribute.name);
  given_.push_back({&attribute, attribute.initial});
}

Bounds Checker::boundsOf(const Syntax* node, const Type* type) {
  const Syntax* range = node ? node->child(0) : nullptr;
  if (!range) return {};
  type = unwrapped(type);
  if (!isNumber(type) && type != types_.date && type != types_.duration && type != types_.error) {
    error(Code::TypeMismatch, at(*node), "only a number, a date or a duration has a range, but this is {}",
          phrase(type));
    return {};
  }
  const auto end = [&](const Syntax* written) { return written ? expect(written, type) : nullptr; };
  const Bounds bounds{end(range->child(0)), end(range->child(1)), node->has(Flag::Clamp)};
  const Known low = known(bounds.low), high = known(bounds.high);
  if (low.state == Known::State::Number && high.state == Known::State::Number && low.scale == high.scale &&
      low.number > high.number) {
    error(Code::OutOfRange, at(*range), "this range holds nothing, since its low end is above its high end");
    return {};
  }
  return bounds;
}

void Checker::checkOperation(Entry<Operation>& operation) {
  const Syntax& node = *operation.node;
  if (operation.role == Operation::Role::Activity) {
    operation.activity = activity(operation, node);
    return;
  }
  const Scope scope(*this, node.end);
  for (const Local* parameter : operation.parameters) declareLocal(parameter, parameter->range.end);
  const Syntax* body = node.child(2);
  if (!body) return;
  context_.result = operation.type;
  if (body->kind == NodeKind::Block || acts(&operation)) {
    operation.body = block(body);
    if (!acts(&operation)) checkReturns(operation);
  } else {
    operation.body = single(make(StatementKind::Return, at(*body), expect(body, operation.type, operation.name)));
  }
}

void Checker::checkProbe(const Probe* probe, const Kind* owner) {
  Entry<Probe>& checked = entry(probe);
  if (checked.progress != Progress::Waiting) return;
  checked.progress = Progress::Checking;
  const Within within(*this, {.file = probe->range.file, .kind = owner, .seesProbes = true});
  checked.value = settledValue(checked.node->child(0));
  if (checked.node->has(Flag::Damaged)) checked.value = faulty(checked.value->range);
  if (findPart(checked.value,
               [&](const Expr& part) { return part.op != Op::Literal && ++checked.size > kMaxProbeSize; })) {
    error(Code::LimitExceeded, probe->nameRange, "this probe is too large; move parts of it into functions");
    checked.value = faulty(checked.value->range);
  }
  checked.type = checked.value->type;
  if (const Syntax* every = checked.node->child(1)) {
    const Within ofWorld(*this, {.file = probe->range.file});
    checked.every = expect(every, types_.duration, "every");
    checkSpan(checked.every, "`every`");
  }
  checked.progress = Progress::Done;
}

void Checker::checkChart(const Syntax& node) {
  Chart chart{node.child(0) ? node.child(0)->text() : ""};
  for (const Syntax* name : node.list(1)) {
    const Probe* probe = as<Probe>(names_.find(&world_->probes, name->text()), SymbolKind::Probe);
    if (!probe) {
      Names candidates;
      if (suggests())
        for (const Probe* other : world_->probes) candidates.push_back(other->name);
      unknown(Code::UnknownName, *name,
              fmt::format("a chart shows the world's probes, and none is named `{}`", name->text()), candidates);
      continue;
    }
    refer(nameAt(*name), probe);
    const Type* type = unwrapped(probe->type);
    if (!isNumber(type) && type != types_.boolean && type != types_.error)
      error(Code::TypeMismatch, at(*name), "a chart shows numbers, but `{}` is {}", name->text(), phrase(probe->type));
    chart.probes.push_back(probe);
  }
  model_.charts.push_back(std::move(chart));
}

}  // namespace muster::semantics
