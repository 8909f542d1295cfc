// Reads the fields of network files that are neither plain numbers nor dates.
#pragma once

#include <charconv>
#include <muster/primitives.hpp>

namespace grid {

/// The number in a text such as "3000 A", if that is its unit.
MUSTER_FUNCTION inline std::optional<double> quantityIn(std::string_view field, std::string_view unit) {
  double number = 0;
  const auto [rest, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  field.remove_prefix(rest - field.data());
  while (field.starts_with(' ')) field.remove_prefix(1);
  return error == std::errc() && field == unit ? std::optional(number) : std::nullopt;
}

/// The minutes since midnight of a time such as "9:26" or "09:26:00".
MUSTER_FUNCTION inline std::optional<int> minuteOfDay(std::string_view field) {
  const char* const end = field.data() + field.size();
  unsigned char hour = 0;
  unsigned char minute = 0;
  const auto [colon, hourError] = std::from_chars(field.data(), end, hour);
  if (hourError != std::errc() || colon == end || *colon != ':') return std::nullopt;
  const auto [rest, minuteError] = std::from_chars(colon + 1, end, minute);
  const std::string_view seconds(rest, end);
  if (minuteError != std::errc() || minute > 59 || !(seconds.empty() || seconds == ":00")) return std::nullopt;
  return hour * 60 + minute;
}

}  // namespace grid
