// `verify` blocks, and the `expect` that any code may have.
#pragma once

#include "interp/lowering/values.hpp"

namespace muster::lowering {

/// After the model has started.
void lowerVerification(Context& context, const model::Verification& verification);
void lowerRun(Frame& frame, const model::Statement& statement);
void lowerExpect(Frame& frame, const model::Statement& statement);

/// Whether the local holds agents across a `run`, and so must be a variable even if it is a `let`.
bool isKeptAcrossRuns(Frame& frame, const model::Local* local);
void requireKeptAgent(Frame& frame, const model::Local* local, const Value& value);

}  // namespace muster::lowering
