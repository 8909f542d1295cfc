#include "interp/lowering/fusion.hpp"

#include <algorithm>
#include <cmath>

#include "interp/lowering/code.hpp"
#include "interp/lowering/named_sets.hpp"
#include "interp/lowering/rewording.hpp"
#include "interp/lowering/sets.hpp"

namespace muster::lowering {
namespace {

using model::Expr;
using model::Op;
using model::StatementKind;
using model::TypeKind;

constexpr std::size_t kLookAhead = 16;

bool isLocal(const Expr& expression, const model::Local* local) {
  const Expr& plain = withoutWidening(expression);
  return plain.op == Op::Local && plain.symbol() == local;
}

bool isSelf(const Expr& expression) { return withoutWidening(expression).op == Op::Self; }

bool isNumeric(const model::Type* type) { return type->kind == TypeKind::Real || type->kind == TypeKind::Vec; }

bool isPlain(const model::Type* type) {
  return isNumeric(type) || type->kind == TypeKind::Bool || type->kind == TypeKind::Int || type->kind == TypeKind::Enum;
}

bool measuresElement(const Expr& call, const model::Local* element) {
  return (isBuiltin(call, "distance") || isBuiltin(call, "offset")) && isSelf(*call.operands[0]) &&
         isLocal(*call.operands[1], element);
}

bool sameExpression(const Expr& a, const Expr& b) {
  return a.op == b.op && a.symbol() == b.symbol() && a.integer() == b.integer() && a.real() == b.real() &&
         a.text() == b.text() && a.kind() == b.kind() &&
         std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(), b.operands.end(),
                    [](const Expr* x, const Expr* y) { return sameExpression(*x, *y); });
}

/// The `count` queries that a loop's body amounts to, each with the statement that adds it to a variable.
class Tallies {
 public:
  Tallies(Context& context, const model::Statement& loop) : context_(context), loop_(loop) {}

  /// False when the block does anything else.
  bool collect(model::Block block, const Expr* set) {
    return !block.empty() && std::all_of(block.begin(), block.end(), [&](const model::Statement* statement) {
      if (statement->kind == StatementKind::If && statement->otherwise().empty()) {
        if (anyPart(*statement->value, [&](const Expr& part) { return isCounter(part); })) return false;
        const auto where = [&](const Expr* test) { return make({.op = Op::Where, .type = set->type}, {set, test}); };
        const bool skips = block.data() == loop_.body().data() && statement != block.back() &&
                           statement->body().size() == 1 && statement->body()[0]->kind == StatementKind::Continue;
        if (!skips) return collect(statement->body(), where(statement->value));
        set = where(&withOperands(context_, {.op = Op::Not, .type = statement->value->type}, {statement->value}));
        return true;
      }
      if (statement->kind != StatementKind::Assign || statement->combine != Op::Add ||
          statement->target->op != Op::Local || statement->target->type->kind != TypeKind::Int ||
          statement->value->op != Op::Literal || statement->value->integer() != 1)
        return false;
      found.emplace_back(make({.op = Op::Query, .type = context_.typeOf(TypeKind::Int)}, {set}, "count"), statement);
      return true;
    });
  }

  std::vector<std::pair<const Expr*, const model::Statement*>> found;

 private:
  bool isCounter(const Expr& part) const {
    return part.op == Op::Local && anyStatement(loop_, [&](const model::Statement& each) {
             return each.target && each.target->symbol() == part.symbol();
           });
  }

  const Expr* make(Expr expression, std::vector<const Expr*> operands, std::string_view query = {}) {
    expression.hold(context_.keep(model::Details{.local = loop_.local(), .text = query}));
    return &withOperands(context_, expression, std::move(operands));
  }

  Context& context_;
  const model::Statement& loop_;
};

/// A query's count, then a total for each word of its term.
class Totals {
 public:
  Totals(const Expr& query, ir::Type ints, ir::Type reals) : query_(&query), words_(1, Variable(ints)) {
    if (query.text() != "count")
      while (words_.size() <= storedTypes(query.operands[1]->type).size()) words_.emplace_back(reals);
    for (const Variable& word : words_) word.set(0);
  }

