// What a piece of a checked model may read and change, through every call, override, creation and removal.
// Answers are worked out on demand and remembered. One analysis serves one thread.
#pragma once

#include <memory>
#include <set>

#include "lang/semantics/model.hpp"

namespace muster::analysis {

/// A Symbol here is an Attribute (for a channel, the first of its name in the model), a Machine, a stereotype (who
/// has it), or a Kind that binds a class (its C++ object; the kind is the topmost one that binds).
using Symbols = std::set<const model::Symbol*>;
/// Each stands for its subkinds too.
using Kinds = std::set<const model::Kind*>;

struct Effects {
  Symbols readsOwn, readsOthers;    ///< Through Self, and through anything else.
  Symbols writesOwn, writesOthers;  ///< Likewise; `+=` and `-=` on a channel are in `adds` alone.
  Symbols adds;
  /// Each symbol that is reached other than through Self, with the kind of Self's own links that it is on or at the far
  /// end of. The kind is null when it is reached in any other way.
  std::set<std::pair<const model::Symbol*, const model::Kind*>> routes;
  Kinds queries;  ///< Whose members are listed, found or followed through a stored reference.
  Kinds follows;  ///< Link kinds that are followed from an agent, or searched for a path.
  Kinds locates;  ///< Whose positions are read.
  Kinds moves, creates, removes;
  bool addsToOthers = false;  ///< Some of `adds` are not through Self.
  bool readsIds = false;
  bool draws = false;  ///< Takes random numbers.
  bool logs = false;
  bool callsFreeActions = false;

  bool changesState() const;
  /// Whether running it again, or not at all, makes no difference but for a failure.
  bool onlyLooks() const { return !changesState() && !draws && !logs; }
};

class EffectAnalysis {
 public:
  explicit EffectAnalysis(const model::Model& model);
  ~EffectAnalysis();

  /// Of the operation and of every override of it.
  const Effects& of(const model::Operation& operation);
  const Effects& of(const model::Phase& phase);
  /// `self` is the kind or stereotype in which the code is written.
  Effects of(const model::Expr& expression, const model::Kind& self);
  Effects of(model::Block block, const model::Kind& self);
  /// Of all that a run can do, apart from making cells.
  const Effects& ofModel();

  /// The symbol that stands for an attribute in Effects.
  const model::Symbol* storageOf(const model::Attribute& attribute) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace muster::analysis
