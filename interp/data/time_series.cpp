#include "interp/data/time_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "lang/base/value_text.hpp"

namespace muster::data {
namespace {

std::string counted(std::int64_t count, std::string_view unit) {
  return fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
}

std::string describeSeconds(std::int64_t seconds) {
  for (const auto& [size, unit] : {std::pair(86'400, "day"), std::pair(3600, "hour"), std::pair(60, "minute")}) {
    if (seconds % size == 0) return counted(seconds / size, unit);
  }
  return counted(seconds, "second");
}

/// The calendar months from each row to the next, if all fall on one day of the month or the end of a shorter one.
std::vector<std::int64_t> monthIntervals(std::span<const std::int64_t> times) {
  const std::int64_t anchor = *std::max_element(
      times.begin(), times.end(), [](std::int64_t a, std::int64_t b) { return toCalendar(a).day < toCalendar(b).day; });
  const auto monthOf = [](std::int64_t time) { return toCalendar(time).year * 12 + toCalendar(time).month; };
  std::vector<std::int64_t> intervals;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (addMonths(anchor, monthOf(times[row]) - monthOf(anchor)) != times[row]) return {};
    if (row > 0) intervals.push_back(monthOf(times[row]) - monthOf(times[row - 1]));
  }
  return intervals;
}

std::int64_t commonest(std::span<const std::int64_t> intervals) {
  std::map<std::int64_t, std::size_t> counts;
  for (const std::int64_t interval : intervals) ++counts[interval];
  return std::max_element(counts.begin(), counts.end(), [](auto a, auto b) { return a.second < b.second; })->first;
}

}  // namespace

std::optional<Irregularity> findIrregularity(std::span<const std::int64_t> times) {
  std::vector<std::int64_t> intervals;
  for (std::size_t row = 1; row < times.size(); ++row) {
    const std::int64_t time = times[row], before = times[row - 1];
    if (time == before) return Irregularity{row, fmt::format("the time {} is repeated", formatDate(time))};
    if (time < before) {
      return Irregularity{
          row, fmt::format("the times are out of order: {} comes after {}", formatDate(time), formatDate(before))};
    }
    intervals.push_back(time - before);
  }
  if (std::adjacent_find(intervals.begin(), intervals.end(), std::not_equal_to()) == intervals.end()) return {};
  const std::vector<std::int64_t> months = monthIntervals(times);
  if (!months.empty()) intervals = months;
  const std::int64_t usual = commonest(intervals);
  const auto odd = std::find_if(intervals.begin(), intervals.end(), [&](std::int64_t each) { return each != usual; });
  if (odd == intervals.end()) return std::nullopt;
  const std::size_t row = odd - intervals.begin() + 1;
  return Irregularity{
      row, fmt::format("{}: {} follows {}, but the rows are otherwise {} apart",
                       *odd > usual ? "there is a gap in the times" : "the times are uneven", formatDate(times[row]),
                       formatDate(times[row - 1]), months.empty() ? describeSeconds(usual) : counted(usual, "month"))};
}

}  // namespace muster::data
