// Getting from a name to its declaration, uses and relatives, and renaming it.
// Several models may share a module, so a symbol is known between snapshots by where it is declared.
#pragma once

#include "lang/project/excerpts.hpp"
#include "lsp/features/outline.hpp"

namespace muster::features {

/// From a name in C++ it leads to the model's uses of it; from `binds`, to the class.
std::vector<SourceRange> definitionsAt(const Cursor& cursor);

/// The symbols that are one name to a modeller: an operation with all that it overrides or is overridden by, the
/// copies of one primitive in several kinds, or the channels of one name.
using Family = std::vector<const model::Symbol*>;

Family familyOf(const Snapshot& snapshot, const model::Symbol& symbol);

/// The same family in another model, where it may have more members. Empty if that model lacks it.
Family familyIn(const Snapshot& other, const Snapshot& snapshot, const Family& family);

/// Declarations included, also those in C++.
std::vector<semantics::Reference> referencesTo(const Snapshot& snapshot, const Family& family);

/// Why this family can have no other name, or nothing.
std::string whyNotRenamable(const Snapshot& snapshot, const Family& family);

/// In order of file and place.
std::vector<TextEdit> renameEdits(const Snapshot& snapshot, const Family& family, std::string_view name);

/// Why the model would not mean what it does if the family had this name, or nothing. `edits` are its `renameEdits`.
/// With `excerpts`, which are the snapshot's, only the declarations that hold either name are checked.
std::string renameClash(const Snapshot& snapshot, const project::Excerpts* excerpts, const Family& family,
                        std::string_view name, std::span<const TextEdit> edits);

/// A declaration, in Muster or C++, as the call and type hierarchies show it.
struct Item {
  std::string name;
  std::string detail;
  Category category = Category::Block;
  SourceRange range, nameRange;
};

Item itemOf(const model::Symbol& symbol);

struct Call {
  Item item;
  std::vector<SourceRange> sites;
};

/// The operation named at the cursor, or else the code around it.
std::optional<Item> callableAt(const Cursor& cursor);
std::vector<Call> callersOf(const Snapshot& snapshot, const Family& family);
std::vector<Call> callsFrom(const Cursor& cursor);

struct PrimitiveUse {
  SourceRange range;
  std::string caller;
};

struct PrimitiveEntry {
  const primitives::Member* member = nullptr;
  std::vector<PrimitiveUse> uses;  ///< The first in each operation or block.
};

struct PrimitiveClass {
  const primitives::Class* declaration = nullptr;  ///< Null for free functions.
  std::vector<PrimitiveEntry> members;
};

/// Each primitive once, under the class that declares it.
std::vector<PrimitiveClass> primitivesOf(const Snapshot& snapshot);

}  // namespace muster::features
