// Lowers the model's own code: expressions, statements, and calls of its operations.
#pragma once

#include "interp/lowering/values.hpp"

namespace muster::lowering {

Value lower(Frame& frame, const model::Expr& expression);
/// For a value that will be stored, returned or put in a container, so that it stays apart from its origin.
Value lowerOwned(Frame& frame, const model::Expr& expression);
/// Its value, if that is known while compiling.
std::optional<Value> lowerConstant(Context& context, const model::Expr& expression);
/// Emits the evaluation of the constants that are not, and the checks of every param's range.
void startConstants(Frame& frame);
Value readConstant(Frame& frame, const model::Constant& constant);

void lowerBlock(Frame& frame, model::Block block);
void bindLocal(Frame& frame, const model::Local* local, const Value& value);
/// Evaluates the target's operands once, and stores `change` of its value. `change` need not ask for that value.
void assign(Frame& frame, const model::Expr& target,
            const std::function<Value(const std::function<Value()>& old)>& change);
/// Counts one pass through a loop against the limit of a turn.
void countPass(Frame& frame);
/// Returns from the function if its agent was removed by what has just run.
void leaveIfRemoved(Frame& frame);

/// Code that is emitted once for each concrete kind, stereotype and `together` phase that it runs for.
struct Routine {
  Key key;
  std::string name;  ///< For call stacks.
  const model::Type* result = nullptr;
  /// Written later, so it must own what it captures. It may run off its end when it has no result.
  std::function<void(Frame&, const std::vector<Value>&)> body;
  bool counted = false;  ///< Toward the limit on recursion.
};

Value callRoutine(Frame& caller, const Instance& receiver, const Part* part, Routine routine,
                  const std::vector<Value>& arguments = {});
/// Runs that very operation.
Value callOperation(Frame& caller, const Instance& receiver, const Part* part, const model::Operation& operation,
                    const std::vector<Value>& arguments = {});
Value lowerCall(Frame& frame, const model::Expr& call);
/// A frame for code of another agent or stereotype that is emitted in place.
Frame frameFor(const Frame& caller, const Instance& self, const Part* part = nullptr);
Instance worldInstance(Context& context);

/// Calls `visit` for each member of a list or set, without building it. `visit` may be emitted several times, and must
/// not create, remove or move agents, nor change the list.
void forEach(Frame& frame, const model::Expr& set, const Visit& visit);

/// `part` is the stereotype whose own attribute it is, if it is one; by default that of the frame.
Value readAttribute(Frame& frame, const Instance& agent, const model::Attribute& attribute, const Part* part = nullptr);
/// Checks and clamps the value.
void writeAttribute(Frame& frame, const Instance& agent, const model::Attribute& attribute, const Value& value,
                    const Part* part = nullptr);

}  // namespace muster::lowering
