// The check that makes `current` safe: a row stays in force until the next, so a gap would silently stretch one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace muster::data {

struct Irregularity {
  std::size_t row;
  std::string cause;
};

/// The first row that does not follow the one before by the usual time, be that seconds or calendar months.
std::optional<Irregularity> findIrregularity(std::span<const std::int64_t> times);

}  // namespace muster::data