  /// `evaluate` gives the test of a filter, or the term of the query.
  void add(const std::vector<const Expr*>& filters, Scalar counted,
           const std::function<Value(const Expr&)>& evaluate) const {
    for (const Expr* filter : filters) counted = counted & evaluate(*filter).scalar();
    Scalars terms{1};
    if (words_.size() > 1)
      for (const Scalar& word : evaluate(*query_).words) terms.push_back(word);
    for (std::size_t word = 0; word < terms.size(); ++word) {
      const Scalar total = words_[word].get();
      words_[word].set(select(counted, total + terms[word], total));
    }
  }

  Scalars get() const {
    Scalars totals;
    for (const Variable& word : words_) {
      const Scalar total = word.get();
      totals.push_back(total.hasLanes() ? operate(ir::Op::SumLanes, {total}) : total);
    }
    return totals;
  }

 private:
  const Expr* query_;
  std::vector<Variable> words_;
};

}  // namespace

Value meanOf(const Expr& query, Value sum, Scalar count) {
  for (Scalar& word : sum.words) word = toReal(word) / toReal(count);
  return some(query.type, sum, count > 0);
}

Fusion::Fusion(Frame& frame)
    : frame_(frame), outer_(std::exchange(frame.fusion, this)), nesting_(Builder::current().nesting) {}

Fusion::~Fusion() { frame_.fusion = outer_; }

bool Fusion::fitsLanes(const Expr& expression, const model::Local* element) const {
  if (!isPlain(expression.type)) return false;
  const bool exclusive = frame_.context.layout.geometry.exclusive;
  const auto operandsFit = [&] {
    return std::all_of(expression.operands.begin(), expression.operands.end(),
                       [&](const Expr* each) { return fitsLanes(*each, element); });
  };
  switch (expression.op) {
    case Op::Literal:
    case Op::Constant: return true;
    case Op::Local: {
      const auto* local = static_cast<const model::Local*>(expression.symbol());
      return frame_.constants.contains(local) || frame_.variables.contains(local);
    }
    case Op::Attribute: {
      const auto& attribute = *static_cast<const model::Attribute*>(expression.symbol());
      if (attribute.primitive || expression.integer()) return false;
      const Expr& receiver = *expression.operands[0];
      if (!isLocal(receiver, element))
        return (isSelf(receiver) || receiver.op == Op::World) && attribute.role != model::Attribute::Role::LiveTag;
      return attribute.role == model::Attribute::Role::Plain &&
             (attribute.owner->role == model::Kind::Role::Agent || attribute.owner->role == model::Kind::Role::Link) &&
             !(exclusive && attribute.type->kind == TypeKind::Vec);
    }
    case Op::Builtin:
      if (measuresElement(expression, element) ||
          (expression.text() == "position" && isLocal(*expression.operands[0], element)))
        return !exclusive;
      if (expression.text() == "position") return isSelf(*expression.operands[0]);
      for (const std::string_view name : {"x", "y", "vec", "length", "dot", "abs", "min", "max"})
        if (expression.text() == name) return isNumeric(expression.type) && operandsFit();
      return false;
    case Op::Convert:
    case Op::Negate:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide: return isNumeric(expression.type) && operandsFit();
    case Op::Not:
    case Op::And:
    case Op::Or:
    case Op::Conditional: return operandsFit();
    default: return expression.op >= Op::Equal && expression.op <= Op::GreaterEqual && operandsFit();
  }
}

