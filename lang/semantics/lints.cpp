// Warnings about sound code that is probably not what its writer meant. Each keeps quiet where there is doubt.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "lang/library/library.hpp"
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

constexpr int kMaxCallsFollowed = 4;

/// True of a number that is handed in and never calculated, so that it is exactly as someone wrote it.
bool isHandedIn(const Expr* value) {
  value = unconverted(value);
  const Attribute* attribute = value->op == Op::Attribute ? asAttribute(value->symbol()) : nullptr;
  return value->op == Op::Literal || value->op == Op::Constant || value->op == Op::Field ||
         !is(unwrapped(value->type), TypeKind::Real) ||
         (attribute && isTag(attribute) && attribute->role != Attribute::Role::AttributeTag);
}

/// Such as `position.x`, which on a grid is a whole number.
bool isCoordinate(const Expr* value) {
  return value->op == Op::Builtin && (value->text() == "x" || value->text() == "y") &&
         value->operands[0]->op == Op::Builtin &&
         (value->operands[0]->text() == "position" || value->operands[0]->text() == "offset");
}

/// An attribute that is counted down may pass zero without meeting it, unless a clamp or a new step puts it there.
bool mayMissZero(const Expr* value) {
  const Attribute* attribute = value->op == Op::Attribute ? asAttribute(value->symbol()) : nullptr;
  return attribute && !attribute->bounds.clamps && attribute->role != Attribute::Role::Channel;
}

}  // namespace

Diagnostic& Checker::warn(Code code, SourceRange range, std::string message) {
  return lints_.emplace_back(Diagnostic{code, range, std::move(message)});
}

void Checker::noteUse(const Symbol* symbol, bool writes) {
  if (!input_.wantsLints) return;
  if (writes && isChannel(symbol)) writtenChannels_.at(this, symbol->name) = true;
  if (!symbol || (symbol->symbolKind != SymbolKind::Local && !(writes && asKind(symbol)) && !isInMainFile(symbol)))
    return;
  Uses& uses = uses_.at(symbol, "");
  ++(writes ? uses.writes : uses.mentions);
}

void Checker::lintLocal(const Local* local, const Expr* initial) {
  if (!input_.wantsLints) return;
  const Symbol* hidden = findOwn(local->name);
  if (!hidden) hidden = names_.find(world_, local->name);
  // `if let mother = mother` and `var stock = stock` mean to stand for the attribute.
  if (!asAttribute(hidden) ||
      findPart(initial, [&](const Expr& part) { return &part == initial && part.symbol() == hidden; }))
    return;
  const std::string_view owner = asAttribute(hidden)->owner == world_ ? "world" : "self";
  warn(
      Code::HiddenAttribute, local->nameRange,
      fmt::format(
          "this `{0}` hides the attribute `{0}`, which stays as it is; rename it, or write `{1}.{0}` for the attribute",
          local->name, owner))
      .notes.push_back({hidden->nameRange, "the attribute is declared here"});
}

/// In `count(Sheep where hungry)`, `hungry` is that of the agent who asks, and `max(xs, 0)` is the greatest of zeros.
void Checker::lintElement(const Local* element, std::string_view name, const Expr* each, const Expr* query) {
  if (!input_.wantsLints || failed(each)) return;
  if (unconverted(each)->op == Op::Literal && (query->text() == "min" || query->text() == "max")) {
    warn(Code::IgnoredElement, each->range,
         fmt::format("this gives each element the value {1}, so that is the answer; to compare it with the elements, "
                     "write `{0}({0}(...) ?? {1}, {1})`",
                     query->text(), textOf(each->range)));
    return;
  }
  const auto mayDiffer = [&](const Expr& part) {
    return part.symbol() == element || part.local() || (part.op == Op::Builtin && library::drawsAtRandom(part.text()));
  };
  if (!is(element->type, TypeKind::Agent) || findPart(each, mayDiffer)) return;
  const Expr* bare = findPart(each, [&](const Expr& part) {
    if (part.operands.empty() || !part.operands[0] || part.operands[0]->op != Op::Self ||
        textOf(part.operands[0]->range) == "self")
      return false;
    if (part.op == Op::Builtin) return part.operands.size() == 1;
    return (part.op == Op::Attribute || part.op == Op::Call) && findMember(element->type->agent, part.symbol()->name);
  });
  if (!bare) return;
  const SourceRange start{bare->range.file, bare->range.begin, bare->range.begin};
  warn(Code::IgnoredElement, bare->range,
       fmt::format("`{0}` is this agent's own, and so the same for every element; for each element's, write `{1}.{0}`",
                   textOf(bare->range), name))
      .fixes = {{fmt::format("Take each element's, with `{}.`", name), {{start, fmt::format("{}.", name)}}},
                {"Keep the agent's own, with `self.`", {{start, "self."}}}};
}

