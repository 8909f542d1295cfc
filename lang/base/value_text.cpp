#include "lang/base/value_text.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace muster {
namespace chrono = std::chrono;
namespace {

constexpr std::int64_t kSecondsPerDay = 86'400;

std::int64_t secondsAt(chrono::year_month_day day, const CalendarTime& time) {
  return chrono::sys_days(day).time_since_epoch().count() * kSecondsPerDay + time.hour * 3600 + time.minute * 60 +
         time.second;
}

}  // namespace

CalendarTime toCalendar(std::int64_t date) {
  const chrono::sys_seconds moment{chrono::seconds(date)};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day day(midnight);
  const auto seconds = static_cast<int>((moment - midnight).count());
  return {.year = static_cast<int>(day.year()),
          .month = static_cast<int>(static_cast<unsigned>(day.month())),
          .day = static_cast<int>(static_cast<unsigned>(day.day())),
          .hour = seconds / 3600,
          .minute = seconds / 60 % 60,
          .second = seconds % 60};
}

std::optional<std::int64_t> fromCalendar(const CalendarTime& time) {
  const auto within = [](int value, int low, int high) { return low <= value && value <= high; };
  const bool endOfDay = time.hour == 24 && time.minute == 0 && time.second == 0;
  if (!within(time.year, 0, 9999) || !within(time.month, 1, 12) || !within(time.day, 1, 31)) return std::nullopt;
  if (!endOfDay && !(within(time.hour, 0, 23) && within(time.minute, 0, 59) && within(time.second, 0, 59))) {
    return std::nullopt;
  }
  const chrono::year_month_day day = chrono::year(time.year) / time.month / time.day;
  if (!day.ok()) return std::nullopt;
  return secondsAt(day, time);
}

std::int64_t addMonths(std::int64_t date, std::int64_t months) {
  const CalendarTime time = toCalendar(date);
  const chrono::year_month month = chrono::year(time.year) / time.month + chrono::months(months);
  return secondsAt(month / std::min(chrono::day(time.day), (month / chrono::last).day()), time);
}

std::optional<std::int64_t> parseIsoDate(std::string_view text) {
  constexpr std::string_view kForm = "0000-00-00T00:00:00";
  if (text.size() != 10 && text.size() != 16 && text.size() != 19) return std::nullopt;
  int parts[6] = {};
  int part = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (kForm[i] == '0') {
      if (text[i] < '0' || text[i] > '9') return std::nullopt;
      parts[part] = parts[part] * 10 + (text[i] - '0');
    } else {
      if (text[i] != kForm[i] && !(kForm[i] == 'T' && text[i] == ' ')) return std::nullopt;
      ++part;
    }
  }
  return fromCalendar({parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]});
}

void appendIsoDate(std::string& out, std::int64_t date) {
  const CalendarTime time = toCalendar(date);
  char text[32];
  out.append(text, fmt::format_to(text, "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", time.year, time.month, time.day,
                                  time.hour, time.minute, time.second));
}

std::string formatDate(std::int64_t date) {
  std::string text;
  appendIsoDate(text, date);
  if (date % kSecondsPerDay == 0) {
    text.resize(text.find('T'));
  } else if (date % 60 == 0) {
    text.resize(text.rfind(':'));
  }
  return text;
}

void appendReal(std::string& out, double value) {
  char text[32];
  // The sign of a NaN depends on the processor, and on whether the compiler worked it out.
  const char* end = fmt::format_to(text, FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value);
  out.append(text, std::size_t(end - text));
}

std::string formatReal(double value) {
  std::string text;
  appendReal(text, value);
  return text;
}

}  // namespace muster
