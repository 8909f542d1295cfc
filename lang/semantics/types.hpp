// Makes types, one address for each, and says which convert to which.
#pragma once

#include <map>
#include <string>

#include "lang/semantics/model.hpp"
#include "lang/syntax/arena.hpp"

namespace muster::semantics {

class Types {
 public:
  using Type = model::Type;

  explicit Types(Arena& arena) : arena_(arena) {}

  /// Call it once for each kind, enum or table.
  const Type* fresh(const Type& type);

  /// Each of these is Error when a part is.
  const Type* list(const Type* element);
  const Type* optional(const Type* element);
  const Type* range(const Type* element);
  const Type* dictionary(const Type* key, const Type* value);

  /// The narrowest type that both convert to, or null.
  const Type* common(const Type* a, const Type* b);

  /// With `int` for the elements of an empty list, where nothing says what they are.
  const Type* settled(const Type* type);

 private:
  struct Entry : Type {
    const Type *list = nullptr, *optional = nullptr, *range = nullptr;
  };
  const Type* derived(const Type* element, model::TypeKind kind, const Type* Entry::* cache);

  Arena& arena_;
  std::map<std::pair<const Type*, const Type*>, const Type*> dictionaries_;

 public:
  const Type* const error = fresh({model::TypeKind::Error});
  const Type* const nothing = fresh({model::TypeKind::Void});
  const Type* const none = fresh({model::TypeKind::None});
  const Type* const boolean = fresh({model::TypeKind::Bool});
  const Type* const integer = fresh({model::TypeKind::Int});
  const Type* const real = fresh({model::TypeKind::Real});
  const Type* const text = fresh({model::TypeKind::Text});
  const Type* const vec = fresh({model::TypeKind::Vec});
  const Type* const date = fresh({model::TypeKind::Date});
  const Type* const duration = fresh({model::TypeKind::Duration});
  const Type* const shape = fresh({model::TypeKind::Shape});
};

inline bool is(const model::Type* type, model::TypeKind kind) { return type->kind == kind; }
inline bool isNumber(const model::Type* type) {
  return is(type, model::TypeKind::Int) || is(type, model::TypeKind::Real);
}

/// Without its `?`.
inline const model::Type* unwrapped(const model::Type* type) {
  return is(type, model::TypeKind::Optional) ? type->element : type;
}

/// True when its values have an order.
bool isOrdered(const model::Type* type);

inline bool isKey(const model::Type* type) {
  return !type->element && !is(type, model::TypeKind::Shape) && !is(type, model::TypeKind::None);
}

/// False when it is or holds the type of `none` or of the elements of `[]`.
bool isSettled(const model::Type* type);

bool converts(const model::Type* from, const model::Type* to);

/// For a message: "a whole number (`int`)".
std::string phrase(const model::Type* type);

}  // namespace muster::semantics
