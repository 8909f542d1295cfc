// The vacant cells of an exclusive grid that has once been nearly full. Generated code keeps the list up from then on.
// Its order comes from the run's history and settles what is drawn from it, so snapshots keep that order.
#pragma once

#include <optional>
#include <span>

#include "interp/runtime/thread.hpp"

namespace muster::runtime {

/// Globals, from `VacancyLayout::header` on: the addresses of the cells and of each vacant cell's place among them, as
/// 32-bit ints, and their number. The first is 0 while there is no list.
enum class VacancyHeader : std::uint8_t { Cells, Places, Count, Size };

void listVacancies(Thread& thread);
/// Nothing while there is no list.
std::optional<std::span<const std::int32_t>> vacanciesOf(World& world);
/// An order of other cells than those that are vacant now is of no use, and is passed over.
void restoreVacancies(Thread& thread, const std::optional<std::vector<std::int32_t>>& order);

}  // namespace muster::runtime
