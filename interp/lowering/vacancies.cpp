#include "interp/lowering/vacancies.hpp"

#include "interp/lowering/code.hpp"
#include "interp/lowering/indexes.hpp"
#include "interp/lowering/nearby.hpp"
#include "interp/runtime/vacancies.hpp"

namespace muster::lowering {
namespace {

using runtime::VacancyHeader;

/// The list is begun when drawing cells until one is vacant would take this many draws.
constexpr Word kMostDraws = 8;
const Key kListsVacancies{"lists vacancies"};

class VacancyList {
 public:
  explicit VacancyList(Context& context) : context_(context) {
    const Column& occupants = occupantPopulations(context);
    context.layout.vacancies = {header_, occupants.global, occupants.width == ir::Width::Int32};
  }

  Scalar isKept() const { return get(VacancyHeader::Cells) != 0; }
  Scalar count() const { return assume(get(VacancyHeader::Count), 0, INT32_MAX); }
  void setCount(Scalar count) const { context_.storeGlobal(header_ + int(VacancyHeader::Count), count); }
  Scalar cellAt(Scalar place) const { return load(entry(VacancyHeader::Cells, place)); }
  Scalar placeOf(Scalar cell) const { return load(entry(VacancyHeader::Places, cell)); }
  void put(Scalar cell, Scalar place) const {
    store(entry(VacancyHeader::Cells, place), cell);
    store(entry(VacancyHeader::Places, cell), place);
  }

 private:
  Scalar get(VacancyHeader field) const { return context_.loadGlobal(header_ + int(field)); }
  Address entry(VacancyHeader array, Scalar index) const {
    return {get(array), index, ir::Width::Int32, context_.region({"vacancies", nullptr, nullptr, Word(array)})};
  }

  Context& context_;
  int header_ = context_.global(kListsVacancies, int(VacancyHeader::Size));
};

void updateList(Context& context, const std::function<void(const VacancyList&)>& update) {
  if (!context.plan.holds(kListsVacancies)) return;
  const VacancyList list(context);
  rarely(list.isKept(), [&] { update(list); });
}

}  // namespace

void drawListedVacancy(Context& context, const std::function<void(Scalar)>& use) {
  context.plan.note(kListsVacancies);
  updateList(context, [&](const VacancyList& list) { use(list.cellAt(drawBelow(context, list.count()))); });
}

void noteArrival(Context& context, Scalar cell) {
  updateList(context, [&](const VacancyList& list) {
    const Scalar last = list.count() - 1;
    list.put(list.cellAt(last), list.placeOf(cell));
    list.setCount(last);
  });
  if (!context.plan.holds(kListsVacancies)) return;
  // It begins here and not at a draw, so that a draw in a probe or a watch changes nothing.
  rarely((vacantCount(context) * kMostDraws < context.layout.geometry.cells()) & !VacancyList(context).isKept(),
         [&] { context.host<runtime::listVacancies>(); });
}

void noteDeparture(Context& context, Scalar cell) {
  updateList(context, [&](const VacancyList& list) {
    list.put(cell, list.count());
    list.setCount(list.count() + 1);
  });
}

void noteMove(Context& context, Scalar from, Scalar to) {
  updateList(context, [&](const VacancyList& list) { when(from != to, [&] { list.put(from, list.placeOf(to)); }); });
}

}  // namespace muster::lowering
