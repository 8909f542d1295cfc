// Feeds any bytes to each parser of Muster's own. A refusal is fine; a target throws std::logic_error when a promise
// breaks.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace muster::fuzz {

struct Target {
  std::string_view name;  ///< Also that of its folder of samples and past findings, in tests/fuzz.
  void (*feed)(const std::string& bytes);
};

std::span<const Target> targets();

}  // namespace muster::fuzz
