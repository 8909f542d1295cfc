// Which names fit what someone has typed so far.
#pragma once

#include <string_view>

namespace muster {

/// True when the letters of `query` come in `name` in that order, whatever their case.
inline bool matches(std::string_view query, std::string_view name) {
  std::size_t found = 0;
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? char(letter | ' ') : letter; };
  for (const char letter : name)
    if (found < query.size() && lower(letter) == lower(query[found])) ++found;
  return found == query.size();
}

}  // namespace muster
