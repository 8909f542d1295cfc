// A `let` of a set need not build a list where each use can visit the set itself and would find the same members.
#pragma once

#include "interp/lowering/values.hpp"

namespace muster::lowering {

int countUses(const model::Local* name, model::Block later);
/// If the first statement is such a `let`, makes its name stand for the set and gives true.
bool nameSet(Frame& frame, model::Block remaining);
/// The set, or the query of a set, with the set itself in the place of such a name.
const model::Expr& withNamedSet(Frame& frame, const model::Expr& expression);

}  // namespace muster::lowering
