// Cattle biology. Animals that are alike form a cohort, whose head count need not be whole.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sequia {

inline constexpr double kLivestockUnitKg = 380;
inline constexpr double kCalfKg = 40;

enum class Stage { weaned, heifer, steer, empty, pregnant, lactating };

/// Weights are kg a head, and times are years. Calves belong to their mothers' cohort until they are weaned.
struct Cohort {
  Stage stage = Stage::empty;
  double heads = 0;
  double weight = 0;
  double age = 0;
  double calves = 0;
  double calfAge = 0;
  double pregnantFor = 0;
  bool mated = false;

  bool isCow() const { return stage >= Stage::empty; }
  bool isNursing() const { return calves > 0; }
  double condition() const { return (weight - 220) / 45; }
  double livestockUnits() const { return (heads * weight + calves * kCalfKg) / kLivestockUnitKg; }

  /// Takes a share of the heads, with their calves, out of this cohort.
  Cohort split(double share);
  /// Takes the calves from their mothers.
  Cohort wean();
};

class Herd {
 public:
  std::vector<Cohort> cohorts = {
      {Stage::empty, 400, 380, 2}, {Stage::heifer, 100, 200, 1}, {Stage::weaned, 50, 150, 0.5}};
  /// Heads lost since the season began.
  double deaths = 0;

  double heads() const;
  double livestockUnits() const;
  /// The mean over the cows, if there are any.
  std::optional<double> condition() const;

  void beginSeason();
  /// One day on grass of this height. Gives the kg that the herd eats.
  double graze(double height, double seasonFactor);
  void endSeason();

  /// Weaned animals of one age run together. Empty cohorts are dropped.
  void add(const std::vector<Cohort>& arrivals);

  /// For checkpoints, which cannot store a list of structures by themselves.
  std::string save() const;
  void load(std::string_view saved);

 private:
  void calve();
  void growUp();
  void conceive();
  void starve();
  void kill(Cohort& cohort, double share);
  void mergeRemnants();
};

}  // namespace sequia
