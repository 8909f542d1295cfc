// Questions about inheritance, for a model whose inheritance has no circle (the checker cuts any).
#pragma once

#include <algorithm>
#include <vector>

#include "lang/semantics/model.hpp"

namespace muster::model {

/// True when `kind` is `ancestor` or one of its subkinds.
inline bool isA(const Kind* kind, const Kind* ancestor) {
  while (kind && kind != ancestor) kind = kind->parent;
  return kind != nullptr;
}

/// True when one agent could be of both kinds.
inline bool related(const Kind* a, const Kind* b) { return isA(a, b) || isA(b, a); }

inline bool isComposite(const State& state) { return !state.children.empty(); }

/// True when `state` is `outer` or lies in it. A null `outer` is the whole machine.
inline bool liesIn(const State* state, const State* outer) {
  while (state && state != outer) state = state->parent;
  return state == outer;
}

/// The kind's ancestors from the root down, then itself.
inline std::vector<const Kind*> lineage(const Kind* kind) {
  std::vector<const Kind*> kinds;
  for (; kind; kind = kind->parent) kinds.push_back(kind);
  std::reverse(kinds.begin(), kinds.end());
  return kinds;
}

/// The member of that name in the kind or its nearest ancestor, as in `findMember(kind, &Kind::operations, "eat")`.
template <class Member>
const Member* findMember(const Kind* kind, std::vector<const Member*> Kind::* members, std::string_view name) {
  for (; kind; kind = kind->parent)
    for (const Member* member : kind->*members)
      if (member->name == name) return member;
  return nullptr;
}

/// Own and inherited members, the root's first. An override stands in the place of what it overrides.
template <class Member>
std::vector<const Member*> allMembers(const Kind* kind, std::vector<const Member*> Kind::* members) {
  std::vector<const Member*> found = kind->parent ? allMembers(kind->parent, members) : std::vector<const Member*>{};
  const auto inherited = std::ptrdiff_t(found.size());
  for (const Member* member : kind->*members) {
    const auto same = std::find_if(found.begin(), found.begin() + inherited,
                                   [&](const Member* old) { return !old->name.empty() && old->name == member->name; });
    if (same == found.begin() + inherited) {
      found.push_back(member);
    } else {
      *same = member;
    }
  }
  return found;
}

}  // namespace muster::model
