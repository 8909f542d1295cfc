// Where attributes, channels and tags are kept. Reading and writing them is declared in code.hpp.
#pragma once

#include "interp/lowering/storage.hpp"

namespace muster::lowering {

const Column& attributeColumn(Context& context, const Population& population, const model::Attribute& attribute,
                              const Part* part = nullptr);
void prefetchAttributes(Context& context, const Population& population, Scalar slot);
/// The stereotype of the population that a member of `owner` belongs to, or null for a member of the carrier.
const Part* partOwning(const Frame& frame, const Population& population, const model::Kind* owner);

/// What the application gives the tag of that name, or else its default. Null when it has neither.
const model::Expr* tagExpression(const Part& part, std::string_view name);
/// The attribute that a tag of type `attribute` names.
const model::Attribute& namedAttribute(const Part& part, std::string_view tag);
/// A real as a value for an attribute that may be an int.
Value numberFor(const model::Attribute& attribute, Scalar number);
void writeNumber(Frame& frame, const Instance& agent, const model::Attribute& attribute, Scalar number);
/// The attribute's own type, except that a built-in tag has that of the value it was given.
const model::Type* tagType(const Part* part, const model::Attribute& attribute);
/// Whether the tag's value is worked out when the stereotype is applied, and kept for each carrier.
bool isStoredTag(Context& context, const Part& part, const model::Attribute& tag);
/// Of the frame's agent. A reference is made optional, since looking at one whose agent is gone is no fault.
Value readForDisplay(Frame& frame, const model::Attribute& attribute);
/// Checks or clamps a value for the attribute. The frame is that of its agent and stereotype.
Value limited(Frame& frame, const model::Attribute& attribute, Value value);

/// Whether its range, if it has one, is the same for every agent and step.
bool hasFixedBounds(Context& context, const model::Attribute& attribute);

}  // namespace muster::lowering
