// What the files of features.hpp share: containers, arithmetic that rounds down, and waits on the clock.
#pragma once

#include "interp/lowering/features.hpp"

namespace muster::lowering {

/// The arguments, then the value in the form that host functions take one of any type.
Scalars withValue(Scalars arguments, const Value& value);
/// A list that outlives every run and is never changed. `words` are those of its elements, as they are stored.
Value constantList(Context& context, const model::Type* type, const Key& key,
                   const std::function<std::vector<Word>()>& words);
/// A new empty list, with room for that many elements.
Value newList(Context& context, const model::Type* type, Scalar capacity);
/// Emits the code that gives a list its elements, by calling `add` with each.
using Filling = std::function<void(const Visit& add)>;
/// A new list of at most `room` elements. Nothing tests that.
Value filledList(Context& context, const model::Type* type, Scalar room, const Filling& fill);
/// A new list of at most one element for each member of the set.
Value listOver(Frame& frame, const model::Expr& set, const model::Type* type, const Filling& fill);
/// Turns a list of ints that nothing else holds into one of `type`, whose elements are one word that is not collected.
Value replacingInts(Context& context, Scalar ints, const model::Type* type,
                    const std::function<Value(Scalar)>& replace);
/// In a list that nothing else holds.
void swapElements(Context& context, const Value& list, Scalar first, Scalar second);
void forEachElement(Context& context, const Value& list, const Visit& visit);
/// For a list whose elements are one int each, and are equal when those are.
Scalar holdsInt(Context& context, const Value& list, Scalar sought);

/// The address of a key's value, or 0.
Scalar findInDictionary(Context& context, const Value& dictionary, const Value& key);
/// The same, adding the key if it is not there. Nothing else holds the dictionary.
Scalar placeInDictionary(Context& context, const Value& dictionary, const Value& key);
void dropKey(Context& context, const Value& dictionary, const Value& key);
Value loadItem(Context& context, const model::Type* type, Scalar address, Scalar index = 0, int offset = 0);
void storeItem(Context& context, const Value& value, Scalar address, Scalar index = 0);

/// The queries sorted, reversed, distinct, shuffled, sample, median and sd.
Value lowerWholeQuery(Frame& frame, const model::Expr& query);

/// A text that shows any value.
Value textOf(Context& context, const Value& value);
/// Ends the run with these texts and values, joined.
void failWith(Context& context, const std::vector<Value>& parts);

/// Of ints, by a divisor above zero.
Scalar floorQuotient(Scalar dividend, Scalar divisor);
Scalar floorModulo(Scalar dividend, Scalar divisor);

/// The built-ins of the clock and of dates.
Value lowerCalendar(Frame& frame, const model::Expr& call);
/// The first step at which the duration will have passed.
Scalar stepAfter(Context& context, Scalar duration);
/// Finds the row in force in each table whose `current` is read.
void advanceTables(Context& context);
/// Between steps: packs the links of each agent next to those of the agent before.
void tidyLinks(Context& context);

}  // namespace muster::lowering
