// Names every column that a snapshot must keep, and rebuilds all else once a snapshot has been loaded.
#pragma once

#include <string>
#include <vector>

#include "interp/ir/program.hpp"
#include "interp/runtime/objects.hpp"
#include "lang/semantics/model.hpp"

namespace muster::lowering {

/// A row is one or more words of the width.
struct RowLayout {
  int global = -1;
  ir::Width width = ir::Width::Int64;
  int words = 1;
};

struct SavedAttribute {
  std::string name;
  RowLayout rows;  ///< Those of an optional agent may have only its handle, which is then 0 for `none`.
  const model::Type* type = nullptr;
  int isNew = 0;          ///< A global that asks for its initial values.
  bool canBeNew = false;  ///< Whether it has any.
  bool isTag = false;

  bool isBareHandle() const { return type->kind == model::TypeKind::Optional && rows.words == 1; }
};

/// What an edit asks of one agent's machine: nothing, to start again, or to start the new states inside its own.
enum class Restart : std::uint8_t { None, Whole, Inside };

struct SavedMachine {
  const model::Machine* machine = nullptr;
  RowLayout state;     ///< The place in Machine::states plus 1, or 0 once it has ended.
  RowLayout timers;    ///< A timer of -1 is set afresh.
  RowLayout restarts;  ///< A Restart.
  std::vector<std::pair<const model::Transition*, int>> timerOfRule;
  int isAltered = 0;  ///< A global without which neither of those two is looked at.
};

inline constexpr std::string_view kApplied = " (applied)";

/// The members of a kind itself, whose name is then empty, or of one stereotype on it.
struct SavedMembers {
  std::string name;  ///< From nameOfLine. Its family is such as `<<Supply>> meat`, with kApplied if it is late.
  bool late = false;
  RowLayout since;
  int isNew = 0;  ///< A global that asks for the stereotype to be given to every agent.
  std::vector<SavedAttribute> attributes;
  std::vector<SavedMachine> machines;
};

struct SavedPopulation {
  std::vector<SavedMembers> members;
  const runtime::ObjectColumn* objects = nullptr;
};

/// Names what a model may write several times with no name of its own. Its four lines are: a label that only an
/// unedited model repeats, what it shares with its namesakes, what it leads to, and its values.
std::string nameOfLine(std::string_view label, std::string_view family, std::string target, std::string values);

class Context;
std::vector<SavedPopulation> describeState(Context& context);
/// Emits what follows the loading of a snapshot's columns: indexes, keys, links, and whatever the model has gained.
void lowerResumption(Context& context);

}  // namespace muster::lowering
