// The list of vacant cells, which makes drawing one quick on a nearly full exclusive grid. See runtime/vacancies.hpp.
#pragma once

#include "interp/lowering/context.hpp"

namespace muster::lowering {

/// Runs `use` with a cell drawn from the list, if the run keeps one. A cell must be vacant.
void drawListedVacancy(Context& context, const std::function<void(Scalar)>& use);

// These follow the change to the cells' occupants.
void noteArrival(Context& context, Scalar cell);
void noteDeparture(Context& context, Scalar cell);
void noteMove(Context& context, Scalar from, Scalar to);

}  // namespace muster::lowering
