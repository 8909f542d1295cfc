#include "interp/runtime/calendar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lang/base/value_text.hpp"

namespace muster::runtime {
namespace {

struct Unit {
  const char* name;
  Word duration;
};

/// As in model::TimeUnit.
constexpr Unit kUnits[] = {
    {"step", durationOf(1, Steps)},
    {"second", durationOf(1, Seconds)},
    {"minute", durationOf(60, Seconds)},
    {"hour", durationOf(3600, Seconds)},
    {"day", durationOf(kSecondsPerDay, Seconds)},
    {"week", durationOf(7 * kSecondsPerDay, Seconds)},
    {"month", durationOf(1, Months)},
    {"year", durationOf(12, Months)},
};

constexpr Word kMonthsOfDates = 120'000;

Word floorDivide(Word a, Word b) { return a / b - (a % b < 0); }

/// The result may lie outside the calendar, but is then still on the right side of it.
Word shifted(Word date, Word count, Measure measure) {
  if (measure == Seconds) return date + count;
  return addMonths(date, std::clamp(count, -kMonthsOfDates, kMonthsOfDates));
}

/// The greatest n for which `start` + n * `period` is not after `date`.
Word wholePeriods(Word start, Word period, Word date) {
  if (measureOf(period) == Seconds) return floorDivide(date - start, countOf(period));
  const CalendarTime from = toCalendar(start), to = toCalendar(std::min(date, kEndOfDates));
  const Word months = (to.year - from.year) * 12 + to.month - from.month;
  return floorDivide(months - (addMonths(start, months) > date), countOf(period));
}

Word startOfStep(Word start, Word length, Word step) {
  return shifted(start, std::max(step - 1, Word(0)) * countOf(length), measureOf(length));
}

void requireCalendar(Word length, Word duration) {
  if (length == 0)
    throw Failure(
        fmt::format("the clock only counts steps, so it cannot tell when {} has passed; give it a `start` "
                    "and a `step`, or count in steps",
                    durationText(duration)));
}

/// The calendar months from each time to the next, or else the seconds.
Word spacingOf(const Word* times, Word rows) {
  const Word months = wholePeriods(times[0], durationOf(1, Months), times[1] + 3 * kSecondsPerDay);
  const Word seconds = times[1] - times[0];
  const bool even = times[rows - 1] - times[0] == (rows - 1) * seconds;
  const bool monthly = months > 0 && (!even || addMonths(times[0], months * (rows - 1)) == times[rows - 1]);
  return monthly ? durationOf(months, Months) : durationOf(seconds, Seconds);
}

}  // namespace

Word durationOf(model::TimeUnit unit) { return kUnits[int(unit)].duration; }

std::string durationText(Word duration) {
  const Unit* best = nullptr;
  for (const Unit& unit : kUnits) {
    const bool fits =
        measureOf(unit.duration) == measureOf(duration) && countOf(duration) % countOf(unit.duration) == 0;
    if (fits && (!best || countOf(duration) != 0)) best = &unit;
  }
  const Word count = countOf(duration) / countOf(best->duration);
  return fmt::format("{} {}{}", count, best->name, std::abs(count) == 1 ? "" : "s");
}

Measure commonMeasure(Word a, Word b) {
  if (measureOf(a) == measureOf(b) || countOf(b) == 0) return measureOf(a);
  if (countOf(a) == 0) return measureOf(b);
  const bool steps = measureOf(a) == Steps || measureOf(b) == Steps;
  throw Failure(fmt::format("{} and {} cannot be compared or combined, because {}", durationText(a), durationText(b),
                            steps ? "a step is not a length of time" : "months and years vary in length"));
}

Word addDurations(Word a, Word b) {
  const Word count = countOf(a) + countOf(b);
  if (std::abs(count) > kMaximumCount)
    throw Failure(fmt::format("{} and {} make too long a duration", durationText(a), durationText(b)));
  return durationOf(count, commonMeasure(a, b));
}

Word scaleDuration(Word duration, double factor, double divisor) {
  const double count = double(countOf(duration)) * factor / divisor;
  const auto refuse = [&](const char* why) {
    return Failure(fmt::format("{} times {} {}", formatReal(factor / divisor), durationText(duration), why));
  };
  if (!(std::fabs(count) <= double(kMaximumCount))) throw refuse("cannot be a duration");
  const Measure measure = measureOf(duration);
  const bool whole = std::fabs(count - std::round(count)) < 1e-9;
  if (measure == Months && !whole) throw refuse("is not a whole number of months; count in days instead");
  return durationOf(Word(measure == Steps && !whole ? std::ceil(count) : std::round(count)), measure);
}

Word addToDate(Word date, Word duration) {
  if (countOf(duration) == 0) return date;
  const auto refuse = [&](const char* why) {
    return Failure(fmt::format("cannot add {} to {}, because {}", durationText(duration), formatDate(date), why));
  };
  if (measureOf(duration) == Steps) throw refuse("a step is not a length of time; use `clock.length`");
  const Word result = shifted(date, countOf(duration), measureOf(duration));
  if (result < kFirstDate || result >= kEndOfDates) throw refuse("dates run from the year 0 to 9999");
  return result;
}

Word dateOf(Word year, Word month, Word day) {
  const bool small = year >= 0 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
  if (const auto date = small ? fromCalendar({int(year), int(month), int(day)}) : std::nullopt) return *date;
  throw Failure(fmt::format("there is no date with the year {}, the month {} and the day {}", year, month, day));
}

Word monthsBetween(Word from, Word to) {
  return to < from ? -monthsBetween(to, from) : wholePeriods(from, durationOf(1, Months), to);
}

Word dayOfYear(Word date) { return (date - *fromCalendar({.year = toCalendar(date).year})) / kSecondsPerDay + 1; }

Word checkStepLength(Word length) {
  if (measureOf(length) == Steps || countOf(length) <= 0)
    throw Failure(fmt::format("the clock's step must be a length of time above zero, such as `1 day`, but it is {}",
                              durationText(length)));
  return length;
}

std::pair<Word, Word> timeOfStep(Word start, Word length, Word step) {
  const Word now = startOfStep(start, length, step);
  if (now >= kEndOfDates) throw Failure("the clock has run past the year 9999; count in steps for so long a run");
  return {now, startOfStep(start, length, std::max(step, Word(1)) + 1) - now};
}

Word stepAfter(Word start, Word length, Word step, Word wait) {
  if (countOf(wait) < 0)
    throw Failure(fmt::format("this duration cannot be negative, but it is {}", durationText(wait)));
  if (measureOf(wait) == Steps || countOf(wait) == 0) return step + countOf(wait);
  requireCalendar(length, wait);
  const Word due = shifted(startOfStep(start, length, step), countOf(wait), measureOf(wait));
  return wholePeriods(start, length, due - 1) + 2;
}

bool beginsPeriod(Word start, Word length, Word step, Word period) {
  if (countOf(period) <= 0)
    throw Failure(fmt::format("`every` needs a duration above zero, but this is {}", durationText(period)));
  if (measureOf(period) == Steps) return (step - 1) % countOf(period) == 0;
  requireCalendar(length, period);
  const auto periodsAt = [&](Word at) { return wholePeriods(start, period, startOfStep(start, length, at)); };
  return step == 1 || periodsAt(step) > periodsAt(step - 1);
}

Word rowInForce(const Word* times, Word rows, bool cyclic, Word now) {
  if (rows == 1) return cyclic || now >= times[0] ? 0 : -1;
  const Word spacing = spacingOf(times, rows);
  const Word end = shifted(times[0], rows * countOf(spacing), measureOf(spacing));
  if (now < times[0] || now >= end) {
    if (!cyclic) return -1;
    // Data that covers whole years comes round on the same date, so that leap days do not shift its seasons.
    const Word months = wholePeriods(times[0], durationOf(1, Months), end);
    const bool byCalendar = addMonths(times[0], months) == end && (months % 12 == 0 || measureOf(spacing) == Months);
    const Word cycle = byCalendar ? durationOf(months, Months) : durationOf(end - times[0], Seconds);
    now = shifted(now, -wholePeriods(times[0], cycle, now) * countOf(cycle), measureOf(cycle));
  }
  return std::max<Word>(std::upper_bound(times, times + rows, now) - times - 1, 0);
}

}  // namespace muster::runtime
