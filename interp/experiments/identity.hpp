// What makes two experiments the same, so that one may finish the other's folder.
#pragma once

#include "interp/experiments/performer.hpp"

namespace muster::experiments {

/// The text of `experiment.json`: the options, and checksums of the model and of all the data that any run reads.
/// It does not depend on where the files lie. Throws if a scenario or a varied path gives the model errors.
std::string identityOf(const Setup& setup, const Design& design);

/// Why a folder with that `experiment.json` cannot take this experiment.
std::string differenceBetween(const std::string& found, const std::string& wanted);

}  // namespace muster::experiments
