// Values in registers: making them, taking them apart, and moving them to and from memory.
#pragma once

#include "interp/lowering/context.hpp"

namespace muster::lowering {

using Visit = std::function<void(const Value&)>;

std::vector<ir::Type> registerTypes(const model::Type* type);
/// Of the words in memory (interp/runtime/references.hpp).
std::vector<ir::Type> storedTypes(const model::Type* type);
Value fromRegisters(Context& context, const model::Type* type, Scalars words);
std::vector<Value> valuesFrom(Context& context, const std::vector<const model::Type*>& types,
                              std::span<const Scalar> words);
Scalars toStored(const Value& value);
Value fromStored(Context& context, const model::Type* type, const Scalars& words);
Value zeroValue(Context& context, const model::Type* type);

Value boolValue(Context& context, Scalar truth);
Value intValue(Context& context, Scalar number);
Value agentValue(Context& context, const Instance& instance);
Scalar handleOf(const Instance& instance);

/// `type` is the optional type.
Value some(const model::Type* type, const Value& value, Scalar present = 1);
inline Scalar isPresent(const Value& optional) { return optional.words.front(); }
Value unwrapped(const Value& optional);

/// Runs only one side.
Value choose(Context& context, const model::Type* type, Scalar condition, const std::function<Value()>& yes,
             const std::function<Value()>& no);

/// Emits `body` for each concrete kind that the agent may be, and runs the one that it is.
void dispatch(Context& context, const Value& agent, const std::function<void(const Instance&)>& body);
Value dispatchValue(Context& context, const Value& agent, const model::Type* type,
                    const std::function<Value(const Instance&)>& body);
Scalar isOfKind(Context& context, const Value& agent, const model::Kind* kind);

// The activation's random stream.
Scalar drawBits(Context& context);
/// From 0 up to but not including 1.
Scalar drawFraction(Context& context);
/// From 0 to `count` - 1, where `count` is unsigned.
Scalar drawBelow(Context& context, Scalar count);

}  // namespace muster::lowering
