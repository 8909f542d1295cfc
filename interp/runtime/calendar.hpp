// Durations, and the times at which steps happen. A duration is one word: its count, then two bits for its Measure.
#pragma once

#include <string>

#include "interp/runtime/thread.hpp"
#include "lang/semantics/code.hpp"

namespace muster::runtime {

enum Measure : std::uint8_t { Steps, Seconds, Months };
inline constexpr int kMeasureBits = 2;
inline constexpr Word kMeasureMask = 3;
inline constexpr Word kMaximumCount = Word(1) << 60;
inline constexpr Word kSecondsPerDay = 86'400;
/// 0000-01-01 and 10000-01-01.
inline constexpr Word kFirstDate = -62'167'219'200, kEndOfDates = 253'402'300'800;

constexpr Word countOf(Word duration) { return duration >> kMeasureBits; }
constexpr Measure measureOf(Word duration) { return Measure(duration & kMeasureMask); }
constexpr Word durationOf(Word count, Measure measure) { return count << kMeasureBits | measure; }
/// One of that unit.
Word durationOf(model::TimeUnit unit);
/// Such as `90 minutes`.
std::string durationText(Word duration);

/// Fails when they have none. A duration of zero goes with any other.
Measure commonMeasure(Word a, Word b);
Word addDurations(Word a, Word b);
/// To the nearest second, or up to a whole step. Part of a month fails.
Word scaleDuration(Word duration, double factor, double divisor);
Word addToDate(Word date, Word duration);

Word dayOfYear(Word date);
Word dateOf(Word year, Word month, Word day);
/// Whole ones, and the same but for the sign when the dates change places.
Word monthsBetween(Word from, Word to);

// A clock is its `start` and the duration of a step, which is 0 when it only counts steps.

/// Gives it back when it can be the clock's step.
Word checkStepLength(Word length);
/// The time of a step, and how many seconds it lasts.
std::pair<Word, Word> timeOfStep(Word start, Word length, Word step);
/// The first step at which `wait` has passed since `step`.
Word stepAfter(Word start, Word length, Word step, Word wait);
/// Whether it is step 1, or the first at or after a further multiple of the period.
bool beginsPeriod(Word start, Word length, Word step, Word period);

/// The row in force at `now`, from 0, or -1. The times are regular and there is at least one.
Word rowInForce(const Word* times, Word rows, bool cyclic, Word now);

}  // namespace muster::runtime
