// Loads the data of a model that is given as text.
#pragma once

#include "interp/data/inputs.hpp"
#include "tests/support/support.hpp"

namespace muster::test {

/// Paths are taken from the folder. Throws when the model has errors or its data cannot be read.
data::Inputs inputsOf(const TemporaryFolder& folder, const std::string& declarations);

/// The first table with `|` between values and `;` between rows, or the message of the error.
std::string firstTableOf(const TemporaryFolder& folder, const std::string& declarations);

/// Runs shell commands in the folder, such as GDAL's, and gives what they print. Throws if they fail.
std::string shell(const TemporaryFolder& folder, const std::string& commands);

}  // namespace muster::test
