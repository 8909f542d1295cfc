// Values in memory (rows of columns, and elements of lists), and the agents that they refer to.
// They take the form of muster/abi.hpp. An agent is its handle, a row of data its number from 0, a shape the address
// of a data::Shape, and a dictionary one pointer. Text, lists and dictionaries belong to the Boehm collector.
#pragma once

#include <functional>

#include "interp/runtime/thread.hpp"
#include "lang/semantics/code.hpp"

namespace muster::runtime {

inline int storedWords(const model::Type& type) {
  const bool optional = type.kind == model::TypeKind::Optional;
  return int(optional) + ((optional ? type.element->kind : type.kind) == model::TypeKind::Vec ? 2 : 1);
}
/// Whether it may point to collected memory.
bool isCollected(const model::Type& type);
bool holdsAgents(const model::Type& type);

/// Replaces each handle in a value by `translate` of it, where 0 means that the agent is gone: an optional then becomes
/// none, a list or dictionary drops it, and a plain reference stays 0. Lists and dictionaries that change are replaced
/// by copies. A null list or dictionary is left alone.
void translateReferences(const model::Type& type, Word* words, const std::function<Word(Word)>& translate);

}  // namespace muster::runtime
