// What the checker learned about each place in the text, for editors. It points into the Model, and must not outlive
// it.
#pragma once

#include <vector>

#include "lang/semantics/model.hpp"

namespace muster::semantics {

/// A name in the text. A built-in function or member is a Symbol of kind Builtin, declared in the library's file.
struct Reference {
  SourceRange range;
  bool declares = false;
  bool writes = false;
  const model::Symbol* symbol = nullptr;
};

/// A stretch of text in which a local can be named.
struct LocalScope {
  SourceRange range;
  const model::Local* local = nullptr;
};

/// A stretch of text that belongs to a kind: its declaration, or an extension.
struct KindScope {
  SourceRange range;
  const model::Kind* kind = nullptr;
};

/// What may follow the dot of `x.name` or of a half-typed `x.`. The range runs from just after the dot to the name's
/// end.
struct Receiver {
  SourceRange range;
  const model::Type* type = nullptr;      ///< Without the `?` in `x?.`. Null for `clock`, an enum or a raster.
  const model::Symbol* symbol = nullptr;  ///< The Kind, Enum, Table or Raster when `x` is its name, or `clock`'s Kind.
};

/// The braces of tagged values, and the kind whose tags or attributes they may name.
/// `clock`, `grid`, `plane` and `experiment` have such a Kind too, which is not among Model::kinds.
using ValuesScope = KindScope;

/// What is known around a use of a name that is not declared: the type that its place wants, or an argument's own.
struct Clue {
  SourceRange range;
  const model::Type* type = nullptr;
};

struct Index {
  std::vector<Reference> references;  ///< In order of file and place.
  std::vector<LocalScope> locals;
  std::vector<KindScope> kinds;
  std::vector<Receiver> receivers;
  std::vector<ValuesScope> values;
  std::vector<Clue> clues;
  std::vector<const model::Symbol*> globals;  ///< Every top-level name but the world's members; the library's too.
  /// Built-in members, with the kind of type that has them. Agent stands for Cell too.
  std::vector<std::pair<model::TypeKind, const model::Symbol*>> builtinMembers;
};

/// The name that holds an offset or ends at it, or null.
const Reference* referenceAt(const Index& index, FileId file, std::uint32_t offset);

/// The kind whose code holds an offset; the world outside every kind.
const model::Kind* kindAt(const model::Model& model, const Index& index, FileId file, std::uint32_t offset);

/// All that a name may mean in a kind's code, apart from locals, nearest first.
std::vector<const model::Symbol*> namesIn(const model::Model& model, const Index& index, const model::Kind* kind);

/// All that a name at an offset may mean, nearest first and each name once: locals, members, the world's, globals.
std::vector<const model::Symbol*> namesAt(const model::Model& model, const Index& index, FileId file,
                                          std::uint32_t offset);

/// What may be written at an offset that follows a dot. Empty anywhere else.
std::vector<const model::Symbol*> membersAt(const Index& index, FileId file, std::uint32_t offset);

/// The tags or attributes that the innermost tagged values around an offset may name. Empty anywhere else.
std::vector<const model::Symbol*> tagsAt(const Index& index, FileId file, std::uint32_t offset);

}  // namespace muster::semantics
