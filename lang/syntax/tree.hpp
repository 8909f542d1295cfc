// The syntax tree. Any text gives one; it knows nothing of meaning, and is immutable, so threads may share it.
// The tokens keep all the text and comments, and the nodes give them structure.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/base/diagnostic.hpp"
#include "lang/base/source.hpp"
#include "lang/syntax/arena.hpp"
#include "lang/syntax/token.hpp"

namespace muster::syntax {

/// Each comment says what `text` holds, then lists the children by place. A child marked `?` may be null, and in a
/// file with errors any child but those of a `...` list may be. Children need not be in written order.
enum class NodeKind : std::uint8_t {
  File,   ///< Declarations...
  Error,  ///< Text that could not be read. It is empty where a value is missing.

  // Parts.
  Name,        ///< The name. After `binds` it may hold `::`.
  Names,       ///< Name...
  Members,     ///< `{ }` around declarations...
  Values,      ///< `{ }` around Value...
  Value,       ///< Name; expression.
  Type,        ///< Name; Type... between `< >`. Flag Optional.
  Bounds,      ///< A Range expression. Flag Clamp.
  Parameters,  ///< `( )` around Parameter...
  Parameter,   ///< Name; Type.

  // Declarations.
  Model,     ///< Name.
  Use,       ///< Text.
  Param,     ///< Name; Type?, value, Bounds?.
  Const,     ///< As Param.
  Enum,      ///< Name; Names, with its `{ }`.
  Set,       ///< Values. Also a statement of `verify`.
  Scenario,  ///< Name; Values, parent Name?.
  /// Name; Members?, parent Name?, `binds` Name?, `on` or `from` or `between` Name?, `to` Name?.
  /// Flags Abstract, Unplaced, and Extend for `extend agent A { }`.
  Agent,
  Stereotype,      ///< As Agent.
  Link,            ///< As Agent.
  Cell,            ///< Members.
  Attribute,       ///< Name; Type?, value?, Bounds?, `next` value?. Flag Key.
  Tag,             ///< As Attribute. Flag Live.
  Channel,         ///< Name.
  Action,          ///< Name; Parameters?, Type?, Block or expression (none with flag Abstract).
  Test,            ///< As Action.
  Function,        ///< As Action.
  Activity,        ///< Name; Members (NodeDefinition and Edges).
  NodeDefinition,  ///< Name; an expression, a statement or a Block.
  Edges,           ///< One line of edges: Name, Arrow, Name, Arrow, Name... and perhaps an Effect.
  Arrow,           ///< `else`, or empty; the guard in `-[ ]->`?. Flag After, or flag Else. `yes` and `no` are Names.
  Effect,          ///< From its `:`; a statement or a Block.
  States,          ///< Name; Members (State and Edges). Flag AtRandom.
  State,           ///< Name; Members? (Entry, Do, Exit, State and Edges). Flag Instant.
  Entry,           ///< A statement or a Block.
  Do,              ///< As Entry.
  Exit,            ///< As Entry.
  Start,           ///< Name, or empty; Block, `after` Names?, `before` Names?.
  Step,            ///< Block.
  Stop,            ///< Block.
  Schedule,        ///< Name, or empty; Phases, `after` Names?, `before` Names?.
  Application,     ///< Its own name, or empty; stereotype Name, Values?.
  Constraint,      ///< Test, Text?.
  Clock,           ///< Values.
  Grid,            ///< Values.
  Plane,           ///< Values.
  Data,            ///< Name; path Text, Members? (Field and Value). Flag Cyclic.
  Field,           ///< Name; Type, heading Text?.
  Raster,          ///< Name; path Text, Members? (Value).
  Probe,           ///< Name; value, `every` value?.
  Chart,           ///< Title Text, Names with its `{ }`.
  Experiment,      ///< Name; Members (Vary, Goal and Value).
  Vary,            ///< Name; range or list, `by` value?.
  Goal,            ///< `minimise` or `maximise`; value.
  Verify,          ///< Title Text, Block.

