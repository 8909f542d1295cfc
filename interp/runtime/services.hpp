// What a run offers to C++ primitives. The Host that they pass must be a Thread.
#pragma once

#include "lang/primitives/include/muster/abi.hpp"

namespace muster::runtime {

const abi::Services& services();

}  // namespace muster::runtime