void Checker::lintDate(const Syntax& arithmetic) {
  constexpr std::size_t kLongestDate = 10;
  const std::string_view text = textOf(at(arithmetic));
  if (!input_.wantsLints || text.size() > kLongestDate || text.find_first_not_of("0123456789-/") != text.npos) return;
  std::array<int, 3> parts{};
  std::array<char, 2> signs{};
  if (std::sscanf(std::string(text).c_str(), "%4d%c%2d%c%4d", &parts[0], &signs[0], &parts[1], &signs[1], &parts[2]) !=
      5)
    return;
  std::ranges::sort(parts);
  if (signs[0] != signs[1] || parts[0] < 1 || parts[0] > 12 || parts[1] > 31 || parts[2] < 1600 || parts[2] > 2400)
    return;
  warn(Code::DateAsArithmetic, at(arithmetic),
       fmt::format("`{}` is worked out as a number; a date is written as in `{}-01-31`", text, parts[2]));
}

void Checker::lintEquality(const Expr* comparison) {
  const Expr *left = unconverted(comparison->operands[0]), *right = unconverted(comparison->operands[1]);
  if (!isNumber(unwrapped(left->type)) || !isNumber(unwrapped(right->type)) || (isHandedIn(left) && isHandedIn(right)))
    return;
  // Zero is tested exactly before a division, and `floor(x) == x` asks whether a number is whole.
  for (const auto& [one, other] : {std::pair{left, right}, std::pair{right, left}}) {
    const bool zero = one->op == Op::Literal && one->real() == 0 && one->integer() == 0;
    if ((zero && !mayMissZero(other)) || (one->op == Op::Builtin && one->type == types_.integer)) return;
    if (spaceNode_.node && spaceNode_.node->kind == NodeKind::Grid && isCoordinate(one)) return;
  }
  warn(Code::ExactComparison, comparison->range,
       "rounding makes two `real` numbers differ where they should be equal; compare with `<=` or `>=`, or write "
       "`abs(a - b) < 0.000001`");
}

/// The least and the most that a number can be, whatever the params.
std::pair<long double, long double> Checker::extentOf(const Expr* value) {
  const auto fixed = [&](const Expr* end, long double otherwise) {
    const Known result = known(end);
    return result.state == Known::State::Number && !result.fromParameter ? result.number : otherwise;
  };
  value = unconverted(value);
  const Attribute* attribute = value->op == Op::Attribute ? asAttribute(value->symbol()) : nullptr;
  if (attribute) return {fixed(attribute->bounds.low, -HUGE_VALL), fixed(attribute->bounds.high, HUGE_VALL)};
  if (value->op == Op::Query && value->text() == "count") return {0, HUGE_VALL};
  return {fixed(value, -HUGE_VALL), fixed(value, HUGE_VALL)};
}

/// The one answer that a test can give, if there is only one.
std::optional<bool> Checker::verdictOf(const Expr* test, int calls) {
  const auto operands = test->operands;
  if (test->op == Op::Literal && test->type == types_.boolean) return test->integer() != 0;
  if (test->op == Op::Not) {
    const auto inner = verdictOf(operands[0], calls);
    return inner ? std::optional(!*inner) : inner;
  }
  if (test->op == Op::And || test->op == Op::Or) {
    const auto a = verdictOf(operands[0], calls), b = verdictOf(operands[1], calls);
    const bool decisive = test->op == Op::Or;
    return a == decisive || b == decisive ? std::optional(decisive) : a == b ? a : std::nullopt;
  }
  if (test->op == Op::Call) {
    const Operation* called = asOperation(test->symbol());
    const bool plain =
        called->body.size() == 1 && called->body[0]->kind == StatementKind::Return && called->body[0]->value;
    // What a module answers may be a default that is there to be overridden.
    if (!plain || entry(called).overridden || calls == kMaxCallsFollowed || !isInModelFile(called) ||
        --verdictBudget_ < 0)
      return {};
    return verdictOf(called->body[0]->value, calls + 1);
  }
  if (test->op == Op::Builtin && test->text() == "chance") {
    const auto [least, most] = extentOf(operands[0]);
    return least >= 1 || most <= 0 ? std::optional(least >= 1) : std::nullopt;
  }
  if (test->op < Op::Equal || test->op > Op::GreaterEqual || !isNumber(operands[0]->type)) return {};
  const bool turned = test->op == Op::Greater || test->op == Op::GreaterEqual;
  const auto [leastA, mostA] = extentOf(operands[turned]);
  const auto [leastB, mostB] = extentOf(operands[!turned]);
  const auto either = [](bool always, bool never) { return always || never ? std::optional(always) : std::nullopt; };
  if (test->op == Op::Less || test->op == Op::Greater) return either(mostA < leastB, leastA >= mostB);
  if (test->op == Op::LessEqual || test->op == Op::GreaterEqual) return either(mostA <= leastB, leastA > mostB);
  const bool apart = mostA < leastB || mostB < leastA, same = leastA == mostB && mostA == leastB;
  return test->op == Op::Equal ? either(same, apart) : either(apart, same);
}

