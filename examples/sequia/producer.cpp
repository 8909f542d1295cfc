#include "producer.hpp"

namespace sequia {
namespace {

constexpr double kWeeks = 13;

void sortByWeight(std::vector<Cohort>& cohorts) {
  std::stable_sort(cohorts.begin(), cohorts.end(),
                   [](const Cohort& a, const Cohort& b) { return a.weight < b.weight; });
}

}  // namespace

bool Producer::oldSteers() const {
  return std::any_of(herd_.cohorts.begin(), herd_.cohorts.end(),
                     [](const Cohort& cohort) { return cohort.stage == Stage::steer && cohort.age >= 1.5; });
}

void Producer::rent() {
  hectares += 100;
  headsAway += 0.2 * std::max(0.0, heads() - headsAway);
}

void Producer::unrent() {
  hectares = kOwnHectares;
  headsAway = 0;
}

void Producer::feed() {
  double places = 0;
  for (const Cohort& cohort : herd_.cohorts) places += 0.3 * cohort.heads;
  sortByWeight(herd_.cohorts);
  std::vector<Cohort> fed;
  for (Cohort& cohort : herd_.cohorts) {
    const bool last = cohort.heads >= places;
    Cohort& group = fed.emplace_back(cohort.split(last ? places / cohort.heads : 1));
    balance -= group.heads * prices_.supplement * group.weight / kWeeks;
    group.weight += 27 / kWeeks;
    places -= group.heads;
    if (last) break;
  }
  herd_.add(fed);
}

void Producer::weanEarly() {
  std::vector<Cohort> weaned;
  for (Cohort& cows : herd_.cohorts) {
    if (!cows.isNursing() || cows.condition() > 2.5) continue;
    balance -= 25 * cows.calves;
    weaned.push_back(cows.wean());
  }
  herd_.add(weaned);
}

void Producer::sellSteers() {
  sellAll([](const Cohort& cohort) { return cohort.stage == Stage::steer; });
}

void Producer::sellOld() {
  sellAll([](const Cohort& cohort) { return cohort.isCow() && cohort.age >= 8; });
}

void Producer::sellCalves() {
  if (calvesSoldIn_ == season_) return;
  calvesSoldIn_ = season_;
  std::vector<Cohort> kept;
  for (Cohort& cows : herd_.cohorts) {
    if (!cows.isNursing() || cows.calfAge < 0.3) continue;
    const Cohort sold = kept.emplace_back(cows.wean()).split(0.5);
    balance += sold.heads * sold.weight * prices_.calf;
  }
  herd_.add(kept);
}

void Producer::bigSale() {
  sellHeaviest([](const Cohort& cohort) { return cohort.isCow(); }, 0.2 * herd_.livestockUnits());
}

double Producer::priceOf(Stage stage) const {
  switch (stage) {
    case Stage::weaned: return prices_.weaned;
    case Stage::heifer: return prices_.heifer;
    case Stage::steer: return prices_.steer;
    case Stage::lactating: return prices_.lactating;
    default: return prices_.cow;
  }
}

void Producer::sell(Cohort& cohort, double share) {
  const Cohort sold = cohort.split(share);
  balance += sold.heads * sold.weight * priceOf(sold.stage) + sold.calves * kCalfKg * prices_.calf;
}

void Producer::sellAll(Choice chosen, double share) {
  for (Cohort& cohort : herd_.cohorts) {
    if (chosen(cohort)) sell(cohort, share);
  }
  herd_.add({});
}

void Producer::sellHeaviest(Choice chosen, double livestockUnits) {
  sortByWeight(herd_.cohorts);
  for (auto cohort = herd_.cohorts.rbegin(); cohort != herd_.cohorts.rend() && livestockUnits > 0; ++cohort) {
    if (!chosen(*cohort)) continue;
    const double available = cohort->livestockUnits();
    sell(*cohort, std::min(1.0, livestockUnits / available));
    livestockUnits -= available;
  }
  herd_.add({});
}

void Producer::destockAbove(double trigger) {
  // Selling down to the limit leaves the stocking a rounding error to either side of it, which must not count.
  const auto over = [&] { return stocking() > trigger + 1e-9; };
  if (over()) sellSteers();
  if (over()) sellAll([](const Cohort& cohort) { return cohort.stage == Stage::weaned; }, 0.5);
  const Choice cows[] = {[](const Cohort& cohort) { return cohort.isCow() && !cohort.isNursing() && cohort.age >= 6; },
                         [](const Cohort& cohort) { return cohort.stage == Stage::empty; },
                         [](const Cohort& cohort) { return cohort.stage == Stage::pregnant; }};
  for (const Choice chosen : cows) {
    if (over()) sellHeaviest(chosen, (stocking() - stockingLimit) * hectares);
  }
}

}  // namespace sequia
