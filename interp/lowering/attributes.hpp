// Where attributes, channels and tags are kept. Reading and writing them is declared in code.hpp.
#pragma once

#include "interp/lowering/storage.hpp"

namespace muster::lowering {

const Column& attributeColumn(Context& context, const Population& population, const model::Attribute& attribute,
                              const Part* part = nullptr);
/// The stereotype of the population that a member of `owner` belongs to, or null for a member of the carrier.
const Part* partOwning(const Frame& frame, const Population& population, const model::Kind* owner);

/// What the application gives the tag of that name, or else its default. Null when it has neither.
const model::Expr* tagExpression(const Part& part, std::string_view name);
/// Whether the tag's value is worked out when the stereotype is applied, and kept for each carrier.
bool isStoredTag(Context& context, const Part& part, const model::Attribute& tag);
/// Checks or clamps a value for the attribute. The frame is that of its agent and stereotype.
Value limited(Frame& frame, const model::Attribute& attribute, Value value);

}  // namespace muster::lowering
