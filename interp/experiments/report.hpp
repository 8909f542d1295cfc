// What is made of a finished experiment's rows: report.html, and indices.csv or best.csv where they apply.
#pragma once

#include "interp/experiments/results.hpp"

namespace muster::experiments {

/// Gives the text of indices.csv or best.csv, or nothing.
std::string writeReport(const Setup& setup, const Design& design, const Results& results);

}  // namespace muster::experiments
