// Follows code through calls, overrides, creation and removal, and lists each thing that it may do, with its place.
// Effects are a summary of that list; the schedule checks need its detail. One Tracer serves one thread.
#pragma once

#include <functional>
#include <set>
#include <unordered_map>
#include <vector>

#include "lang/semantics/model.hpp"

namespace muster::analysis {

/// Says that an agent is one of the links of the agent for which the trace began, or is at an end of one.
struct Hop {
  const model::Kind* links = nullptr;
  bool isLink = false;
  auto operator<=>(const Hop&) const = default;
};

/// What is known of the agent that code runs for, or that it touches.
struct Subject {
  const model::Kind* kind = nullptr;        ///< Stands for its subkinds too.
  const model::Kind* stereotype = nullptr;  ///< Whose code is running, if any.
  bool own = false;                         ///< It is the very agent for which the trace began.
  Hop hop;
  auto operator<=>(const Subject&) const = default;
};

struct Access {
  enum class Verb : std::uint8_t {
    Read,
    Write,
    Add,
    Query,
    Locate,
    Move,
    Create,
    Remove,
    Identify,
    Draw,
    Log,
    CallFree
  };
  Verb verb = Verb::Read;
  Subject subject;
  const model::Symbol* symbol = nullptr;  ///< Of Read, Write and Add, as Effects has it.
  std::string_view name;                  ///< What the model calls that symbol.
  SourceRange range;
  bool postponed = false;  ///< A `together` phase leaves it until every agent has acted.
};

/// True for the built-in members that change a position.
bool isMove(const model::Expr& expression);
/// The attribute that changes when this is assigned to, or null for a local.
const model::Expr* storedIn(const model::Expr* target);
/// True when the C++ function behind a call may change its argument at `place` among the operands.
bool writesArgument(const model::Expr& call, std::size_t place);
/// True when the kind or stereotype itself declares something to do in a turn, other than by a stereotype.
bool actsInTurn(const model::Kind& kind);

class Tracer {
 public:
  using Trace = std::vector<Access>;
  explicit Tracer(const model::Model& model) : model_(model) {}

  Trace of(const model::Operation& operation);
  Trace of(const model::Phase& phase);
  Trace of(const model::Expr& expression, const model::Kind& self);
  Trace of(model::Block block, const model::Kind& self);
  Trace ofModel();

  const model::Symbol* storageOf(const model::Attribute& attribute);
  /// True when a phase names the turns of this kind or stereotype, or of one that it extends.
  bool isScheduled(const model::Kind& kind);

 private:
  using Verb = Access::Verb;
  enum class Moment : std::uint8_t { Birth, Turn, Death, StepEnd };
  struct Applied {
    const model::Application* application;
    const model::Kind* carrier;
    bool late;
  };
  struct Catalogue {
    std::unordered_map<std::string_view, const model::Attribute*> channels;
    std::unordered_map<const model::Kind*, std::vector<Applied>> applied;  // Under the stereotype and its groups.
    std::vector<Applied> perishing;
    std::vector<const model::Kind*> links;
    std::set<const model::Kind*> scheduled;
  };

  // trace.cpp: code.
  Trace run(Subject self, const std::function<void()>& begin);
  void later(const void* what, int how, Subject self, bool postponed, std::function<void()> work);
  void note(Verb verb, Subject subject, SourceRange range, const model::Symbol* symbol = nullptr);
  Subject subjectOf(const model::Expr* receiver) const;
  /// Of the agent, or the list of agents, that the expression gives.
  Hop hopOf(const model::Expr* expression) const;
  void follow(model::Block block);
  void follow(const model::Statement& statement);
  void follow(const model::Expr* expression);
  void assign(const model::Expr* target, Verb verb);
  void touch(Verb verb, const model::Attribute& attribute, Subject holder, SourceRange range);
  void touchThroughTag(Verb verb, const model::Attribute& tag, Subject holder, SourceRange range);
  void call(const model::Expr& call);
  void dispatch(const model::Operation& operation, Subject receiver, SourceRange range);
  void enter(const model::Operation& operation, Subject self, SourceRange range);
  void touchObject(Verb verb, Subject holder, SourceRange range);
  void builtin(const model::Expr& expression);
  void readLinks(const model::Kind& link, SourceRange range);
  void move(Subject mover, SourceRange range);
  const model::Operation* declaredIn(const model::Kind& kind, std::string_view name);

  // trace_lives.cpp: what happens to agents and their stereotypes.
  const Catalogue& catalogue();
  std::span<const Applied> applicationsOf(const model::Kind* stereotype);
  void follow(const model::Phase& phase);
  void act(const model::Actor& actor);
  void create(const model::Kind& kind, SourceRange range, bool postponed, bool placed);
  void remove(Subject removed, SourceRange range);
  void change(const model::Statement& application);
  void live(Moment moment, Subject self, bool postponed, bool withSubkinds = true);
  void liveMembers(Moment moment, const model::Kind& declarer, const model::Kind& actual);
  void liveMachine(Moment moment, const model::Machine& machine);
  void liveApplication(Moment moment, const model::Application& application, Subject carrier);
  void followValues(const model::Application& application, bool live);
  void breed(SourceRange range);
  void profileTurn(std::string_view name, const model::Application& application);
  void useSource(const model::Application& application, Verb verb);

  const model::Model& model_;
  std::optional<Catalogue> catalogue_;
  std::unordered_map<const model::Kind*, std::unordered_map<std::string_view, const model::Operation*>> operations_;

  // The trace under way. Calls wait in a queue, so a long chain of them cannot overflow the stack.
  Trace trace_;
  Subject self_;
  std::unordered_map<const model::Symbol*, Hop> hopOfLocal_;
  bool postponed_ = false;
  std::set<std::tuple<const void*, int, Subject, bool>> queued_;
  std::vector<std::function<void()>> queue_;
};

}  // namespace muster::analysis
