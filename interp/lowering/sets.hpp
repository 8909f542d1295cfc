// Sets, which are visited where they lie and built into lists only when they must be, and the queries over them.
#pragma once

#include "interp/lowering/inspect.hpp"
#include "interp/lowering/space.hpp"

namespace muster::lowering {

/// Whether `forEach` visits it without a list.
bool isStreamed(const model::Expr& set);
Value materialise(Frame& frame, const model::Expr& set);
/// Visits a list's elements, but not agents that have been removed by the time of their visit.
void forEachRemaining(Frame& frame, const Value& list, const Visit& visit);
/// For what a statement acts on: an agent, an optional one, or a set as it is now. `visit` may do anything.
void forEachTarget(Frame& frame, const model::Expr& targets, const Visit& visit);
/// Visits the member if it passes each of these Where expressions.
void visitIfPasses(Frame& frame, std::span<const model::Expr* const> filters, const Value& member, const Visit& visit);

Value lowerQuery(Frame& frame, const model::Expr& query);
Value lowerMembership(Frame& frame, const model::Expr& expression);
/// `pick`, `min_by`, `max_by` and `nearest`.
Value lowerChoice(Frame& frame, const model::Expr& query);
/// The query's expression for one member.
Value valueFor(Frame& frame, const model::Expr& query, const Value& member);
/// Without visiting it, where that can be done.
std::optional<Scalar> knownSize(Frame& frame, const model::Expr& set);
/// `find(...)!`, with a message that gives the key.
Value findOrFail(Frame& frame, const model::Expr& find);

/// Whether those of its members that are near a place can be found without visiting the rest.
bool isSearchable(const model::Expr& set);
/// Whether such a set has a kind with no place, which a search passes over but a visit to each member does not.
bool hasUnplacedKind(Context& context, const model::Expr& set);
/// Visits the members of such a set within the radius of the centre, or with no radius those in its cell.
void search(Frame& frame, const Filtered& set, const Place& centre, std::optional<Scalar> radius, const Visit& visit);

}  // namespace muster::lowering
