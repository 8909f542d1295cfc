// Runs a model in each of the ways that must give the same bytes.
#pragma once

#include "tests/support/support.hpp"

namespace muster::test {

/// `muster run` with these arguments: interpreted on one thread, as native code on four, and interpreted with no
/// optimisation. Any difference fails the test. Gives the first outcome.
Outcome runOnEveryEngine(const std::vector<std::string>& arguments, const Invocation& invocation = {});

}  // namespace muster::test