bool Checker::isInMainFile(const Symbol* symbol) const {
  return std::size_t(symbol->nameRange.file) + 1 == input_.sources.size();
}

void Checker::lintUnused(const Symbol* symbol, std::string_view what) {
  if (isInModelFile(symbol) && uses_.find(symbol, "").mentions == 0)
    warn(Code::NeverUsed, symbol->nameRange,
         fmt::format("the {} `{}` is never used; use it or remove it", what, symbol->name));
}

void Checker::lintAttribute(const Attribute* attribute) {
  const Uses uses = uses_.find(attribute, "");
  if (attribute->primitive || attribute->key || entry(attribute).linkEnd || attribute->next) return;
  // A channel's name is shared by all who declare it, and a kind's state may be there only to be recorded.
  const bool channel = attribute->role == Attribute::Role::Channel;
  if (uses.mentions == 0 && !channel) return lintUnused(attribute, isTag(attribute) ? "tag" : "attribute");
  if (!isInModelFile(attribute) || isTag(attribute)) return;
  if (channel ? uses.mentions == 0 || writtenChannels_.find(this, attribute->name) : uses.writes > 0) return;
  if (attribute->initial && unconverted(attribute->initial)->op != Op::Literal) return;
  warn(Code::NeverWritten, attribute->nameRange,
       channel
           ? fmt::format("nothing adds to the channel `{}`, so it is always 0", attribute->name)
           : fmt::format("nothing ever changes `{}`; if it is meant to stay the same, make it a `const` or a `param`",
                         attribute->name));
}

/// True when some agent is of this kind or carries this stereotype.
bool Checker::isAlive(const Kind* kind) const {
  return kind->builtIn || uses_.find(kind, "").writes > 0 ||
         std::any_of(kind->children.begin(), kind->children.end(), [&](const Kind* child) { return isAlive(child); });
}

void Checker::lint() {
  for (const Expr* comparison : equalities_) lintEquality(comparison);
  for (const Expr* decision : decisions_) {
    verdictBudget_ = 100;
    if (const auto verdict = verdictOf(decision, 0))
      warn(Code::ConstantDecision, decision->range,
           fmt::format("{} {}, so this can go only one way", quoted(decision->range),
                       *verdict ? "always holds" : "never holds"));
  }
  for (const Local* local : declaredLocals_)
    if (uses_.find(local, "").mentions == 0)
      warn(Code::NeverUsed, local->nameRange, fmt::format("`{}` is given a value that is never used", local->name));
  // In a sketch that does nothing yet, everything is waiting to be used.
  if (model_.starts.empty() && world_->steps.empty() && world_->probes.empty()) return;
  for (const Constant* constant : model_.constants) lintUnused(constant, constant->parameter ? "param" : "constant");
  for (const Table* table : model_.tables) lintUnused(table, "data");
  for (const Raster* raster : model_.rasters) lintUnused(raster, "raster");
  for (const Kind* kind : model_.kinds) {
    if (kind->builtIn && kind != world_ && kind != model_.cell) continue;
    if (!isAlive(kind)) {
      if (!model_.starts.empty() && isInModelFile(kind) && (!kind->parent || isAlive(kind->parent)))
        warn(Code::NeverUsed, kind->nameRange,
             fmt::format("`{}` is never {}, so it takes no part in a run", kind->name,
                         isStereotype(kind) ? "applied" : "created"));
      continue;
    }
    for (const Attribute* attribute : kind->attributes) lintAttribute(attribute);
    for (const Operation* operation : kind->operations)
      if (!operation->primitive && !entry(operation).overridden && !findMember(kind->parent, operation->name))
        lintUnused(operation, operation->activity                        ? "activity"
                              : acts(operation)                          ? "action"
                              : operation->role == Operation::Role::Test ? "test"
                                                                         : "function");
  }
}

}  // namespace muster::semantics
