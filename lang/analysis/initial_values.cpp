// Finds initial values and ranges that read an attribute before it has a value, also through calls and other agents.
// The checker has already refused an initial value that names such an attribute of its own agent directly.
#include <fmt/core.h>

#include <unordered_map>

#include "lang/analysis/checks.hpp"
#include "lang/analysis/trace.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::analysis {
namespace {

using namespace model;
using Places = std::unordered_map<const Symbol*, std::size_t>;

/// Among its owner's attributes, which are numbered when the first is asked about.
std::size_t placeOf(const Attribute& attribute, Places& places) {
  if (!places.contains(&attribute))
    for (const Attribute* one : attribute.owner->attributes) places.emplace(one, places.size());
  return places[&attribute];
}

/// Why the attribute that is read has no value while `current` gets its own, or nothing if it has one.
std::string_view whyUnset(const Attribute& current, const Access& access, Places& places) {
  if (access.verb != Access::Verb::Read || !asAttribute(access.symbol)) return {};
  const Attribute& read = *asAttribute(access.symbol);
  if (read.role != Attribute::Role::Plain && (read.role != Attribute::Role::Tag || read.owner->builtIn)) return {};
  if (read.owner->role == Kind::Role::Stereotype && current.owner->role != Kind::Role::Stereotype && access.subject.own)
    return "stereotypes come after an agent's own attributes, so work this out in a `start` block";
  if (!read.initial || read.role != Attribute::Role::Plain) return {};
  const Kind *reader = current.owner, *owner = read.owner;
  if (reader->role == Kind::Role::World && owner->role == Kind::Role::Cell)
    return "the cells are made after the world, so work this out in a `start` block";
  const bool madeTogether = reader->role == Kind::Role::World || reader->role == Kind::Role::Cell;
  if (!access.subject.own && !madeTogether) return {};
  if (owner == reader && placeOf(read, places) >= placeOf(current, places))
    return "initial values are worked out from the top down";
  if (owner != reader && isA(owner, reader))
    return "a parent's initial values come before its subkinds', so work this out in a `start` block";
  return {};
}

/// The code is the attribute's initial value, or an end of its range, which the first value is held to.
void check(Findings& findings, Tracer& tracer, Places& places, const Attribute& attribute, const Expr* code) {
  for (const Access& access : tracer.of(*code, *attribute.owner)) {
    const std::string_view reason = whyUnset(attribute, access, places);
    if (reason.empty() || (code != attribute.initial && access.symbol == &attribute)) continue;
    Diagnostic& fault = findings.report(
        Code::CircularDefinition, code->range,
        fmt::format("`{}` has no value yet when `{}` gets its first: {}", access.name, attribute.name, reason));
    if (code->op != Op::Attribute) fault.notes.push_back({access.range, "it is read here"});
    return;
  }
}

}  // namespace

void checkInitialValues(Findings& findings) {
  Tracer tracer(findings.model);
  Places places;
  for (const Kind* kind : findings.model.kinds) {
    for (const Attribute* attribute : kind->attributes) {
      if (attribute->role != Attribute::Role::Plain) continue;
      if (!attribute->initial && attribute->type->kind == TypeKind::Optional) continue;
      for (const Expr* code : {attribute->initial, attribute->bounds.low, attribute->bounds.high})
        if (code && unconverted(code)->op != Op::Literal) check(findings, tracer, places, *attribute, code);
    }
  }
}

}  // namespace muster::analysis
