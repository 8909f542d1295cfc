#include "interp/runtime/vacancies.hpp"

#include <algorithm>

#include "interp/runtime/world.hpp"

namespace muster::runtime {
namespace {

struct Vacancies {
  explicit Vacancies(const World& world) : cells(world.layout.geometry.cells()), places(cells.size()) {}
  std::vector<std::int32_t> cells, places;
};

Word& header(World& world, VacancyHeader field) { return world.globals[world.layout.vacancies.header + int(field)]; }

void fill(World& world, std::span<const std::int32_t> order) {
  auto& [cells, places] = world.part<Vacancies>();
  std::ranges::copy(order, cells.begin());
  for (std::size_t place = 0; place < order.size(); ++place) places[order[place]] = std::int32_t(place);
  header(world, VacancyHeader::Cells) = std::bit_cast<Word>(cells.data());
  header(world, VacancyHeader::Places) = std::bit_cast<Word>(places.data());
  header(world, VacancyHeader::Count) = Word(order.size());
}

std::vector<std::int32_t> findVacant(const World& world) {
  const VacancyLayout& layout = world.layout.vacancies;
  std::vector<std::int32_t> vacant;
  for (std::int32_t cell = 0; cell < world.layout.geometry.cells(); ++cell) {
    const std::int32_t occupant = layout.wide ? world.array<std::int32_t>(layout.occupants)[cell]
                                              : world.array<std::uint8_t>(layout.occupants)[cell];
    if (occupant == 0) vacant.push_back(cell);
  }
  return vacant;
}

}  // namespace

void listVacancies(Thread& thread) { fill(*thread.world, findVacant(*thread.world)); }

std::optional<std::span<const std::int32_t>> vacanciesOf(World& world) {
  if (header(world, VacancyHeader::Cells) == 0) return std::nullopt;
  return std::span(world.part<Vacancies>().cells).first(header(world, VacancyHeader::Count));
}

void restoreVacancies(Thread& thread, const std::optional<std::vector<std::int32_t>>& order) {
  World& world = *thread.world;
  if (!order) {
    header(world, VacancyHeader::Cells) = 0;
    return;
  }
  std::vector<std::int32_t> sorted = *order;
  std::ranges::sort(sorted);
  if (sorted == findVacant(world)) fill(world, *order);
}

}  // namespace muster::runtime
