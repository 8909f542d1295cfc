// Finds changes of state where only questions may be asked: tests, functions, guards, probes and filters.
#include <fmt/core.h>

#include "lang/analysis/checks.hpp"
#include "lang/analysis/effects.hpp"
#include "lang/analysis/trace.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::analysis {
namespace {

using namespace model;

class PurityCheck {
 public:
  explicit PurityCheck(Findings& findings) : findings_(findings), effects_(findings.model) {}

  void run() {
    const Model& model = findings_.model;
    for (const Kind* kind : model.kinds) check(*kind);
    for (const Start* start : model.starts) scan(start->body);
    for (const Schedule* schedule : model.schedules) check(schedule->phase);
    ask({"the clock's `until`"}, model.clock.until);
  }

 private:
  /// Code that must change nothing. Only its first change is reported.
  struct Question {
    std::string_view what;
    std::string_view name;
    bool reported = false;
  };

  template <class Code>
  void ask(Question question, Code code) {
    if (question_) return scan(code);
    question_ = &question;
    scan(code);
    question_ = nullptr;
  }

  void check(const Kind& kind) {
    for (const Attribute* attribute : kind.attributes) {
      scan(attribute->initial);
      scan(attribute->next);
      for (const Expr* bound : {attribute->bounds.low, attribute->bounds.high})
        ask({"the range of", attribute->name}, bound);
    }
    for (const Operation* operation : kind.operations) check(*operation);
    for (const Machine* machine : kind.machines) check(*machine);
    for (const auto* blocks : {&kind.starts, &kind.steps, &kind.stops})
      for (const Block block : *blocks) scan(block);
    for (const Application* application : kind.applications) check(*application);
    for (const Probe* probe : kind.probes) ask({"the probe", probe->name}, probe->value);
    for (const Constraint& constraint : kind.constraints) ask({"a constraint"}, constraint.test);
  }

  void check(const Operation& operation) {
    if (operation.role == Operation::Role::Test) return ask({"the test", operation.name}, operation.body);
    if (operation.role == Operation::Role::Function) return ask({"the function", operation.name}, operation.body);
    scan(operation.body);
    if (!operation.activity) return;
    for (const Node* node : operation.activity->nodes) {
      scan(node->action);
      ask({"the decision", node->name}, node->decision);
    }
  }

  void check(const Machine& machine) {
    for (const State* state : machine.states)
      for (const Behaviour* behaviour : {&state->entry, &state->during, &state->exit}) scan(behaviour->body);
    for (const Transition& rule : machine.transitions) {
      ask({"a guard"}, rule.guard);
      ask({"a guard"}, rule.after);
      scan(rule.effect.body);
    }
  }

  void check(const Application& application) {
    for (const NamedValue& given : application.values) {
      const auto* tag = static_cast<const Attribute*>(given.symbol);
      tag && tag->role == Attribute::Role::LiveTag ? ask({"the live tag", given.name}, given.value) : scan(given.value);
    }
  }

  void check(const Phase& phase) {
    ask({"the condition of a phase"}, phase.value);
    for (const Phase& child : phase.children) check(child);
  }

  void scan(Block block) {
    for (const Statement* statement : block) {
      if (question_) judge(*statement);
      statement->kind == StatementKind::Expect ? ask({"an `expect`"}, statement->value) : scan(statement->value);
      scan(statement->target);
      if (statement->application()) check(*statement->application());
      scan(statement->body());
      scan(statement->otherwise());
    }
  }

  void scan(const Expr* expression) {
    if (!expression) return;
    if (question_) judge(*expression);
    const bool filters = expression->op == Op::Where ||
                         (expression->op == Op::Query && expression->local() && expression->text() != "map");
    for (std::size_t place = 0; place < expression->operands.size(); ++place) {
      const Expr* operand = expression->operands[place];
      if (filters && place > 0) {
        ask({"a question asked of each member of a set"}, operand);
      } else {
        scan(operand);
      }
    }
    for (const NamedValue& given : expression->values()) scan(given.value);
  }

  void judge(const Statement& statement) {
    if (statement.kind == StatementKind::Remove) report(statement.range, "removes an agent");
    if (statement.kind == StatementKind::Apply) report(statement.range, "applies a stereotype");
    if (statement.kind == StatementKind::Retract) report(statement.range, "retracts a stereotype");
    if (const Expr* stored = statement.kind == StatementKind::Assign ? storedIn(statement.target) : nullptr)
      report(statement.range, fmt::format("changes `{}`", stored->symbol()->name));
  }

  /// A call to a test or function is not followed: any fault in there is reported there.
  void judge(const Expr& expression) {
    if (expression.op == Op::Create) report(expression.range, "creates an agent");
    if (isMove(expression)) report(expression.range, "moves an agent");
    if (expression.op != Op::Call && expression.op != Op::SuperCall) return;
    const auto& operation = *static_cast<const Operation*>(expression.symbol());
    if (acts(&operation) && !question_->reported && effects_.of(operation).changesState())
      report(expression.range, fmt::format("calls the action `{}`, which does", operation.name));
    for (std::size_t place = 1; place < expression.operands.size(); ++place)
      if (const Expr* stored = writesArgument(expression, place) ? storedIn(expression.operands[place]) : nullptr)
        report(stored->range, fmt::format("lets `{}` change `{}`", operation.name, stored->symbol()->name));
  }

  void report(SourceRange range, std::string_view deed) {
    if (question_->reported) return;
    question_->reported = true;
    const std::string name = question_->name.empty() ? "" : fmt::format(" `{}`", question_->name);
    findings_.report(Code::ImpureTest, range,
                     fmt::format("{}{} may not change anything, but it {}; changes belong in an action",
                                 question_->what, name, deed));
  }

  Findings& findings_;
  EffectAnalysis effects_;
  Question* question_ = nullptr;
};

}  // namespace

void checkPurity(Findings& findings) { PurityCheck(findings).run(); }

}  // namespace muster::analysis
