// Stereotypes as they are applied, and tagged values wherever they stand.
#include <utility>

#include "lang/base/text.hpp"
#include "lang/semantics/checker.hpp"
#include "lang/semantics/colours.hpp"

namespace muster::semantics {
namespace {

bool isBuiltIn(const Application& application, std::string_view name) {
  return application.stereotype && application.stereotype->builtIn && application.stereotype->name == name;
}

/// What a tag's type is called in its declaration. The library has some that no value has, such as `layers`.
std::string_view writtenType(const Attribute* tag) {
  const Syntax* type = entry(tag).node->child(0);
  return type ? type->text() : "";
}

/// An example of a value, to fill a gap that the modeller then edits.
std::string placeholderFor(const Type* type) {
  switch (type->kind) {
    case TypeKind::Int:
    case TypeKind::Real: return "0";
    case TypeKind::Bool: return "false";
    case TypeKind::Text: return "\"\"";
    case TypeKind::Vec: return "vec(0, 0)";
    case TypeKind::Date: return "2025-01-01";
    case TypeKind::Duration: return "1 day";
    case TypeKind::List: return "[]";
    case TypeKind::Dictionary: return "[:]";
    case TypeKind::Enum:
      return type->enumeration->values.empty() ? "none" : std::string(type->enumeration->values[0]->name);
    case TypeKind::Optional: return placeholderFor(type->element);
    default: return "none";
  }
}

}  // namespace

Symbol* Checker::declareApplication(Entry<Kind>& kind, const Syntax& node) {
  Application* application = make<Application>(SymbolKind::Application, &node);
  application->stereotype = kindNamed(node.child(0), true);
  if (!application->stereotype) {
    damagedWords_.at(this, node.text()) = true;
    entry(&kind).faultyApplication = true;
    return nullptr;
  }
  if (node.text().empty()) application->nameRange = at(*node.child(0));
  if (&kind == world_) {
    error(Code::MisappliedStereotype, at(*node.child(0)),
          "a stereotype goes inside the braces of the kind that carries it");
    return nullptr;
  }
  // An unnamed one is known by its stereotype, but built-in ones may repeat.
  const bool repeats = node.text().empty() && application->stereotype->builtIn;
  const std::string_view name =
      node.text().empty() ? arena_.keep(fmt::format("<<{}>>", node.child(0)->text())) : node.text();
  if (const Symbol* first = repeats ? nullptr : applicationNamed(&kind, name)) {
    if (!node.text().empty()) {
      duplicate(name, application->nameRange, first->nameRange);
    } else {
      error(Code::DuplicateName, application->nameRange,
            "`{}` already has `{}`; to have it twice, give each a name, as in `{} second`", kind.name, name, name)
          .notes.push_back({first->nameRange, "the other is here"});
    }
  }
  names_.at(&kind.applications, name) = application;
  if (!node.text().empty()) refer(nameAt(node), application, true);
  kind.applications.push_back(application);
  return application;
}

const Symbol* Checker::applicationNamed(const Kind* kind, const Key& name) const {
  for (; kind; kind = kind->parent)
    if (const Symbol* application = names_.find(&kind->applications, name)) return application;
  return nullptr;
}

void Checker::checkApplication(Entry<Application>& application, const Kind* carrier, bool late) {
  const Syntax& node = *application.node;
  const Scope scope(*this, node.end);
  Local* it = makeLocal(nullptr, carrier ? carrier->type : types_.error);
  it->range = it->nameRange = application.nameRange;
  application.carrier = it;
  bind("it", it, node.begin);
  if (!carrier || !fits(application, carrier, late)) return;
  const Applying applying{&application, carrier, late};
  const auto values =
      tagValues(application.stereotype, node.list(1), {node.child(1), at(*node.child(0)), node.end}, &applying);
  application.values.assign(values.begin(), values.end());
  carried_.push_back(applying);
  noteUse(application.stereotype, true);
  if (isBuiltIn(application, "Emerge")) noteUse(carrier, true);
  if (isBuiltIn(application, "Emerge") || isBuiltIn(application, "Replicate")) checkBirths(application, carrier);
}

bool Checker::fits(const Application& application, const Kind* carrier, bool late) {
  const Kind* stereotype = application.stereotype;
  const SourceRange range = at(*entry(&application).node->child(0));
  const auto refuse = [&](std::string_view why) {
    error(Code::MisappliedStereotype, range, "`{}` cannot be put on `{}`: {}", stereotype->name, carrier->name, why);
    return false;
  };
  if (entry(stereotype).opaque || entry(carrier).opaque) return false;
  if (stereotype->abstract) return refuse("it is abstract, so apply one of the stereotypes that extend it");
  if (!isA(carrier, stereotype->carrier)) return refuse(fmt::format("it is for `{}`", stereotype->carrier->name));
  if (!stereotype->builtIn || stereotype->name == "Show") return true;
  if (carrier == model_.cell) return refuse("cells do not move, feed, breed or die");
  if (stereotype->name == "Emerge" && (late || isStereotype(context_.kind) || carrier->abstract))
    return refuse("it goes in the declaration of a kind that can be created");
  if (stereotype->name == "Perish" || stereotype->name == "Replicate") return true;
  if (entry(carrier).placeless) return refuse("it needs an agent with a position");
  if (isStereotype(context_.kind) && !late) entry(context_.kind).needsPlace = true;
  hasSpace(range);
  return true;
}

bool Checker::isFirstValue(const Syntax& braces, const Syntax& node) {
  if (node.text().empty()) return false;
  const Syntax* first = std::exchange(firstValues_.at(&braces, node.text()), &node);
  if (first)
    error(Code::DuplicateName, nameAt(node), "`{}` is given twice; remove one of the two", node.text())
        .notes.push_back({nameAt(*first), "the other is here"});
  return !first;
}

std::span<const NamedValue> Checker::tagValues(const Kind* stereotype, SyntaxList nodes, const Holder& holder,
                                               const Applying* applying) {
  const Syntax* braces = holder.braces;
  if (braces && input_.wantsIndex) index_.values.push_back({at(*braces), stereotype});
  std::vector<NamedValue> values;
  bool sound = true;
  for (const Syntax* node : nodes) {
    const Attribute* tag = asAttribute(findMember(stereotype, node->text()));
    if (!tag || !isTag(tag)) {
      Names tags;
      if (suggests())
        for (const Attribute* other : allMembers(stereotype, &Kind::attributes))
          if (isTag(other)) tags.push_back(other->name);
      const std::string choice =
          !tags.empty() && nearestName(node->text(), tags).empty() ? "; it has " + listOfNames(tags) : "";
      unknown(Code::UnknownTag, *node, fmt::format("`{}` has no tag `{}`{}", stereotype->name, node->text(), choice),
              tags);
      sound = false;
    } else if (isFirstValue(*braces, *node)) {
      refer(nameAt(*node), tag);
      const Expr* given = tagValue(tag, node->child(0), applying);
      sound &= given->op != Op::Error;
      values.push_back({tag->name, tag, given, at(*node)});
    }
  }
  const auto kept = arena_.copy(values);
  if (!sound) return kept;
  Names missing;
  for (const Attribute* tag : requiredOf(stereotype))
    if (!braces || !firstValues_.find(braces, tag->name)) missing.push_back(tag->name);
  if (missing.empty()) {
    tagged_.push_back({stereotype, kept, holder.name});
  } else {
    reportMissing(Code::MissingTag, stereotype, missing, holder);
  }
  return kept;
}

void Checker::reportMissing(Code code, const Kind* kind, const Names& names, const Holder& holder) {
  const auto& [braces, owner, end] = holder;
  std::string added;
  for (const std::string_view name : names)
    added += fmt::format("{}{} = {}", added.empty() ? "" : ", ", name, placeholderFor(findMember(kind, name)->type));
  Diagnostic& diagnostic = error(code, owner, "`{}` needs a value for {}", kind->name, listOfNames(names));
  TextEdit edit;
  if (!braces) {
    edit = {{owner.file, end, end}, fmt::format(" {{ {} }}", added)};
  } else if (braces->children().empty()) {
    edit = {{owner.file, braces->begin + 1, braces->begin + 1},
            fmt::format(" {}{}", added, braces->end == braces->begin + 2 ? " " : "")};
  } else {
    edit = {{owner.file, braces->children().back()->end, braces->children().back()->end}, ", " + added};
  }
  diagnostic.fixes.push_back({fmt::format("Add {}", listOfNames(names)), {std::move(edit)}});
}

const Expr* Checker::tagValue(const Attribute* tag, const Syntax* node, const Applying* applying) {
  if (!node || node->kind == NodeKind::Error) return faulty();
  if (tag->role == Attribute::Role::AttributeTag) return attributeTag(*node, applying->carrier, applying->late);
  if (tag->role == Attribute::Role::SourceTag) return sourceTag(*node, *applying->application);
  const Expr* given = tag->owner->builtIn ? builtInTagValue(tag, *node) : expect(node, tag->type, tag->name);
  if (applying && isBuiltIn(*applying->application, "Emerge")) {
    const Expr* own = findPart(given, [&](const Expr& part) {
      return part.op == Op::Self || part.symbol() == applying->application->carrier;
    });
    if (own)
      error(Code::Misplaced, own->range,
            "`Emerge` acts before its agent exists, so its tags cannot use the agent's own values");
  }
  if (tag->role != Attribute::Role::LiveTag || !applying->late) return given;
  const Expr* fleeting = findPart(given, [&](const Expr& part) {
    const bool outer = part.op == Op::Local && part.symbol() != applying->application->carrier &&
                       part.symbol()->range.begin < node->begin;
    return outer || part.op == Op::Self;
  });
  if (!fleeting) return given;
  error(Code::Misplaced, fleeting->range,
        "`{}` is worked out again at each use, when this is no longer at hand; use `it`, the carrier", tag->name);
  return faulty(given->range);
}

const Expr* Checker::builtInTagValue(const Attribute* tag, const Syntax& node) {
  const std::string_view type = writtenType(tag);
  if (type == "layers") return layersTag(node);
  if (type == "scenario") return scenarioValue(node);
  if (type == "any") {
    const Expr* shown = value(&node);
    const Type* plain = unwrapped(shown->type);
    if (isNumber(plain)) return convert(shown, plain == shown->type ? types_.real : types_.optional(types_.real));
    const bool fits = plain == types_.boolean || plain == types_.text || is(plain, TypeKind::Enum);
    return fits ? shown : wrongType(shown, "a number, an enum, a bool or a text");
  }
  const Expr* given = expect(&node, unwrapped(tag->type), tag->name);
  if (tag->name != "colour" && tag->name != "low" && tag->name != "high") return given;
  const auto check = [&](const Expr* choice, const auto& recur) -> void {
    if (choice->op == Op::Conditional) {
      recur(choice->operands[1], recur);
      recur(choice->operands[2], recur);
    } else if (const Known colour = known(choice);
               colour.state == Known::State::Text && !isColour(std::string(colour.text))) {
      Diagnostic& fault = error(Code::OutOfRange, choice->range,
                                "a colour is a name such as \"green\", or is written as in \"#2e7d32\"");
      if (const std::string_view nearest = nearestColour(colour.text); !nearest.empty() && choice->op == Op::Literal)
        fault.fixes.push_back(
            {fmt::format("Change to `{}`", nearest), {{choice->range, fmt::format("\"{}\"", nearest)}}});
    }
  };
  check(given, check);
  return given;
}

const Expr* Checker::attributeTag(const Syntax& node, const Kind* carrier, bool late) {
  const bool qualified =
      node.kind == NodeKind::Member && (node.child(0)->text() == "it" || node.child(0)->text() == "self");
  if (node.kind != NodeKind::Name && !qualified) {
    error(Code::TypeMismatch, at(node), "this tag takes the name of a numeric attribute of `{}`, not a value",
          carrier->name);
    return faulty(at(node));
  }
  const Symbol* symbol = late ? findMember(carrier, node.text()) : findOwn(node.text());
  if (!symbol && entry(context_.kind).opaque) return faulty(at(node));
  if (!symbol) return unknownMember({&node, &node}, {.type = carrier->type}, carrier->name);
  refer(nameAt(node), symbol);
  const Attribute* attribute = asAttribute(symbol);
  if (symbol->type == types_.error) return faulty(at(node));
  if (!attribute || !isNumber(attribute->type)) {
    error(Code::TypeMismatch, at(node), "this tag takes the name of a numeric attribute, but `{}` is {}", node.text(),
          attribute ? phrase(attribute->type) : "not an attribute");
    return faulty(at(node));
  }
  Expr* named = make(Op::Attribute, at(node), attribute->type,
                     {late ? localValue(findLocal("it")->local, at(node)) : self(at(node))});
  named->hold(attribute);
  return isAssignable(named) ? named : faulty(at(node));
}

const Expr* Checker::sourceTag(const Syntax& node, const Application& application) {
  const auto refuse = [&](Code code, std::string message) {
    report(code, at(node), std::move(message));
    return faulty(at(node));
  };
  const Syntax* owner = node.kind == NodeKind::Member ? node.child(0) : nullptr;
  const Kind* kind = owner && owner->kind == NodeKind::Name ? asKind(lookUp(owner->text())) : nullptr;
  if (!kind || isStereotype(kind)) {
    const Expr* global = value(&node);
    if (failed(global)) return global;
    const bool ofWorld = global->op == Op::Attribute && asAttribute(global->symbol())->owner == world_;
    if (ofWorld && isBuiltIn(application, "Emerge"))
      return isNumber(global->type) ? global : wrongType(global, "a number");
    return refuse(
        Code::TypeMismatch,
        ofWorld ? "only `Emerge` takes an attribute of the world; write `Kind.attribute` or `Cell.attribute`"
                : "a source is written `Kind.attribute` or `Cell.attribute`, or names a Supply, as in `Prey.meat`");
  }
  refer(nameAt(*owner), kind);
  noteReceiver(node, nullptr, kind);
  const Attribute* attribute = asAttribute(findMember(kind, node.text()));
  const Symbol* symbol = applicationNamed(kind, node.text());
  if (symbol && !isBuiltIn(static_cast<const Application&>(*symbol), "Supply")) symbol = nullptr;
  if (!symbol && !attribute) return unknownMember({&node, &node}, {.symbol = kind}, kind->name);
  refer(nameAt(node), symbol ? symbol : attribute);
  if (entry(kind).placeless)
    return refuse(Code::MissingSpace, fmt::format("`{}` has no position, so it is never in scope", kind->name));
  if (!symbol) {
    if (attribute->type == types_.error) return faulty(at(node));
    if (!isNumber(attribute->type))
      return refuse(Code::TypeMismatch,
                    fmt::format("a source is a number, but `{}` is {}", node.text(), phrase(attribute->type)));
    symbol = isBuiltIn(application, "Harvest") && kind != model_.cell ? supplyOf(kind, attribute) : attribute;
  }
  if (!symbol && (entry(kind).opaque || entry(kind).faultyApplication)) return faulty(at(node));
  if (!symbol)
    return refuse(Code::MissingSupply,
                  fmt::format("`{0}` does not offer its `{1}`; add `<<Supply>> {{ of = {1} }}` to `{0}`", kind->name,
                              node.text()));
  noteUse(symbol, true);  // A source has to be an attribute, even if it never changes.
  Expr* column = make(Op::Column, at(node), types_.list(symbol == attribute ? attribute->type : types_.real));
  detailsOf(column).kind = kind;
  detailsOf(column).symbol = symbol;
  return column;
}

/// Reads the text, since that Supply may not be checked yet. One whose `of` is at fault may have been meant.
const Symbol* Checker::supplyOf(const Kind* kind, const Attribute* attribute) const {
  const Symbol* faulty = nullptr;
  for (const Kind* above = kind; above; above = above->parent) {
    for (const Application* application : above->applications) {
      if (!isBuiltIn(*application, "Supply")) continue;
      const Symbol* offered = nullptr;
      for (const Syntax* tag : entry(application).node->list(1))
        if (tag->text() == "of" && tag->child(0)) offered = findMember(kind, tag->child(0)->text());
      if (offered == attribute) return application;
      if (!offered) faulty = application;
    }
  }
  return faulty;
}

const Expr* Checker::layersTag(const Syntax& node) {
  const Syntax* const only = &node;
  const std::size_t mark = operands_.size();
  const SyntaxList names = node.kind == NodeKind::List ? node.children() : SyntaxList(&only, 1);
  for (const Syntax* name : names) {
    const Symbol* symbol = name->kind == NodeKind::Name ? findGlobal(name->text()) : nullptr;
    const Table* table = as<Table>(symbol, SymbolKind::Table);
    if (symbol) refer(nameAt(*name), symbol);
    if (as<Raster>(symbol, SymbolKind::Raster) ||
        (table && !table->fields.empty() && table->fields.back()->role == Field::Role::Position)) {
      Expr* layer = make(Op::Rows, at(*name), symbol->type);
      layer->hold(symbol);
      operands_.push_back(layer);
    } else if (!failed(symbol ? make(Op::Literal, at(*name), types_.text) : value(name))) {
      error(Code::TypeMismatch, at(*name), "`like` takes rasters and vector layers, but {} is neither",
            quoted(at(*name)));
    }
  }
  if (names.empty()) error(Code::MissingValue, at(node), "`like` needs at least one raster or vector layer");
  const Expr* layers = makeList(Op::List, at(node), types_.list(types_.text), mark);
  return layers->operands.size() == names.size() && !names.empty() ? layers : faulty(at(node));
}

/// The profile creates agents with no `create`, so all that they need must have an initial value.
void Checker::checkBirths(const Application& application, const Kind* carrier) {
  const Expr* tested = valueNamed(application.values, "on");
  const Symbol* inherited = tested ? tested->symbol() : nullptr;
  if (isBuiltIn(application, "Replicate") && !inherited) return;
  for (const Kind* born : familyOf(carrier)) {
    if (born->abstract || carrier == model_.agent) continue;
    for (const Attribute* attribute : requiredOf(born)) {
      if (attribute == inherited) continue;
      error(Code::MissingValue, application.nameRange, "`{}` creates `{}` agents, so their `{}` needs an initial value",
            application.stereotype->name, born->name, attribute->name)
          .notes.push_back({attribute->nameRange, "it is declared here"});
      return;
    }
  }
}

/// What can be told only when every stereotype's code is checked.
void Checker::checkCarried() {
  for (const Applying& applying : carried_) {
    const Kind* needy = applying.application->stereotype;
    while (needy && !entry(needy).needsPlace) needy = needy->parent;
    if (needy && entry(applying.carrier).placeless)
      error(Code::MisappliedStereotype, applying.application->nameRange,
            "`{}` uses the position of its carrier, but `{}` has none", needy->name, applying.carrier->name);
  }
  for (const Kind* kind : model_.kinds)
    if (isStereotype(kind)) checkNesting(kind, 0);
}

/// A stereotype that carried itself would be applied without end, so the application that closes the circle is cut.
void Checker::checkNesting(const Kind* stereotype, int depth) {
  constexpr int kMaxDepth = 100;
  Entry<Kind>& kind = entry(stereotype);
  if (kind.nesting != Progress::Waiting) return;
  kind.nesting = Progress::Checking;
  for (const Kind* above = stereotype; above; above = above->parent) {
    for (std::size_t place = 0; place < above->applications.size(); ++place) {
      const Application* application = above->applications[place];
      if (entry(application->stereotype).nesting != Progress::Checking && depth < kMaxDepth) {
        checkNesting(application->stereotype, depth + 1);
        continue;
      }
      error(Code::CircularDefinition, application->nameRange, "`{}` would carry itself, or stereotypes over {} deep",
            application->stereotype->name, kMaxDepth);
      entry(above).applications.erase(above->applications.begin() + std::ptrdiff_t(place--));
    }
  }
  kind.nesting = Progress::Done;
}

}  // namespace muster::semantics
