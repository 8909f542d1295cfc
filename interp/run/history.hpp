// The course of the world's probes over a run, in bounded memory, for charts and summaries.
#pragma once

#include <string>
#include <vector>

#include "interp/run/observer.hpp"

namespace muster::run {

struct Sample {
  double moment = 0;  ///< The date if the clock has a start, else the step.
  double value = 0;
};

class Series {
 public:
  void add(Sample sample);
  /// In order of time. A long series is thinned to the least and greatest of each stretch, so no peak is lost.
  std::vector<Sample> samples() const;

 private:
  struct Stretch {
    Sample least, greatest;
    void include(Sample sample);
  };
  std::vector<Stretch> stretches_;
  std::size_t stretchLength_ = 1, count_ = 0;
  Sample first_, last_;
};

class History : public Observer {
 public:
  struct Probe {
    std::string name;
    std::string last;  ///< Its last value, as people read it.
    Series series;     ///< Empty unless it is a bool or a number.
  };

  void observe(const Observation& observation) override;

  std::vector<Probe> probes;
  std::vector<double> edits;  ///< The moment of the last step before each.
  bool dated = false;

 private:
  double moment_ = 0;
};

/// Rounded to six figures for the eye, where files keep every digit.
std::string shortNumber(double value);
/// Likewise for a value of any type.
std::string shortValue(const data::Column& column, std::size_t row);

}  // namespace muster::run
