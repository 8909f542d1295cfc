// The terms of a query. Where they are costly and come from a whole kind, as in a probe, threads work them out ahead
// and the query then takes them in order, so the bits are those of one thread.
#pragma once

#include "interp/lowering/values.hpp"

namespace muster::lowering {

/// Whether `forEachTerm` would use threads.
bool sharesTerms(Frame& frame, const model::Expr& query);
/// Visits the value of the query's expression for each member of its set, or for `count` the value `true`.
void forEachTerm(Frame& frame, const model::Expr& query, const Visit& visit);
/// Visits the value that an expression has for each agent, as in a kind's probe. Each begins an activation of `stream`.
void forEachOwnValue(Context& context, const Population& population, const model::Expr& value, Scalar stream,
                     const Visit& visit);

}  // namespace muster::lowering
