// Queries put in other words that give the same answer sooner.
#pragma once

#include "interp/lowering/context.hpp"

namespace muster::lowering {

/// The query itself when there is no better wording.
const model::Expr& reworded(Frame& frame, const model::Expr& query);

/// A copy with other operands, which lasts as long as the compiled model.
const model::Expr& withOperands(Context& context, model::Expr expression, std::vector<const model::Expr*> operands);
/// Whether evaluating it in this frame neither changes anything nor draws.
bool onlyLooks(Frame& frame, const model::Expr& expression);

}  // namespace muster::lowering
