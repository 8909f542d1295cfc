// The gestures of the diagram editor, as small text edits that keep comments. Nothing here changes its arguments.
// A gesture that cannot be made throws Refusal. None leaves a syntax error in a file that had none.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "lang/semantics/model.hpp"
#include "lang/syntax/tree.hpp"

namespace muster::editing {

/// Its message is a whole clause for the modeller.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The file to edit, and the model that was checked from that very tree.
struct Document {
  const syntax::Tree& tree;
  const model::Model& model;
  FileId file{};
};

struct Change {
  std::vector<TextEdit> edits;
  std::string name;  ///< Of the node, state, kind or diagram (`Sheep.live`) that was made, to select it.
};

// Activities and state machines.

/// Any offset inside the declaration of an activity or machine.
enum class DiagramAt : std::uint32_t {};
/// Where an edge's range begins.
enum class EdgeAt : std::uint32_t {};
// A node or state goes by its name. The start, end and `any` of a composite state are `outside.start` and so on.

/// Adds an action or decision to an activity: a member's name, or any code. Given an edge, it is put into that edge,
/// and a decision goes on by its first outcome. For that, code needs its `type`.
Change addNode(const Document& document, DiagramAt diagram, std::string_view member, std::optional<EdgeAt> into = {},
               const model::Type* type = nullptr);
/// An empty name is made up, and an empty parent is the top level.
Change addState(const Document& document, DiagramAt diagram, std::string_view name, std::string_view parent = {},
                bool instant = false);
/// Without a guard, an edge from a decision takes the first outcome that it lacks. An action or start that already
/// has an edge has it redirected.
Change connect(const Document& document, DiagramAt diagram, std::string_view from, std::string_view to,
               std::string_view guard = {});
/// An empty end stays as it is.
Change reconnect(const Document& document, DiagramAt diagram, EdgeAt edge, std::string_view from, std::string_view to);
/// An activity's node that this leaves without edges stays, as a `node` line.
Change deleteEdge(const Document& document, DiagramAt diagram, EdgeAt edge);
/// With its edges. What led to an action then leads to what followed it.
Change deleteNode(const Document& document, DiagramAt diagram, std::string_view node);
/// The text between `-[` and `]->`, or none.
Change setGuard(const Document& document, DiagramAt diagram, EdgeAt edge, std::string_view guard);
/// A statement or a block, or none.
Change setEffect(const Document& document, DiagramAt diagram, EdgeAt edge, std::string_view effect);
/// `part` is `entry`, `do` or `exit`. The code is a statement or a block, or none.
Change setStateCode(const Document& document, DiagramAt diagram, std::string_view state, std::string_view part,
                    std::string_view code);
Change swapYesAndNo(const Document& document, DiagramAt diagram, std::string_view decision);
/// Makes an activity's node call another member, or stand for any expression, and keeps its edges.
Change setOperation(const Document& document, DiagramAt diagram, std::string_view node, std::string_view member);
/// With the `step` blocks of its kind that do nothing but run it. Any other use is left, to show as a fault.
Change deleteDiagram(const Document& document, DiagramAt diagram);

/// Null unless the diagram is an activity with such a node.
const model::Node* nodeNamed(const Document& document, DiagramAt diagram, std::string_view name);

/// The guards of a decision of this type, without `else`. Empty for a type that cannot decide.
std::vector<std::string_view> outcomesOf(const model::Type* type);

struct Choice {
  std::string_view name;
  bool decision = false;
  std::string_view owner;  ///< The kind that declares it; empty for a built-in.
  std::string_view doc;
  std::string_view code;                  ///< Its declaration, as written.
  const model::Symbol* symbol = nullptr;  ///< Null for a built-in.
};

enum class Wanted : std::uint8_t { Actions, Decisions, Both };

/// The members that a node, guard or effect of this diagram may name: the nearest kind's first, then the world's.
std::vector<Choice> choicesFor(const Document& document, DiagramAt diagram, Wanted wanted = Wanted::Both);
/// Only those that fit the edges which leave this node of an activity.
std::vector<Choice> choicesFor(const Document& document, DiagramAt diagram, std::string_view node);

// The class diagram. An empty `kind` is the world. A kind declared in another file gets an `extend`.

Change addActivity(const Document& document, std::string_view kind, std::string_view name);
Change addMachine(const Document& document, std::string_view kind, std::string_view name);
/// A `step` block that runs one of the kind's activities.
Change addStep(const Document& document, std::string_view kind, std::string_view activity);
Change addKind(const Document& document, std::string_view name, std::string_view parent = {}, bool abstract = false);

/// All but the name and type may be empty.
struct NewAttribute {
  std::string name, type, initial;
  std::string clamp;  ///< `0..50`
  std::string next;
};
Change addAttribute(const Document& document, std::string_view kind, const NewAttribute& attribute);

/// Tags with an empty value are left out.
struct NewApplication {
  std::string stereotype, name;
  std::vector<std::pair<std::string, std::string>> tags;
};
Change applyStereotype(const Document& document, std::string_view kind, const NewApplication& application);

/// Gives a model that has no space a grid.
Change addGrid(const Document& document, std::string_view width, std::string_view height, bool wrap);
/// A `start` block that creates this many agents.
Change addPopulation(const Document& document, std::string_view kind, std::string_view count);
Change addProbe(const Document& document, std::string_view name, std::string_view value);

/// The stereotypes that a kind may carry. `allMembers(stereotype, &Kind::attributes)` holds their tags.
std::vector<const model::Kind*> stereotypesFor(const Document& document, std::string_view kind);

}  // namespace muster::editing
