// Questions about the form of checked code.
#pragma once

#include <functional>

#include "lang/semantics/model.hpp"

namespace muster::lowering {

using ExprTest = std::function<bool(const model::Expr&)>;

/// Whether the test holds for the expression or any part of it.
bool anyPart(const model::Expr& expression, const ExprTest& test);
/// Whether it holds for the statement or any statement within it.
bool anyStatement(const model::Statement& statement, const std::function<bool(const model::Statement&)>& test);
bool anyPart(const model::Statement& statement, const ExprTest& test);

bool isBuiltin(const model::Expr& expression, std::string_view name);
bool isMove(const model::Expr& expression);
bool followsLinks(const model::Expr& set);
bool callsAction(const model::Expr& expression);
/// Whether evaluating it may do more than give a value and draw random numbers.
bool mayChangeState(const model::Expr& expression);
/// Whether that may happen before all of the statement's own expressions have been read.
bool mayChangeStateEarly(const model::Statement& statement);
/// By itself, apart from the statements within it.
bool mayRemoveAgents(const model::Statement& statement);
/// Whether it, or a statement within it, may create, remove or move agents.
bool mayChangeAgents(const model::Statement& statement);
/// Looks through conversions that change only the kind that an agent, or a list's agents, are seen as.
const model::Expr& withoutWidening(const model::Expr& expression);

/// A set with its `where` filters taken off.
struct Filtered {
  const model::Expr* base = nullptr;
  std::vector<const model::Expr*> filters;  ///< Innermost first.
};
Filtered withoutFilters(const model::Expr& set);

}  // namespace muster::lowering