std::optional<Fusion::Reduction> Fusion::parse(const Expr& query) const {
  if (query.op != Op::Query) return std::nullopt;
  const bool adds = query.text() == "sum" || query.text() == "mean";
  if (!adds && query.text() != "count") return std::nullopt;
  if (adds && !(isNumeric(query.operands[1]->type) && fitsLanes(*query.operands[1], query.local())))
    return std::nullopt;
  Reduction reduction{&query};
  const auto unfiltered = [&](const Expr& set) {
    const Filtered filtered = withoutFilters(set);
    reduction.filters.insert(reduction.filters.end(), filtered.filters.begin(), filtered.filters.end());
    return filtered.base;
  };
  const Expr* set = unfiltered(*query.operands[0]);
  if (const auto alias = aliases_.find(static_cast<const model::Local*>(set->symbol()));
      set->op == Op::Local && alias != aliases_.end()) {
    reduction.alias = alias->first;
    set = unfiltered(*alias->second);
  }
  const auto filtersFit = [&] {
    return std::ranges::all_of(reduction.filters,
                               [&](const Expr* filter) { return fitsLanes(*filter->operands[1], filter->local()); });
  };
  if (followsLinks(*set) && isSelf(*set->operands[0]) && filtersFit()) {
    reduction.links = set;
    return reduction;
  }
  if (set->op != Op::Within || !isSelf(*set->operands[2]) || !fitsLanes(*set->operands[1], nullptr))
    return std::nullopt;
  reduction.radius = set->operands[1];
  set = unfiltered(*set->operands[0]);
  if (!filtersFit() || set->op != Op::All) return std::nullopt;
  reduction.kind = set->kind();
  for (const Population* population : frame_.context.populationsOf(set->kind()))
    if (!canSearchInLanes(frame_, *population)) return std::nullopt;
  return reduction;
}

void Fusion::collect(const Expr& expression, std::vector<Reduction>& found) const {
  if (auto reduction = parse(expression)) {
    if (!results_.contains(&expression)) found.push_back(*reduction);
    return;
  }
  // What follows the first operand of an expression with a local is evaluated for each member.
  for (const Expr* operand : expression.local() ? expression.operands.first(1) : expression.operands)
    if (operand) collect(*operand, found);
}

std::vector<Fusion::Reduction> Fusion::upcoming() const {
  std::vector<Reduction> found;
  for (const model::Statement* statement : remaining_.first(std::min(remaining_.size(), kLookAhead))) {
    const Expr* value = statement->value;
    if (!value || statement->kind == StatementKind::While || mayChangeStateEarly(*statement)) break;
    collect(*value, found);
    if (statement->kind != StatementKind::Declare) break;
  }
  return found;
}

Value Fusion::inLanes(const Expr& owner, const LaneBlock& block) {
  lanes_ = &block;
  element_ = owner.local();
  Value value = lower(frame_, *owner.operands[1]);
  lanes_ = nullptr;
  return value;
}

void Fusion::keepResult(const Expr& query, const Scalars& totals) {
  const Scalar count = assume(totals[0], 0, INT32_MAX);
  const Value sum{query.type, {totals.begin() + 1, totals.end()}};
  results_[&query] = query.text() == "count" ? intValue(frame_.context, count)
                     : query.text() == "sum" ? sum
                                             : meanOf(query, sum, count);
}

void Fusion::followLinks(const std::vector<Reduction>& reductions) {
  std::vector<Totals> totals;
  for (const Reduction& reduction : reductions) totals.emplace_back(*reduction.query, ir::Type::Int, ir::Type::Real);
  forEach(frame_, *reductions[0].links, [&](const Value& member) {
    for (std::size_t each = 0; each < reductions.size(); ++each)
      totals[each].add(reductions[each].filters, true,
                       [&](const Expr& owner) { return valueFor(frame_, owner, member); });
  });
  for (std::size_t each = 0; each < reductions.size(); ++each) keepResult(*reductions[each].query, totals[each].get());
}

void Fusion::search(const std::vector<Reduction>& reductions) {
  if (reductions[0].links) return followLinks(reductions);
  Context& context = frame_.context;
  std::vector<Totals> totals;
  for (const Reduction& reduction : reductions)
    totals.emplace_back(*reduction.query, ir::Type::IntLanes, ir::Type::RealLanes);
  const Scalar radius = lower(frame_, *reductions[0].radius).scalar();
  for (const Population* population : context.populationsOf(reductions[0].kind)) {
    forEachLaneBlock(frame_, *population, radius, [&](const LaneBlock& block) {
      for (std::size_t each = 0; each < reductions.size(); ++each)
        totals[each].add(reductions[each].filters, block.found,
                         [&](const Expr& owner) { return inLanes(owner, block); });
    });
  }
  for (std::size_t each = 0; each < reductions.size(); ++each) keepResult(*reductions[each].query, totals[each].get());
}

