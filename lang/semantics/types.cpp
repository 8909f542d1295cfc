#include "lang/semantics/types.hpp"

#include <fmt/core.h>

#include "lang/semantics/check.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::semantics {

using model::Type;
using enum model::TypeKind;

const Type* Types::fresh(const Type& type) {
  Entry* entry = arena_.make<Entry>();
  static_cast<Type&>(*entry) = type;
  return entry;
}

const Type* Types::derived(const Type* element, model::TypeKind kind, const Type* Entry::* cache) {
  if (element == error) return error;
  const Type*& known = const_cast<Entry*>(static_cast<const Entry*>(element))->*cache;
  if (!known) known = fresh({kind, element});
  return known;
}

const Type* Types::list(const Type* element) { return derived(element, List, &Entry::list); }
const Type* Types::range(const Type* element) { return derived(element, Range, &Entry::range); }

const Type* Types::optional(const Type* element) {
  if (is(element, Optional) || element == none || element == nothing) return element;
  return derived(element, Optional, &Entry::optional);
}

const Type* Types::dictionary(const Type* key, const Type* value) {
  if (key == error || value == error) return error;
  const Type*& known = dictionaries_[{key, value}];
  if (!known) known = fresh({Dictionary, value, key});
  return known;
}

const Type* Types::common(const Type* a, const Type* b) {
  if (a == b) return a;
  if (a == error || b == error) return error;
  if (a == nothing || b == nothing) return nullptr;
  if (a == none || b == none) return optional(a == none ? b : a);
  if (is(a, Optional) || is(b, Optional)) {
    const Type* inner = common(unwrapped(a), unwrapped(b));
    return inner ? optional(inner) : nullptr;
  }
  if (isNumber(a) && isNumber(b)) return real;
  if (a->kind != b->kind) return nullptr;
  if (is(a, Agent)) {
    const model::Kind* kind = a->agent;
    while (kind && !isA(b->agent, kind)) kind = kind->parent;
    return kind ? kind->type : nullptr;
  }
  if (!is(a, List) && !is(a, Dictionary)) return nullptr;
  if (a->element == none || b->element == none) return a->element == none ? b : a;
  const Type* element = common(a->element, b->element);
  const Type* key = a->key ? common(a->key, b->key) : nullptr;
  if (!element || (a->key && !key)) return nullptr;
  return key ? dictionary(key, element) : list(element);
}

const Type* Types::settled(const Type* type) {
  if (type == none) return optional(integer);
  const auto part = [&](const Type* inner) { return inner == none ? integer : settled(inner); };
  if (is(type, List)) return list(part(type->element));
  if (is(type, Optional)) return optional(part(type->element));
  return is(type, Dictionary) ? dictionary(part(type->key), part(type->element)) : type;
}

bool isOrdered(const Type* type) {
  return isNumber(type) || is(type, Text) || is(type, Date) || is(type, Duration) || is(type, Enum);
}

bool isSettled(const Type* type) {
  return !is(type, None) && (!type->element || isSettled(type->element)) && (!type->key || isSettled(type->key));
}

bool converts(const Type* from, const Type* to) {
  if (from == to || is(from, Error) || is(to, Error)) return true;
  if (is(to, Optional)) return is(from, None) || converts(unwrapped(from), to->element);
  if (from->kind != to->kind) return is(from, Int) && is(to, Real);
  if (is(from, Agent)) return isA(from->agent, to->agent);
  if (!is(from, List) && !is(from, Dictionary)) return false;
  return is(from->element, None) ||
         (converts(from->element, to->element) && (!from->key || converts(from->key, to->key)));
}

std::string nameOf(const Type* type) {
  if (!type) return "?";
  switch (type->kind) {
    case Error: return "?";
    case Void: return "nothing";
    case None: return "none";
    case Bool: return "bool";
    case Int: return "int";
    case Real: return "real";
    case Text: return "text";
    case Vec: return "vec";
    case Date: return "date";
    case Duration: return "duration";
    case Shape: return "shape";
    case Enum: return std::string(type->enumeration->name);
    case Agent: return std::string(type->agent->name);
    case Row: return fmt::format("row of {}", type->table->name);
    case List: return fmt::format("list<{}>", nameOf(type->element));
    case Dictionary: return fmt::format("dictionary<{}, {}>", nameOf(type->key), nameOf(type->element));
    case Optional: return nameOf(type->element) + "?";
    case Range: return "range";
  }
  return {};
}

std::string phrase(const Type* type) {
  switch (type->kind) {
    case Void: return "an action, which gives no value";
    case None: return "`none`";
    case Bool: return "true or false (`bool`)";
    case Int: return "a whole number (`int`)";
    case Real: return "a number (`real`)";
    case Row: return fmt::format("a row of `{}`", type->table->name);
    case Range: return "a range";
    default: break;
  }
  if (is(type, List) && is(type->element, None)) return "an empty list";
  const std::string name = nameOf(type);
  return fmt::format("{} `{}`", std::string_view("aeioAEIO").find(name[0]) == std::string_view::npos ? "a" : "an",
                     name);
}

}  // namespace muster::semantics
