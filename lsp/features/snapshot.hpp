// Editor features are functions of a snapshot: one checked model with its sources and index, which never changes.
// They answer in byte offsets and plain data, read no file, and expect half-typed text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/project/project.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::features {

using model::holds;

/// Loaded with `wantsIndex`.
using Snapshot = project::Project;

/// A place in one of a snapshot's files, which may be C++.
struct Cursor {
  const Snapshot& snapshot;
  FileId file{};
  std::uint32_t offset = 0;

  const model::Model& model() const { return snapshot.model(); }
  const semantics::Index& index() const { return *snapshot.checked.index; }
  /// Only in a Muster file.
  const syntax::Tree& tree() const { return *snapshot.sources.at(std::size_t(file)); }
};

/// What a name is, as far as its icon and colour go.
enum class Category : std::uint8_t {
  Model,
  Kind,
  Stereotype,
  Enum,
  EnumValue,
  Constant,
  Variable,
  Attribute,
  Action,
  Function,
  Diagram,
  State,
  Data,
  Probe,
  Block,
  Keyword,
  Snippet,
  File,
  Folder,
};

Category categoryOf(const model::Symbol& symbol);

std::span<const model::Local* const> parametersOf(const model::Symbol& symbol);

/// Null unless the symbol is written in C++.
const primitives::Member* primitiveOf(const model::Symbol& symbol);

/// True of the model's own Muster files.
bool isSource(const Snapshot& snapshot, FileId file);

/// False for what is built in, which has no file to open.
bool isUsersOwn(const Snapshot& snapshot, const model::Symbol& symbol);

const SourceFile& fileOf(const Snapshot& snapshot, FileId file);
std::optional<FileId> findFile(const Snapshot& snapshot, std::string_view path);
std::string_view textOf(const Snapshot& snapshot, SourceRange range);
std::optional<SourceRange> rangeOf(const Snapshot& snapshot, const primitives::Place& place);

template <class Value, class... Others>
bool among(const Value& value, const Others&... others) {
  return ((value == others) || ...);
}

/// The references that start within a range.
std::span<const semantics::Reference> referencesIn(const Snapshot& snapshot, SourceRange range);

/// The name at the cursor, which in C++ is that of a primitive or of a bound class.
std::optional<semantics::Reference> nameAt(const Cursor& cursor);

/// The place in Tree::tokens of the first token that ends after an offset, or of the End.
std::size_t tokenAfter(const syntax::Tree& tree, std::uint32_t offset);

/// True of what an activity's edge may name by itself.
bool fitsAction(const model::Symbol& symbol);
bool fitsDecision(const model::Symbol& symbol);

}  // namespace muster::features
