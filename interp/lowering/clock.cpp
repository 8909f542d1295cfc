// The clock, durations and the parts of a date.
#include <chrono>

#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/runtime/calendar.hpp"

namespace muster::lowering {
using runtime::kMeasureBits;
using runtime::kSecondsPerDay;
namespace {

/// A setting that does not fold is evaluated once, by startClock.
Scalar settingOf(Context& context, const model::Expr& setting) {
  if (const auto known = lowerConstant(context, setting)) return known->scalar();
  return context.loadGlobal(context.global({"clock setting", &setting}));
}

Scalar startOf(Context& context) {
  return context.model.clock.start ? settingOf(context, *context.model.clock.start) : 0;
}

/// The duration of a step, or 0 when the clock only counts steps.
Scalar lengthOf(Context& context) {
  const model::Clock& clock = context.model.clock;
  if (!clock.start) return 0;
  return clock.step ? settingOf(context, *clock.step) : runtime::durationOf(model::TimeUnit::Day);
}

bool isFixedTime(Scalar duration) {
  return duration.isConstant() && runtime::measureOf(duration.integer()) == runtime::Seconds &&
         runtime::countOf(duration.integer()) > 0;
}

Scalar stepOf(Context& context) { return assume(context.loadGlobal(runtime::Step), 0, runtime::kMaximumCount); }

Scalar beginsPeriod(Frame& frame, const model::Expr& period, Scalar step) {
  Context& context = frame.context;
  const At at(period.range);
  const Scalar duration = lower(frame, period).scalar();
  return assume(context.pureHost<runtime::beginsPeriod>({startOf(context), lengthOf(context), step, duration})[0], 0,
                1);
}

Scalar readClock(Context& context, std::string_view name) {
  if (name == "clock.step") return stepOf(context);
  const bool calendar = context.model.clock.start;
  if (name == "clock.now") {
    failIf(!calendar, "`clock.now` needs a date to count from; give the clock a `start`");
    return context.loadGlobal(runtime::Now);
  }
  if (!calendar) return runtime::durationOf(1, runtime::Steps);
  if (const Scalar length = lengthOf(context); isFixedTime(length)) return length;
  return (context.loadGlobal(runtime::StepLength) << kMeasureBits) | runtime::Seconds;
}

constexpr Word kDaysInFourYears = 1461;

/// For each day of four years that end with a leap day: the years since their start, its month and its day.
constexpr auto kFourYears = [] {
  using namespace std::chrono;
  std::array<std::array<std::uint8_t, 4>, kDaysInFourYears> parts{};
  for (sys_days day = 2000y / March / 1; auto& each : parts) {
    const year_month_day date(day++);
    each = {std::uint8_t(int(date.year()) - 2000), std::uint8_t(unsigned(date.month())),
            std::uint8_t(unsigned(date.day()))};
  }
  return parts;
}();

/// Counts from 1 March of the year -400, and puts back the leap days that centuries skip, so that all fours are alike.
Scalar partOfCivilDate(Context& context, std::string_view name, Scalar date) {
  constexpr Word kDaysInFourCenturies = 146'097, kDaysBeforeMarch = 60;
  const Scalar seconds = assume(date - runtime::kFirstDate, 0, Word(1) << 40);
  const Scalar days = seconds / runtime::kSecondsPerDay + (kDaysInFourCenturies - kDaysBeforeMarch);
  const Scalar centuries = (days * 4 + 3) / kDaysInFourCenturies;
  const Scalar julian = assume(days + centuries - (centuries >> 2), 0, INT32_MAX), day = julian % kDaysInFourYears;
  const auto part = [&](int which) {
    if (day.isConstant()) return Scalar(kFourYears[day.integer()][which]);
    return load({context.addressOf(kFourYears.data()), day, ir::Width::Unsigned8, context.region({"constants"}, true),
                 sizeof(kFourYears[0]), which});
  };
  if (name == "day") return assume(part(2), 1, 31);
  if (name == "month") return assume(part(1), 1, 12);
  return julian / kDaysInFourYears * 4 + part(0) - 400;
}

Scalar partOfDate(Context& context, std::string_view name, Scalar date) {
  if (name == "minute") return floorModulo(date, 3600) / 60;
  if (name == "hour") return floorModulo(date, kSecondsPerDay) / 3600;
  // 1970 began on a Thursday.
  if (name == "weekday") return floorModulo(date + 3 * kSecondsPerDay, 7 * kSecondsPerDay) / kSecondsPerDay + 1;
  if (name == "day" || name == "month" || name == "year") return partOfCivilDate(context, name, date);
  if (name == "day_of_year") return assume(context.pureHost<runtime::dayOfYear>({date})[0], 1, 366);
  throw std::logic_error("there is no built-in function `" + std::string(name) + "`");
}

}  // namespace

Value lowerCalendar(Frame& frame, const model::Expr& call) {
  if (call.text().starts_with("clock.")) return {call.type, {readClock(frame.context, call.text())}};
  const Scalar date = call.operands.empty() ? 0 : lower(frame, *call.operands[0]).scalar();
  return {call.type, {partOfDate(frame.context, call.text(), date)}};
}

Value lowerDuration(Frame& frame, const model::Expr& expression) {
  const Scalar count = lower(frame, *expression.operands[0]).scalar();
  const Word unit = runtime::durationOf(model::TimeUnit(expression.integer()));
  if (count.isReal()) return {expression.type, frame.context.pureHost<runtime::scaleDuration>({unit, count, 1.0})};
  const Word most = runtime::kMaximumCount / runtime::countOf(unit);
  failIf((count > most) | (count < -most), "{int} is too large a count for a duration", {count});
  return {expression.type, {count * (runtime::countOf(unit) << kMeasureBits) + runtime::measureOf(unit)}};
}

Scalar stepAfter(Context& context, Scalar duration) {
  const Scalar step = stepOf(context), length = lengthOf(context), count = duration >> kMeasureBits;
  if (isFixedTime(duration) && isFixedTime(length))
    return maximum(step, 1) + (count - 1) / runtime::countOf(length.integer()) + 1;
  const Variable due(step + count);
  when(((duration & runtime::kMeasureMask) != runtime::Steps) | (count < 0),
       [&] { due.set(context.pureHost<runtime::stepAfter>({startOf(context), length, step, duration})[0]); });
  return due.get();
}

Scalar startClock(Frame& frame) {
  Context& context = frame.context;
  const model::Clock& clock = context.model.clock;
  for (const model::Expr* setting : {clock.start, clock.step})
    if (setting) context.storeGlobal(context.global({"clock setting", setting}), lower(frame, *setting).scalar());
  if (clock.start && clock.step) {
    const At at(clock.step->range);
    context.pureHost<runtime::checkStepLength>({lengthOf(context)});
  }
  enterStep(context, 0);
  if (!clock.duration) return -1;
  const At at(clock.duration->range);
  const Scalar duration = lower(frame, *clock.duration).scalar();
  // Step 1 happens at the start, so a time has run out one step before a step that it has passed for.
  const Scalar due = stepAfter(context, duration);
  return select((duration & runtime::kMeasureMask) == runtime::Steps, due, maximum(due - 1, 0));
}

void advanceClock(Frame& frame) {
  enterStep(frame.context, stepOf(frame.context) + 1);
  tidyLinks(frame.context);
}

Scalar isPhaseDue(Frame& frame, const model::Expr& period) {
  return beginsPeriod(frame, period, stepOf(frame.context));
}

Scalar isProbeDue(Frame& frame, const model::Expr& period) {
  return beginsPeriod(frame, period, stepOf(frame.context) + 1);
}

void enterStep(Context& context, Scalar step) {
  context.storeGlobal(runtime::Step, step);
  if (context.model.clock.start) {
    const At at(context.model.clock.range);
    const Scalars time = context.pureHost<runtime::timeOfStep>({startOf(context), lengthOf(context), step});
    context.storeGlobal(runtime::Now, time[0]);
    context.storeGlobal(runtime::StepLength, time[1]);
  }
  advanceTables(context);
}

}  // namespace muster::lowering
