// The checked model: the one description that diagnostics, diagrams, editor features and execution all read.
// A model with errors is still whole enough to draw and to navigate, but is never run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/primitives/catalogue.hpp"
#include "lang/semantics/code.hpp"

namespace muster::model {

enum class SymbolKind : std::uint8_t {
  Local,
  Constant,
  Enum,
  EnumValue,
  Kind,
  Attribute,
  Operation,
  Node,
  Machine,
  State,
  Application,
  Table,
  Field,
  Raster,
  Probe,
  Start,
  Schedule,
  Scenario,  ///< Also an Experiment, whose type is Void.
  Builtin,
};

/// Anything with a name. `symbolKind` says which of the structs below it is.
struct Symbol {
  std::string_view name;
  std::string_view doc;
  SourceRange range;  ///< The whole declaration.
  SourceRange nameRange;
  const Type* type = nullptr;                 ///< Of a value, or of an operation's result.
  SymbolKind symbolKind = SymbolKind::Local;  ///< Last, so that a struct's own small fields share its word.
};

struct Local : Symbol {
  bool variable = false;
};

/// A function or member of lang/library. Its `type` is Error where that depends on the arguments.
struct Builtin : Symbol {
  std::string_view signature;                ///< As the library writes it: `function sqrt(x: real): real`.
  std::span<const Local* const> parameters;  ///< Without the receiver.
  bool action = false;
  const Builtin* overload = nullptr;  ///< The next of the same name.
};

/// `in a..b` or `clamp a..b`. An open end is null.
struct Bounds {
  const Expr* low = nullptr;
  const Expr* high = nullptr;
  bool clamps = false;
};

/// A `param` or a `const`. Its value may use other constants and data, but never in a circle.
struct Constant : Symbol {
  bool parameter = false;
  const Expr* value = nullptr;  ///< After every override.
  Bounds bounds;
};

struct Enum : Symbol {
  std::vector<const Symbol*> values;
};

struct Attribute : Symbol {
  enum class Role : std::uint8_t {
    Plain,
    Channel,  ///< One real for each carrier and name, whoever declares it.
    Tag,
    LiveTag,
    /// A tag of type `attribute`. Its value is an Attribute expression, and inside the stereotype it is a real.
    AttributeTag,
    /// A built-in `source` tag. Its value is a Column (whose `symbol` may be a Supply's Application), or a world's
    /// Attribute.
    SourceTag,
  };
  Role role = Role::Plain;
  bool key = false;
  const Kind* owner = nullptr;
  const Expr* initial = nullptr;  ///< Or a tag's default.
  const Expr* next = nullptr;
  Bounds bounds;
  const primitives::Member* primitive = nullptr;  ///< Set when it lives in the bound C++ object.
};

struct Node : Symbol {
  enum class Role : std::uint8_t { Start, End, Action, Decision, Faulty };
  Role role = Role::Faulty;
  Block action;
  const Expr* decision = nullptr;  ///< A bool or an enum.
  const Symbol* member = nullptr;  ///< What it calls or reads, when it is no more than that.
  std::string_view definition;     ///< The text after `node name =`.
};

struct Edge {
  enum class Guard : std::uint8_t { None, Yes, No, Else, Name };
  const Node* from = nullptr;
  const Node* to = nullptr;
  Guard guard = Guard::None;
  int enumValue = -1;      ///< For Name: the place of that value in the decision's enum, if it is one.
  SourceRange range;       ///< From the start of `from` to the end of `to`.
  SourceRange guardRange;  ///< Of the guard as it is written, or of the arrow if there is none.
};

/// `nodes[0]` is the start and `nodes[1]` the end, even when no edge names them.
struct Activity {
  std::span<const Node* const> nodes;
  std::span<const Edge> edges;
};

struct Operation : Symbol {
  enum class Role : std::uint8_t { Action, Test, Function, Activity };
  Role role = Role::Action;
  bool abstract = false;
  const Kind* owner = nullptr;
  std::span<const Local* const> parameters;
  Block body;  ///< `= e` is one Return, or one Evaluate in an action.
  const Activity* activity = nullptr;
  const primitives::Member* primitive = nullptr;
};

/// Statements with the text that a diagram shows for them.
struct Behaviour {
  Block body;
  std::string_view text;
};

struct State : Symbol {
  enum class Role : std::uint8_t { Ordinary, Start, End, Any };
  Role role = Role::Ordinary;
  bool instant = false;
  const State* parent = nullptr;       ///< Null at the top level.
  std::vector<const State*> children;  ///< With the `start`, `end` and `any` that edges name there.
  Behaviour entry, during, exit;
};

struct Transition {
  const State* from = nullptr;
  const State* to = nullptr;  ///< At any depth of the machine.
  const Expr* guard = nullptr;
  const Expr* after = nullptr;  ///< A duration.
  bool otherwise = false;
  std::string_view guardText;
  Behaviour effect;
  SourceRange range;
};

struct Machine : Symbol {
  const Kind* owner = nullptr;
  bool atRandom = false;
  bool faulty = false;                  ///< An edge names an unknown state, for which `states` holds a placeholder.
  std::vector<const State*> states;     ///< Every depth, each followed by all that it contains.
  std::vector<Transition> transitions;  ///< In written order.
};

/// A stereotype with its tagged values. `name` is empty unless it was given one.
struct Application : Symbol {
  const Kind* stereotype = nullptr;
  /// Only the tags that were given. In a declaration Self is the carrier. In `apply` Self is whoever applies it.
  std::vector<NamedValue> values;
  const Local* carrier = nullptr;  ///< `it`.
  SourceRange targetRange;         ///< What follows the `to` of an `apply`.
};

struct Constraint {
  const Expr* test = nullptr;
  std::string_view message;
};

struct Probe : Symbol {
  const Expr* value = nullptr;
  const Expr* every = nullptr;
};

/// An agent kind, link kind or stereotype; also the world, Cell, and Agent, which Cell and all agents and links extend.
/// Members are its own, then those of its extensions. A subkind's operation or machine overrides by name.
struct Kind : Symbol {
  enum class Role : std::uint8_t { World, Agent, Cell, Link, Stereotype };
  Role role = Role::Agent;
  bool abstract = false;
  bool builtIn = false;
  bool unplaced = false;  ///< Also true of links, of subkinds, and of every kind in a model without a space.
  const Kind* parent = nullptr;
  std::vector<const Kind*> children;
  std::vector<const Attribute*> attributes;  ///< A link kind without a link parent starts with `source`, `target`.
  std::vector<const Operation*> operations;  ///< With the primitives that its parent's class lacks.
  std::vector<const Machine*> machines;
  std::vector<Block> starts, steps, stops;
  std::vector<const Application*> applications;
  std::vector<const Probe*> probes;
  std::vector<Constraint> constraints;
  const primitives::Class* binds = nullptr;  ///< Its own or the nearest inherited one.
  bool directed = false;                     ///< Of a link kind.
  const Kind* carrier = nullptr;             ///< Of a stereotype: its `on`, or the inherited one, or Agent.
};

struct Field : Symbol {
  enum class Role : std::uint8_t { Column, Shape, Position };
  Role role = Role::Column;
  std::string_view heading;  ///< The quoted one, or the name.
  SourceRange headingRange;  ///< From the end of the type, so empty if none is quoted.
};

/// What a declaration says of its file, where the file leaves doubt. Each is a text tag, and empty when not given.
struct Reading {
  std::string layer;     ///< The layer or sheet.
  std::string crs;       ///< The system that its coordinates are in, or `none` for plain numbers.
  std::string encoding;  ///< Such as `Shift_JIS`.
  std::string dates;     ///< `day first` or `month first`.
  std::string decimal;   ///< `.` or `,`.
};

struct Table : Symbol {
  std::string path;  ///< After every override, and usable from the working folder.
  SourceRange pathRange;
  Reading reading;
  bool cyclic = false;
  std::vector<const Field*> fields;  ///< A vector layer's end with `shape` and `position`.
  const Field* time = nullptr;
};

struct Raster : Symbol {
  std::string path;
  SourceRange pathRange;
  Reading reading;  ///< `crs`, and `layer`: the name or number of a band.
};

struct Clock {
  SourceRange range;
  const Expr *start = nullptr, *step = nullptr, *duration = nullptr, *until = nullptr;
};

struct Space {
  enum class Neighbourhood : std::uint8_t { Moore, VonNeumann, Hexagonal };
  SourceRange range;
  bool grid = false;
  /// Constant expressions, or null. A grid's width and height are ints, and a plane's are reals.
  const Expr *width = nullptr, *height = nullptr, *columns = nullptr, *rows = nullptr;
  bool wrap = false;
  bool exclusive = false;
  Neighbourhood neighbourhood = Neighbourhood::Moore;
  std::vector<const Symbol*> like;  ///< Tables and Rasters.
  std::string crs;
};

/// Who acts in a phase: a kind's turns, one of its operations, a stereotype (or one of its operations) on all its
/// carriers, or an operation of the world.
struct Actor {
  const Kind* kind = nullptr;  ///< Null where the checker refused it.
  const Operation* operation = nullptr;
  SourceRange range;
};

struct Phase {
  enum class Form : std::uint8_t { Plain, Shuffled, Together, Down, Up, Sequence, Parallel, Every, Repeat, If };
  Form form = Form::Sequence;
  SourceRange range;
  std::string_view text;        ///< Of `value`, for diagrams.
  std::vector<Actor> actors;    ///< Up to Up. Each stands for its subkinds too.
  const Kind* along = nullptr;  ///< The link kind of Down and Up.
  const Expr* value = nullptr;  ///< Every's duration, Repeat's count or If's test.
  std::vector<Phase> children;  ///< Every and Repeat have one; If has two.
};

struct Schedule : Symbol {
  Phase phase;
};

struct Start : Symbol {
  Block body;
};

struct Chart {
  std::string_view title;
  std::vector<const Probe*> probes;
};

/// An `apply` statement, and the kind of what it is applied to.
struct LateApplication {
  const Application* application = nullptr;
  const Kind* carrier = nullptr;
};

/// One `vary` line: a list of choices, or a range of numbers.
struct Variation {
  const Symbol* symbol = nullptr;  ///< A param, a Table or a Raster. Null in `vary scenario in [a, b]`.
  SourceRange range;
  std::vector<std::string> choices;  ///< As `--set` or `--scenario` takes them. Empty for a range.
  double low = 0, high = 0;
  double by = 0;  ///< 0 when it is not given.
};

struct Experiment : Symbol {
  enum class Design : std::uint8_t { Factorial, LatinHypercube, Sobol, Morris };
  Design design = Design::Factorial;
  std::int64_t replicates = 1;
  std::int64_t samples = 0;  ///< 0 when it is not given.
  std::string_view scenario;
  std::vector<Variation> variations;
  const Expr* goal = nullptr;  ///< A real of the world's, for a calibration.
  bool maximises = false;
};

/// A `verify` block. Its `set` is in force only in a model that was checked with Overrides::verification.
struct Verification {
  std::string_view title;
  SourceRange range, titleRange;
  Block body;  ///< The world's code, with Run statements at any depth.
};

/// What a debugger or a console asks of a run. A fault in it is no fault of the model.
struct Watch {
  const Expr* value = nullptr;  ///< It changes nothing, though it may draw random numbers.
  Block statement;              ///< One assignment, in place of a value.
  const Kind* kind = nullptr;   ///< Whose code it is: an agent kind, a stereotype or the world.
  std::optional<SourceRange> place;
  std::string error;  ///< When it is not empty there is neither a value nor a statement.
};

struct Model {
  std::string_view name;  ///< Empty for a module.
  std::string_view doc;
  std::vector<const SourceFile*> files;  ///< By FileId.
  const Kind *world = nullptr, *agent = nullptr, *cell = nullptr;
  std::vector<const Kind*> kinds;  ///< Every Kind, as declared, with used files first.
  std::vector<const Enum*> enums;
  std::vector<const Constant*> constants;
  std::vector<const Table*> tables;
  std::vector<const Raster*> rasters;
  Clock clock;
  std::optional<Space> space;
  std::vector<const Start*> starts;        ///< In the order in which they run.
  std::vector<const Schedule*> schedules;  ///< Likewise. A model that declares none has the default one here.
  std::vector<Chart> charts;
  std::vector<const Experiment*> experiments;
  std::vector<Verification> verifications;  ///< Those of used files too, in the order of use.
  std::vector<Watch> watches;               ///< One for each of Input::watches.
  std::vector<LateApplication> lateApplications;
  std::vector<std::string> cppFiles;
  std::shared_ptr<const primitives::Catalogue> catalogue;
  std::shared_ptr<const void> storage;  ///< Owns all that the pointers and views above refer to.
};

}  // namespace muster::model