  // Phases. A Name or a Member is a plain phase.
  Phases,     ///< `{ }` or `( )` around phases... in sequence.
  Parallel,   ///< Phases... between `|`.
  PhaseCall,  ///< `shuffled`, `together`, `up` or `down`; Names (each a Name or a Member), `along` Name?.
  Every,      ///< Duration, Phases.
  Repeat,     ///< Count, Phases.
  PhaseIf,    ///< Test, Phases, Phases or PhaseIf after `else`?.

  // Statements. An expression may stand as one.
  Block,     ///< `{ }` around statements...
  Let,       ///< Name; Type?, value. Flag Variable for `var`.
  Assign,    ///< The operator; target, value.
  If,        ///< The name in `if let`, or empty; value, Block, Block or If after `else`?.
  For,       ///< Name; list, Block.
  While,     ///< Test, Block.
  Break,     //
  Continue,  //
  Return,    ///< Value?.
  Remove,    ///< Value.
  Apply,     ///< Application, value.
  Retract,   ///< Application, value.
  Expect,    ///< Test, message?.
  Log,       ///< Value.
  Run,       ///< Duration.

  // Expressions. A Name is one too, and so are `true`, `false`, `none`, `self`, `world` and `super`, as Names.
  Integer,      ///< As written.
  Real,         ///< As written.
  Date,         ///< As written.
  Text,         ///< The text, with its escapes read and no quotes.
  Interpolate,  ///< Text and expressions...
  Duration,     ///< The unit as written; count.
  Group,        ///< The expression in `( )`.
  List,         ///< Elements...
  Dictionary,   ///< Key, value, key, value...
  Range,        ///< Low?, high?.
  Unary,        ///< `-` or `not`; operand.
  Binary,       ///< The operator, such as `+`, `and`, `in`, `??` or `where`; left, right.
  KindTest,     ///< `is`, `as` or `has`; operand, Name.
  Within,       ///< Set, radius, `of` centre?.
  Here,         ///< Set.
  Conditional,  ///< Test, then, else.
  Member,       ///< Name, empty in `x.`; receiver. Flag Optional for `?.`.
  Call,         ///< What is called, then arguments... A first argument `c in Cow` is a Binary.
  Index,        ///< List or dictionary, index.
  Unwrap,       ///< Operand.
  Create,       ///< Count?, kind Name, Values?.
};

enum class Flag : std::uint16_t {
  Abstract = 1U << 0U,
  Unplaced = 1U << 1U,
  Extend = 1U << 2U,
  Key = 1U << 3U,
  Live = 1U << 4U,
  Cyclic = 1U << 5U,
  Instant = 1U << 6U,
  AtRandom = 1U << 7U,
  Optional = 1U << 8U,
  Clamp = 1U << 9U,
  Variable = 1U << 10U,
  After = 1U << 11U,
  Else = 1U << 12U,
  Damaged = 1U << 13U,  ///< A declaration or statement with a syntax error in its own line.
};

/// A node whose children and end are not known yet.
struct Draft {
  NodeKind kind = NodeKind::Error;
  std::uint16_t flags = 0;
  std::uint32_t begin = 0, textBegin = 0, textEnd = 0;
  std::string_view text;

  bool has(Flag flag) const { return (flags & std::uint16_t(flag)) != 0; }
};

/// A large model has millions, so each is 24 bytes, and its children follow it in memory.
class Node {
 public:
  /// One that would end before it begins is empty, and lies at `end`.
  static Node* make(Arena& arena, const Draft& draft, std::uint32_t end, std::span<const Node* const> children = {});
  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  bool has(Flag flag) const { return (flags & std::uint16_t(flag)) != 0; }
  /// A name is in Unicode's composed form, however it was typed.
  std::string_view text() const { return isWide_ ? wide_->text : std::string_view(letters_, textSize_); }
  /// Where that is written.
  std::uint32_t textBegin() const { return isWide_ ? wide_->textBegin : begin + textOffset_; }
  std::uint32_t textEnd() const { return isWide_ ? wide_->textEnd : begin + textOffset_ + textSize_; }
  /// Without the null ones at their end.
  std::span<const Node* const> children() const {
    return {reinterpret_cast<const Node* const*>(this + 1), isWide_ ? wide_->childCount : childCount_};
  }
  const Node* child(std::size_t place) const { return place < children().size() ? children()[place] : nullptr; }
  /// The children of a child, such as the declarations in its Members; empty when that child is absent.
  std::span<const Node* const> list(std::size_t place) const {
    return child(place) ? child(place)->children() : std::span<const Node* const>{};
  }

