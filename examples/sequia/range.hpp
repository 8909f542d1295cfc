// A pasture with animals on it, and nobody to look after them.
#pragma once

#include "herd.hpp"
#include "pasture.hpp"

namespace sequia {

/// 500 hectares, grazed by a herd of cattle and a flock of sheep.
class Range : public Pasture {
 public:
  /// Hectares that the cattle graze, rented ones included.
  MUSTER_ATTRIBUTE double hectares = kOwnHectares;
  /// The size of the flock, which never changes.
  MUSTER_ATTRIBUTE double sheep = 0;

  /// Cattle, calves included.
  MUSTER_FUNCTION double heads() const { return herd_.heads(); }
  /// Cattle that have died this season.
  MUSTER_FUNCTION double deaths() const { return herd_.deaths; }
  /// Livestock units a hectare. A unit is 380 kg of cattle; a sheep is 0.18 of one.
  MUSTER_FUNCTION double stocking() const { return (herd_.livestockUnits() + 0.18 * sheep) / hectares; }
  /// The cows' mean body condition score: 0 at 220 kg, and 1 more for each 45 kg. None without cows.
  MUSTER_FUNCTION std::optional<double> condition() const { return herd_.condition(); }
  /// More than a tenth of the cattle have died this season.
  MUSTER_TEST bool dying() const { return herd_.deaths > 0.1 * headsAtStart_; }

  /// Ages the herd by a quarter of a year. `gainFactor` scales what the cattle gain from this season's grass.
  MUSTER_ACTION void openSeason(double gainFactor) {
    herd_.beginSeason();
    gainFactor_ = gainFactor;
    headsAtStart_ = herd_.heads();
    day_ = 0;
    ++season_;
  }

  /// Seven days of growth and grazing, or what is left of the season's 90.
  MUSTER_ACTION void grazeWeek() {
    for (const int end = std::min(day_ + 7, 90); day_ < end; ++day_) {
      grow(1);
      crop(sheep * 0.02 * 35 / kOwnHectares);
      crop(herd_.graze(height(), gainFactor_) / hectares);
    }
  }

  /// Calving, weaning, coming of age, conception and deaths.
  MUSTER_ACTION void closeSeason() { herd_.endSeason(); }

  /// Puts the bulls with the cows that are not pregnant. The heavier a cow, the likelier she is to conceive.
  MUSTER_ACTION void mate() {
    for (Cohort& cohort : herd_.cohorts) cohort.mated = cohort.isCow() && cohort.stage != Stage::pregnant;
  }

 protected:
  static constexpr double kOwnHectares = 500;
  Herd herd_;
  int season_ = 0;

 private:
  double gainFactor_ = 1;
  double headsAtStart_ = 0;
  int day_ = 0;
};

}  // namespace sequia
