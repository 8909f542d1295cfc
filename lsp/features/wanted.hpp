// The operation or attribute that the use of an unknown name calls for, and its declaration in Muster or in C++.
#pragma once

#include "lsp/features/snapshot.hpp"

namespace muster::features {

struct Wanted {
  struct Parameter {
    std::string name;
    const model::Type* type = nullptr;
  };
  std::string_view word;  ///< `action`, `test`, `function`, `attribute` or `param`.
  std::string_view name;
  std::vector<Parameter> parameters;
  const model::Type* result = nullptr;  ///< Of all but an action and a test.
  const model::Kind* owner = nullptr;   ///< The kind that lacks it.
  bool followsDot = false;
};

/// The likeliest first. None unless its place and its arguments say all that a declaration needs.
std::vector<Wanted> wantedAt(const Snapshot& snapshot, SourceRange unknown);

std::string declarationOf(const Wanted& wanted);

/// Nothing unless it takes and gives only numbers, truth values and texts.
std::optional<std::string> primitiveFor(const Wanted& wanted);

}  // namespace muster::features