  std::uint32_t begin = 0, end = 0;  ///< From its first token to its last, without comments around it.
  NodeKind kind = NodeKind::Error;
  std::uint32_t flags : 14 = 0;
  std::uint32_t height : 9 = 1;  ///< At most kMaxHeight, so that walkers may recurse.

 private:
  /// For the few whose numbers do not fit the fields below, or whose text is not as long as it is written.
  struct Wide {
    std::string_view text;
    std::uint32_t textBegin, textEnd;
    std::size_t childCount;
  };

  std::uint32_t isWide_ : 1 = 0;
  std::uint16_t textOffset_ = 0;
  std::uint8_t textSize_ = 0, childCount_ = 0;
  union {
    const char* letters_ = nullptr;
    const Wide* wide_;
  };
};

inline constexpr int kMaxHeight = 500;
inline constexpr std::size_t kMaxFileBytes = std::size_t(256) << 20U;

struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// The `///` lines above the token at an offset, without their slashes and joined by line feeds.
struct Documentation {
  std::uint32_t offset = 0;
  std::string_view text;
};

class Tree {
 public:
  SourceFile source;
  std::vector<Span> parts;  ///< What was read of the text: as a rule, all of it.
  const Node* root = nullptr;
  std::vector<Diagnostic> diagnostics;       ///< Their FileId is 0; the checker repeats them with the model's.
  std::vector<Span> damaged;                 ///< Where errors leave the meaning in doubt.
  std::vector<Documentation> documentation;  ///< In order.
  std::size_t names = 0;                     ///< How many times a name is written.
  Arena arena;

  /// The first call reads the text again if the tree was made without them.
  const std::vector<Token>& tokens() const;
  std::string_view textOf(const Token& token) const { return slice(token.begin, token.end); }
  std::string_view textOf(const Node& node) const { return slice(node.begin, node.end); }
  std::string_view slice(std::uint32_t begin, std::uint32_t end) const {
    return std::string_view(source.text).substr(begin, end - begin);
  }

 private:
  friend class Parser;
  mutable std::vector<Token> tokens_;
  mutable std::once_flag tokensMade_;
};

std::shared_ptr<const Tree> parse(SourceFile source);

/// For a file that is likely only to be checked, which takes no tokens.
std::shared_ptr<const Tree> parseWithoutTokens(SourceFile source);

/// Reads only these stretches, which are in order. Each starts at a line end or at 0, and ends before one or at the
/// end.
std::shared_ptr<const Tree> parseParts(SourceFile source, std::vector<Span> parts);

/// Reads what goes between the braces of a `schedule`. The root's one child is a Phases.
std::shared_ptr<const Tree> parsePhases(SourceFile source);

/// Reads one expression, which is the root's one child.
std::shared_ptr<const Tree> parseExpression(SourceFile source);

/// Reads one statement, which is the root's one child.
std::shared_ptr<const Tree> parseStatement(SourceFile source);

/// Empty when the declaration has none.
std::string_view documentationOf(const Tree& tree, const Node& declaration);

/// The nodes that hold an offset, from the root inwards. A node holds the offset just past its end too.
std::vector<const Node*> nodesAt(const Tree& tree, std::uint32_t offset);

/// Calls `visit` on a node, then on all that is below it.
template <class Visit>
void walk(const Node& node, const Visit& visit) {
  visit(node);
  for (const Node* child : node.children())
    if (child) walk(*child, visit);
}

struct Use {
  std::string_view path;  ///< As written.
  Span span;              ///< With its quotes.
};

/// A file's `use` lines, in order.
std::vector<Use> usesOf(const Tree& tree);

}  // namespace muster::syntax
