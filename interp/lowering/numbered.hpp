// A kind, one of its columns, a range and a table give the member at a place without a list being built.
#pragma once

#include "interp/lowering/values.hpp"

namespace muster::lowering {

struct Numbered {
  /// Whether the rest holds now. It does not while a kind has gaps, which last until the end of a phase.
  Scalar holds;
  Scalar size;
  std::function<Value(Scalar)> at;  ///< From 0.
};

bool isNumbered(const model::Expr& set);
Numbered numbered(Frame& frame, const model::Expr& set);

}  // namespace muster::lowering