std::optional<Value> Fusion::reduce(Frame& frame, const Expr& query) {
  if (!frame.context.uses("lanes")) return std::nullopt;
  Fusion* const block = frame.fusion;
  if (block && block->nesting_ == Builder::current().nesting && frame.context.uses("fuse-queries")) {
    std::vector<Reduction> group = block->upcoming();
    const auto own =
        std::find_if(group.begin(), group.end(), [&](const Reduction& each) { return each.query == &query; });
    if (own != group.end()) {
      std::erase_if(group, [first = *own](const Reduction& each) {
        if (each.links || first.links) return !each.links || !first.links || !sameExpression(*each.links, *first.links);
        return each.kind != first.kind || !sameExpression(*each.radius, *first.radius);
      });
      block->search(group);
      return block->results_.at(&query);
    }
  }
  Fusion alone(frame);
  const auto reduction = alone.parse(query);
  if (!reduction) return std::nullopt;
  alone.search({*reduction});
  return alone.results_.at(&query);
}

bool Fusion::reduce(Frame& frame, const model::Statement& loop) {
  Tallies tallies(frame.context, loop);
  const Expr& set = withNamedSet(frame, *loop.value);
  // A debugger must be able to stop in the body.
  if (!frame.context.uses("lanes") || frame.context.options.debugging || !tallies.collect(loop.body(), &set) ||
      tallies.found.empty())
    return false;
  Fusion alone(frame);
  std::vector<Reduction> reductions;
  for (const auto& [query, statement] : tallies.found)
    if (const auto reduction = alone.parse(*query)) reductions.push_back(*reduction);
  if (reductions.size() == tallies.found.size()) {
    alone.search(reductions);
  } else if (tallies.found.size() > 1 || !isBuiltin(withoutWidening(set), "neighbours") ||
             mayChangeState(*tallies.found[0].first)) {
    return false;
  }
  for (const auto& [query, statement] : tallies.found) {
    const Scalar count = lower(frame, *query).scalar();
    const At at(statement->range);
    assign(frame, *statement->target, [&](const std::function<Value()>& old) {
      return intValue(frame.context, checked(ir::Op::Add, old().scalar(), count));
    });
  }
  return true;
}

bool Fusion::absorbs(model::Block remaining) {
  remaining_ = remaining;
  const model::Statement& statement = *remaining.front();
  if (statement.kind != StatementKind::Declare || statement.local()->variable ||
      withoutFilters(*statement.value).base->op != Op::Within || !frame_.context.uses("lanes") ||
      !frame_.context.uses("fuse-queries"))
    return false;
  aliases_[statement.local()] = statement.value;
  std::vector<Reduction> group = upcoming();
  aliases_.clear();
  std::erase_if(group, [&](const Reduction& each) { return each.alias != statement.local(); });
  if (group.empty() || countUses(statement.local(), remaining.subspan(1)) != std::ssize(group)) return false;
  search(group);
  return true;
}

std::optional<Value> Fusion::laneValue(const Expr& expression) {
  Context& context = frame_.context;
  if (expression.op == Op::Attribute && isLocal(*expression.operands[0], element_))
    return lanes_->attribute(*static_cast<const model::Attribute*>(expression.symbol()));
  if (isBuiltin(expression, "position") && isLocal(*expression.operands[0], element_))
    return vecValue(context, lanes_->position);
  if (measuresElement(expression, element_)) {
    if (expression.text() == "offset") return vecValue(context, lanes_->offset);
    return Value{expression.type, {lengthOf(context, positionOf(context, frame_.self), lanes_->offset)}};
  }
  const bool below = expression.op == Op::Less || expression.op == Op::LessEqual;
  if (!below || !isBuiltin(*expression.operands[0], "distance")) return std::nullopt;
  const auto limit = lowerConstant(context, *expression.operands[1]);
  if (!limit) return std::nullopt;
  const double radius =
      expression.op == Op::Less ? std::nextafter(limit->scalar().real(), -INFINITY) : limit->scalar().real();
  return boolValue(context, isWithin(context, positionOf(context, frame_.self), lanes_->offset, radius));
}

std::optional<Value> Fusion::valueOf(const Expr& expression) {
  if (lanes_) return laneValue(expression);
  const auto found = results_.find(&expression);
  if (found == results_.end()) return std::nullopt;
  return found->second;
}

}  // namespace muster::lowering
