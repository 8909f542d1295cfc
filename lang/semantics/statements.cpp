// Statements, and whether a function always gives a value.
#include "lang/semantics/checker.hpp"

namespace muster::semantics {
namespace {

bool breaks(Block block) {
  return std::any_of(block.begin(), block.end(), [](const Statement* one) {
    const bool branches = one->kind == StatementKind::If || one->kind == StatementKind::IfLet;
    return one->kind == StatementKind::Break || (branches && (breaks(one->body()) || breaks(one->otherwise())));
  });
}

bool alwaysReturns(Block block) {
  return std::any_of(block.begin(), block.end(), [](const Statement* one) {
    switch (one->kind) {
      case StatementKind::Return: return true;
      case StatementKind::If:
      case StatementKind::IfLet: return alwaysReturns(one->body()) && alwaysReturns(one->otherwise());
      case StatementKind::While:
        return one->value->op == Op::Literal && one->value->integer() != 0 && !breaks(one->body());
      case StatementKind::Expect: return one->value->op == Op::Literal && one->value->integer() == 0;
      case StatementKind::Evaluate: return failed(one->value);
      default: return false;
    }
  });
}

}  // namespace

/// Gives a statement parts of its own, which are still to be filled in.
StatementParts& Checker::partsOf(Statement* statement) {
  StatementParts* parts = arena_.make<StatementParts>();
  statement->parts = parts;
  return *parts;
}

Statement* Checker::make(StatementKind kind, SourceRange range, const Expr* value) {
  Statement* made = arena_.make<Statement>();
  made->kind = kind;
  made->range = range;
  made->value = value;
  return made;
}

Block Checker::single(const Statement* statement) { return arena_.copy(&statement, statement ? 1 : 0); }

/// Also takes a statement that stands alone.
Block Checker::block(const Syntax* node) {
  if (!node) return {};
  const Scope scope(*this, node->end);
  if (node->kind != NodeKind::Block) return single(statement(*node));
  const std::size_t mark = statements_.size();
  for (const Syntax* child : node->children())
    if (const Statement* checked = statement(*child)) statements_.push_back(checked);
  const Block result = arena_.copy(statements_.data() + mark, statements_.size() - mark);
  statements_.resize(mark);
  return result;
}

/// Null for a statement that cannot stand where it does, or that leaves nothing to run.
const Statement* Checker::statement(const Syntax& node) {
  const auto misplaced = [&](std::string_view where) {
    error(Code::Misplaced, headOf(node), "`{}` belongs {}", textOf(headOf(node)), where);
    return nullptr;
  };
  switch (node.kind) {
    case NodeKind::Let: return declaration(node);
    case NodeKind::Assign: return assignment(node);
    case NodeKind::If:
    case NodeKind::Conditional: return branch(node);
    case NodeKind::For:
    case NodeKind::While: return loop(node);
    case NodeKind::Break:
    case NodeKind::Continue:
      if (context_.loops == 0) return misplaced("inside a `for` or a `while`");
      return make(node.kind == NodeKind::Break ? StatementKind::Break : StatementKind::Continue, at(node));
    case NodeKind::Return:
      return context_.result ? returning(node) : misplaced("in an operation, or in `start`, `step` or `stop`");
    case NodeKind::Remove: {
      const Expr* removed = settledValue(node.child(0));
      if (agentsOf(removed, true) == model_.cell) error(Code::InvalidKind, removed->range, "a cell cannot be removed");
      return make(StatementKind::Remove, at(node), removed);
    }
    case NodeKind::Apply:
    case NodeKind::Retract: return applying(node);
    case NodeKind::Expect: {
      const std::size_t doubted = equalities_.size();
      Statement* result = make(StatementKind::Expect, at(node), expect(node.child(0), types_.boolean, "expect"));
      equalities_.resize(doubted);  // An `expect` that is too exact says so itself.
      if (node.child(1)) result->target = expect(node.child(1), types_.text);
      return result;
    }
    case NodeKind::Log: {
      const Expr* logged = settledValue(node.child(0));
      if (logged->type != types_.text) logged = make(Op::Interpolate, logged->range, types_.text, {logged});
      return make(StatementKind::Log, at(node), logged);
    }
    case NodeKind::Run: {
      if (!context_.verification) return misplaced("in a `verify`");
      const Expr* span = expect(node.child(0), types_.duration, "run");
      checkSpan(span, "`run`", true);
      return make(StatementKind::Run, at(node), span);
    }
    case NodeKind::Set:
      if (!context_.verification || context_.verification->child(0) != &node)
        return misplaced("at the top level of the file, or first in a `verify`");
      if (context_.verification != verified_) gatherValues({node.child(0), context_.file}, false);
      return nullptr;
    default: return evaluation(expression(&node));
  }
}

const Statement* Checker::evaluation(const Expr* value) {
  const Expr* inner = value;
  while (inner->op == Op::Chain || inner->op == Op::Convert) inner = inner->operands.back();
  const Operation* operation =
      inner->op == Op::Call || inner->op == Op::SuperCall ? asOperation(inner->symbol()) : nullptr;
  if (value->type != types_.nothing && !failed(value) && inner->op != Op::Create && !(operation && acts(operation))) {
    const bool returns = context_.result && context_.result != types_.nothing;
    error(Code::UnusedValue, value->range, "{} gives a value, and nothing is done with it{}", quoted(value->range),
          returns                  ? "; to make it the result, put `return` before it"
          : value->op == Op::Equal ? "; to give a new value, write one `=`"
                                   : "");
    value = faulty(value->range);
  }
  return make(StatementKind::Evaluate, value->range, value);
}

const Statement* Checker::declaration(const Syntax& node) {
  const Type* declared = node.child(0) ? typeOf(node.child(0)) : nullptr;
  const Expr* initial =
      declared ? expect(node.child(1), declared, node.text()) : inferredValue(node.child(1), node.text());
  Local* local = makeLocal(&node, node.has(Flag::Damaged) ? types_.error : declared ? declared : initial->type);
  local->variable = node.has(Flag::Variable);
  lintLocal(local, initial);
  declaredLocals_.push_back(local);
  declareLocal(local, node.end);
  Statement* result = make(StatementKind::Declare, at(node), initial);
  partsOf(result).local = local;
  return result;
}

const Statement* Checker::assignment(const Syntax& node) {
  const Syntax& written = *node.child(0);
  const Expr* target = value(&written);
  markWritten(written);
  const Op combine = node.text() == "=" ? Op::Error : operatorOf(node.text().substr(0, 1));
  if (target->op == Op::Builtin && target->text() == "position" && combine != Op::Multiply && combine != Op::Divide) {
    const Expr* agent = target->operands[0];
    const Expr* where = expect(node.child(1), types_.vec, "position");
    if (combine == Op::Subtract) where = make(Op::Negate, where->range, types_.vec, {where});
    canMove(agent, target->range);
    return evaluation(
        makeBuiltin(combine == Op::Error ? "move_to" : "move_by", at(node), types_.nothing, {agent, where}));
  }
  if (!isAssignable(target)) target = faulty(target->range);
  const bool entry = target->op == Op::Index && is(target->operands[0]->type, TypeKind::Dictionary);
  const Type* type = entry ? target->operands[0]->type->element : target->type;
  const std::string_view what = written.kind == NodeKind::Index ? "" : written.text();
  Statement* result = make(StatementKind::Assign, at(node));
  result->target = target;
  result->combine = combine;
  if (combine == Op::Error || is(type, TypeKind::List) || failed(target)) {
    result->value = failed(target) ? expression(node.child(1), type) : expect(node.child(1), type, what);
    if (failed(target)) noteClue(written, result->value->type == types_.integer ? types_.real : result->value->type);
    if (combine != Op::Error && combine != Op::Add && !failed(result->value) && !failed(target))
      cannotCombine(target, result->value, node);
    if (combine == Op::Error && target->op == Op::Attribute && result->value->op == Op::Literal)
      given_.push_back({asAttribute(target->symbol()), result->value});
    if (!entry || combine == Op::Error) return result;
  }
  if (entry) {
    error(Code::TypeMismatch, target->range,
          "{0} is `none` until the key is there, so write `{1} = ({1} ?? ...) {2} ...`", quoted(target->range),
          textOf(target->range), node.text().substr(0, 1));
    result->value = faulty(target->range);
    return result;
  }
  const Expr* operand = value(node.child(1));
  const Expr* combined = arithmetic(combine, target, operand, node);
  if (failed(combined) || combined->type == type) {
    result->value = failed(combined) ? combined : combined->operands[1];
  } else if (combine != Op::Divide && type == types_.integer) {
    result->value = mismatch(operand, type, what);
  } else {
    error(Code::TypeMismatch, at(node), "`{}` gives {} here, but {} holds {}{}", node.text(), phrase(combined->type),
          quoted(target->range), phrase(type), type == types_.integer ? "; to divide whole numbers, use `div`" : "");
    result->value = faulty(operand->range);
  }
  return result;
}

void Checker::markWritten(const Syntax& target) {
  const Syntax* named = &target;
  while (named->kind == NodeKind::Index) named = named->child(0);
  for (auto reference = index_.references.rbegin(); reference != index_.references.rend(); ++reference) {
    if (reference->range.file != context_.file || reference->range.begin < named->textBegin()) return;
    reference->writes |= reference->range == nameAt(*named);
  }
}

bool Checker::isAssignable(const Expr* target) {
  if (failed(target)) return false;
  const auto refuse = [&](std::string_view why) -> Diagnostic& {
    return error(Code::ReadOnly, target->range, "{} cannot be given a new value{}{}", quoted(target->range),
                 why.empty() ? "" : ": ", why);
  };
  if (target->op == Op::Index || (target->op == Op::Builtin && (target->text() == "x" || target->text() == "y"))) {
    if (target->operands[0]->op != Op::Column) return isAssignable(target->operands[0]);
    refuse("take the agent first, as in `Sheep[1].energy`");
  } else if (target->op == Op::Local) {
    const Local& local = static_cast<const Local&>(*target->symbol());
    if (local.variable) return true;
    const SourceRange keyword{local.range.file, local.range.begin, local.range.begin + 3};
    const bool isLet = textOf(keyword) == "let" && local.nameRange.begin > keyword.end;
    Diagnostic& diagnostic =
        refuse(isLet ? "it is declared with `let`, so change that to `var`" : "copy it into a `var` first");
    if (isLet) diagnostic.fixes.push_back({"Change `let` to `var`", {{keyword, "var"}}, true});
  } else if (target->op == Op::Attribute) {
    const std::string_view why = target->integer() ? "only the stereotype that declares it may change it"
                                                   : whyFixed(*asAttribute(target->symbol()));
    noteUse(target->symbol(), true);
    if (why.empty()) return true;
    refuse(why);
  } else if (target->op == Op::Constant) {
    refuse("a param or a constant stays the same during a run; for something that changes, declare an `attribute`");
  } else if (target->op == Op::Builtin && target->text() == "position") {
    refuse("use `move_to` or `move_by`");
  } else {
    refuse(target->op == Op::Chain    ? "unwrap the agent first, with `if let`"
           : target->op == Op::Column ? "it is a whole column; use `for`"
                                      : "only an attribute or a `var` can");
  }
  return false;
}

std::string_view whyFixed(const Attribute& attribute) {
  if (attribute.key) return "a key never changes";
  if (entry(&attribute).linkEnd) return "a link keeps its ends; remove it and create another";
  if (attribute.primitive && attribute.primitive->readOnly) return "it is `const` in C++";
  const bool tag = isTag(&attribute) && attribute.role != Attribute::Role::AttributeTag;
  return tag ? "a tag keeps the value that it was given; for something that changes, declare an `attribute`" : "";
}

const Statement* Checker::branch(const Syntax& node) {
  const bool unwraps = node.kind == NodeKind::If && !node.text().empty();
  Statement* result = make(unwraps ? StatementKind::IfLet : StatementKind::If, at(node));
  result->value = unwraps ? settledValue(node.child(0)) : expect(node.child(0), types_.boolean, "if");
  StatementParts& parts = partsOf(result);
  if (!unwraps) decisions_.push_back(result->value);
  {
    const Scope scope(*this, node.child(1) ? node.child(1)->end : node.end);
    if (unwraps) {
      const Type* type = result->value->type;
      if (!is(type, TypeKind::Optional)) wrongType(result->value, "a value that may be `none`");
      parts.local = makeLocal(&node, unwrapped(type));
      lintLocal(parts.local, result->value);
      declareLocal(parts.local, result->value->range.end);
    }
    parts.body = block(node.child(1));
  }
  parts.otherwise = block(node.child(2));
  return result;
}

const Statement* Checker::loop(const Syntax& node) {
  Statement* result = make(node.kind == NodeKind::For ? StatementKind::For : StatementKind::While, at(node));
  StatementParts& parts = partsOf(result);
  const Scope scope(*this, node.end);
  if (node.kind == NodeKind::While) {
    result->value = expect(node.child(0), types_.boolean, "while");
  } else {
    Local* element = makeLocal(&node, types_.error);
    result->value = asList(source(node.child(0), element).list);
    if (!failed(result->value)) element->type = result->value->type->element;
    parts.local = element;
    lintLocal(element, nullptr);
    declareLocal(element, result->value->range.end);
  }
  ++context_.loops;
  parts.body = block(node.child(1));
  --context_.loops;
  return result;
}

const Statement* Checker::returning(const Syntax& node) {
  const Type* wanted = context_.result;
  Statement* result = make(StatementKind::Return, at(node));
  if (wanted == types_.nothing) {
    if (node.child(0))
      error(Code::TypeMismatch, at(*node.child(0)),
            "only a `test` or a `function` gives a value; here, write `return` alone");
  } else if (node.child(0)) {
    result->value = expect(node.child(0), wanted, "return");
  } else if (wanted != types_.error) {
    error(Code::MissingReturn, at(node), "`return` needs {} after it", phrase(wanted));
  }
  return result;
}

/// The kind of an agent or of a list's agents; null when the value is neither.
const Kind* Checker::agentsOf(const Expr* value, bool optional) {
  const Type* type = value->type;
  if (is(type, TypeKind::Optional) && !optional) {
    mismatch(value, type->element, {});
    return nullptr;
  }
  const Kind* kind = (is(type, TypeKind::List) || is(type, TypeKind::Optional) ? type->element : type)->agent;
  if (!kind) wrongType(value, "an agent or a set of agents");
  return kind;
}

const Statement* Checker::applying(const Syntax& node) {
  const Syntax* written = node.child(0);
  const bool applies = node.kind == NodeKind::Apply;
  Statement* result =
      make(applies ? StatementKind::Apply : StatementKind::Retract, at(node), settledValue(node.child(1)));
  const Kind* carrier = agentsOf(result->value, false);
  const Kind* stereotype = written ? kindNamed(written->child(0), true) : nullptr;
  if (!stereotype) return evaluation(faulty(at(node)));
  Entry<Application>* application = make<Application>(SymbolKind::Application, written);
  application->stereotype = stereotype;
  if (written->text().empty()) application->nameRange = at(*written->child(0));
  partsOf(result).application = application;
  if (applies) {
    application->targetRange = result->value->range;
    checkApplication(*application, carrier, true);
    if (carrier && (!context_.verification || context_.verification == verified_))
      model_.lateApplications.push_back({application, carrier});
  } else if (written->child(1)) {
    error(Code::Misplaced, at(*written->child(1)), "`retract` takes no tagged values");
  } else if (carrier && !related(carrier, stereotype->carrier) && !entry(carrier).opaque) {
    error(Code::MisappliedStereotype, at(*written->child(0)), "`{}` is for `{}`, so `{}` never has it",
          stereotype->name, stereotype->carrier->name, carrier->name);
  }
  return result;
}

void Checker::checkReturns(const Operation& operation) {
  if (operation.type != types_.error && !alwaysReturns(operation.body))
    error(Code::MissingReturn, operation.nameRange,
          "`{}` can reach its end without giving a value; finish every path with `return`", operation.name);
}

}  // namespace muster::semantics
