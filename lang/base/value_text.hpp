// Dates and numbers as Muster writes them. A date is a count of seconds since 1970, with no time zone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace muster {

struct CalendarTime {
  int year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0;
};

CalendarTime toCalendar(std::int64_t date);
/// Nothing when there is no such day or time. 24:00 is the start of the next day.
std::optional<std::int64_t> fromCalendar(const CalendarTime& time);
/// Stops at the end of a shorter month: a month after 31 January 2024 is 29 February.
std::int64_t addMonths(std::int64_t date, std::int64_t months);

/// Reads exactly `2011-07-01`, with or without `T06:30` or `T06:30:15`. A space may stand for the `T`.
std::optional<std::int64_t> parseIsoDate(std::string_view text);
/// Always in full, `2011-07-01T00:00:00`, so that a column has one form.
void appendIsoDate(std::string& out, std::int64_t date);
/// As short as a model would write it: `2011-07-01`, `2011-07-01T06:30` or `2011-07-01T06:30:15`.
std::string formatDate(std::int64_t date);

/// The shortest text that reads back exactly: `3`, `0.1`, `100000`, `1e+30`.
void appendReal(std::string& out, double value);
std::string formatReal(double value);

}  // namespace muster
