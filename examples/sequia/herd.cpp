#include "herd.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace sequia {
namespace {

constexpr double kSeasonYears = 0.25;

double minimumWeight(const Cohort& cohort) {
  switch (cohort.stage) {
    case Stage::weaned: return 60;
    case Stage::heifer: return 100;
    case Stage::steer: return cohort.age > 2 ? 230 : 100;
    case Stage::pregnant: return 250;
    default: return 230;
  }
}

/// In kg a day, before the cost of milk.
double dailyGain(double weight, double height, double seasonFactor) {
  if (weight > 600) return 0;
  return (40 * (weight - 600) / (0.95 * weight - 600) - 132 * std::exp(-0.4 * height)) * seasonFactor / 92;
}

double conceptionRate(const Cohort& cows) {
  const bool lactating = cows.stage == Stage::lactating;
  return 1 / (1 + (lactating ? 15000 : 20000) * std::exp((lactating ? -0.0255 : -0.0285) * cows.weight));
}

/// Keeps the heads and the total weight.
void absorb(Cohort& into, const Cohort& other) {
  const double share = other.heads / (into.heads + other.heads);
  into.weight += share * (other.weight - into.weight);
  into.age += share * (other.age - into.age);
  into.pregnantFor += share * (other.pregnantFor - into.pregnantFor);
  if (other.isNursing()) into.calfAge += other.calves / (into.calves + other.calves) * (other.calfAge - into.calfAge);
  into.heads += other.heads;
  into.calves += other.calves;
}

}  // namespace

Cohort Cohort::split(double share) {
  Cohort part = *this;
  part.heads *= share;
  part.calves *= share;
  heads -= part.heads;
  calves -= part.calves;
  return part;
}

Cohort Cohort::wean() {
  const Cohort young{Stage::weaned, calves, 0.38 * weight, calfAge};
  calves = 0;
  if (stage == Stage::lactating) stage = Stage::empty;
  return young;
}

double Herd::heads() const {
  double total = 0;
  for (const Cohort& cohort : cohorts) total += cohort.heads + cohort.calves;
  return total;
}

double Herd::livestockUnits() const {
  double total = 0;
  for (const Cohort& cohort : cohorts) total += cohort.livestockUnits();
  return total;
}

std::optional<double> Herd::condition() const {
  double cows = 0;
  double total = 0;
  for (const Cohort& cohort : cohorts) {
    if (!cohort.isCow()) continue;
    cows += cohort.heads;
    total += cohort.heads * cohort.condition();
  }
  return cows > 0 ? std::optional(total / cows) : std::nullopt;
}

void Herd::beginSeason() {
  deaths = 0;
  for (Cohort& cohort : cohorts) {
    cohort.age += kSeasonYears;
    cohort.calfAge += kSeasonYears;
    cohort.pregnantFor += kSeasonYears;
  }
}

double Herd::graze(double height, double seasonFactor) {
  const bool bare = height <= 2;
  double eaten = 0;
  for (Cohort& cohort : cohorts) {
    const double milk = cohort.isNursing() ? 1.1 : 1;
    const double plainGain = bare ? -0.005 * cohort.weight : dailyGain(cohort.weight, height, seasonFactor);
    const double gain = plainGain > 0 ? plainGain / milk : plainGain * milk;
    cohort.weight += gain;
    const double intake =
        milk * std::pow(cohort.weight, 0.75) * (0.107 * (1.5132 - 0.0132 * height) + 0.141 * gain) / 1.8;
    if (!bare) eaten += cohort.heads * std::max(0.0, intake);
  }
  starve();
  return eaten;
}

void Herd::endSeason() {
  calve();
  growUp();
  conceive();
  for (Cohort& cohort : cohorts) kill(cohort, cohort.age >= 15 ? 1 : 0.005);
  starve();
  mergeRemnants();
}

void Herd::add(const std::vector<Cohort>& arrivals) {
  std::erase_if(cohorts, [](const Cohort& cohort) { return cohort.heads <= 0; });
  for (const Cohort& arrival : arrivals) {
    if (arrival.heads <= 0) continue;
    const auto peers = std::find_if(cohorts.begin(), cohorts.end(), [&](const Cohort& cohort) {
      return arrival.stage == Stage::weaned && cohort.stage == Stage::weaned && cohort.age == arrival.age;
    });
    if (peers == cohorts.end()) {
      cohorts.push_back(arrival);
    } else {
      absorb(*peers, arrival);
    }
  }
}

std::string Herd::save() const {
  std::ostringstream text;
  text.precision(17);
  text << deaths;
  for (const Cohort& c : cohorts) {
    text << ' ' << static_cast<int>(c.stage) << ' ' << c.mated;
    for (const double value : {c.heads, c.weight, c.age, c.calves, c.calfAge, c.pregnantFor}) text << ' ' << value;
  }
  return text.str();
}

void Herd::load(std::string_view saved) {
  std::istringstream text{std::string(saved)};
  text >> deaths;
  cohorts.clear();
  Cohort c;
  for (int stage = 0;
       text >> stage >> c.mated >> c.heads >> c.weight >> c.age >> c.calves >> c.calfAge >> c.pregnantFor;) {
    c.stage = static_cast<Stage>(stage);
    cohorts.push_back(c);
  }
}

void Herd::calve() {
  for (Cohort& cows : cohorts) {
    if (cows.stage != Stage::pregnant || cows.pregnantFor < 0.75) continue;
    cows.stage = Stage::lactating;
    cows.calves += cows.heads;
    cows.calfAge = 0;
    cows.weight -= 50;
  }
}

void Herd::growUp() {
  std::vector<Cohort> arrivals;
  for (Cohort& cohort : cohorts) {
    if (cohort.stage == Stage::weaned && cohort.age > 1) {
      arrivals.push_back(cohort.split(0.5));
      arrivals.back().stage = Stage::steer;
      cohort.stage = Stage::heifer;
    }
    if (cohort.isNursing() && cohort.calfAge >= 0.66) arrivals.push_back(cohort.wean());
    if (cohort.stage == Stage::heifer && cohort.weight >= 280) cohort.stage = Stage::empty;
  }
  add(arrivals);
}

void Herd::conceive() {
  std::vector<Cohort> pregnant;
  for (Cohort& cows : cohorts) {
    if (!cows.mated) continue;
    cows.mated = false;
    pregnant.push_back(cows.split(conceptionRate(cows)));
    pregnant.back().stage = Stage::pregnant;
    pregnant.back().pregnantFor = 0;
  }
  add(pregnant);
}

void Herd::starve() {
  for (Cohort& cohort : cohorts) {
    if (cohort.weight < minimumWeight(cohort)) kill(cohort, 1);
  }
  add({});
}

void Herd::kill(Cohort& cohort, double share) {
  const Cohort dead = cohort.split(share);
  deaths += dead.heads + dead.calves;
}

/// Without this the number of cohorts would double at every mating.
void Herd::mergeRemnants() {
  Cohort remnants[static_cast<int>(Stage::lactating) + 1];
  for (Cohort& cohort : cohorts) {
    if (cohort.heads >= 1) continue;
    Cohort& remnant = remnants[static_cast<int>(cohort.stage)];
    remnant.stage = cohort.stage;
    absorb(remnant, cohort.split(1));
  }
  add({std::begin(remnants), std::end(remnants)});
}

}  // namespace sequia
