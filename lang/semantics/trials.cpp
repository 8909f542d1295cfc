// What is tried on a model from outside its own code: experiments, `verify` blocks and a debugger's watches.
#include "lang/semantics/checker.hpp"

namespace muster::semantics {

void Checker::checkExperiment(Entry<Experiment>& experiment) {
  const Within within(*this, {.file = experiment.range.file});
  const Syntax& node = *experiment.node;
  const std::vector<const Syntax*> written = valuesAmong(node.list(0));
  const std::size_t said = diagnostics_.size();
  experiment.type = types_.nothing;
  const Kind* tags = asKind(names_.find(&tagBlocks_, "experiment"));
  for (const NamedValue& named : tagValues(tags, written, {node.child(0), nameAt(node), node.end})) {
    const Known given = knownNow(named.value, named.name);
    if (named.name == "design") experiment.design = Experiment::Design(int(given.number));
    if (named.name == "replicates") experiment.replicates = std::int64_t(given.number);
    if (named.name == "samples") experiment.samples = std::int64_t(given.number);
    if (named.name == "scenario") experiment.scenario = given.text;
  }
  const bool factorial = experiment.design == Experiment::Design::Factorial && diagnostics_.size() == said;
  context_.seesProbes = true;
  for (const Syntax* item : node.list(0)) {
    if (item->kind != NodeKind::Goal) continue;
    if (experiment.goal)
      error(Code::DuplicateName, nameAt(*item), "an experiment has one thing to minimise or maximise");
    experiment.goal = expect(item->child(0), types_.real, item->text());
    experiment.maximises = item->text() == "maximise";
  }
  for (const Syntax* item : node.list(0))
    if (item->kind == NodeKind::Vary && item->child(0) && isFirstValue(*node.child(0), *item))
      checkVary(experiment, *item, factorial && !experiment.goal);
}

void Checker::checkVary(Experiment& experiment, const Syntax& node, bool needsSteps) {
  const Syntax& written = *node.child(0);
  const bool scenarios = node.text() == "scenario" && !names_.find(world_, node.text());
  Variation variation{.symbol = scenarios ? nullptr : overridden(node), .range = at(node)};
  if (!scenarios && !variation.symbol) return;
  const Constant* constant = as<Constant>(variation.symbol, SymbolKind::Constant);
  if (node.child(1) && written.kind != NodeKind::Range)
    error(Code::Misplaced, at(*node.child(1)), "`by` follows a range; a list already says which values to try");
  if (scenarios) {
    for (const Syntax* name : written.kind == NodeKind::List ? written.children() : SyntaxList())
      variation.choices.emplace_back(scenarioValue(*name)->text());
  } else if (constant && written.kind == NodeKind::Range) {
    varyOverRange(variation, node, needsSteps);
    return experiment.variations.push_back(std::move(variation));
  } else {
    const Expr* list = requireConstant(
        expect(&written, types_.list(constant ? constant->type : types_.text), node.text()), node.text());
    while (list->op == Op::Constant || list->op == Op::Convert)
      list = list->op == Op::Convert ? list->operands[0] : static_cast<const Constant*>(list->symbol())->value;
    if (failed(list)) return;
    for (const Expr* choice : list->op == Op::List ? list->operands : std::span<const Expr* const>()) {
      if (constant) checkBounds(constant, constant->bounds, choice, false);
      variation.choices.push_back(constant ? valueText(choice)
                                           : pathFrom(choice->range.file, knownNow(choice, node.text()).text));
    }
  }
  if (variation.choices.empty())
    error(Code::MissingValue, at(written),
          "`vary` takes a range of numbers, or a list that names each value, as in `[25, 50]`");
  experiment.variations.push_back(std::move(variation));
}

void Checker::varyOverRange(Variation& variation, const Syntax& node, bool needsSteps) {
  const Syntax& range = *node.child(0);
  const Constant* constant = static_cast<const Constant*>(variation.symbol);
  const Type* type = unwrapped(constant->type);
  if (type == types_.error) return;
  if (!isNumber(type) || !range.child(0) || !range.child(1)) {
    error(isNumber(type) ? Code::OutOfRange : Code::TypeMismatch, at(range),
          "a range to vary over runs between two numbers; give other values in a list");
    return;
  }
  const std::size_t said = diagnostics_.size();
  const auto number = [&](const Syntax* written, bool bounded) {
    const Expr* given = expect(written, type, node.text());
    if (bounded) checkBounds(constant, constant->bounds, given, false);
    return double(knownNow(given, node.text()).number);
  };
  variation.low = number(range.child(0), true);
  variation.high = number(range.child(1), true);
  if (node.child(1)) variation.by = number(node.child(1), false);
  if (diagnostics_.size() > said) return;
  if (variation.low > variation.high) {
    error(Code::OutOfRange, at(range), "this range holds nothing, since its low end is above its high end");
  } else if (node.child(1) && variation.by <= 0) {
    error(Code::OutOfRange, at(*node.child(1)), "`by` must be above zero");
  } else if (!node.child(1) && needsSteps && type != types_.integer) {
    error(Code::MissingValue, at(range),
          "to try every value of this range, say how far apart they are, as in `by 0.1`");
  }
}

const Expr* Checker::scenarioValue(const Syntax& node) {
  const Syntax& name = asName(node, node.kind == NodeKind::Name ? node.text() : textOf(at(node)));
  if (!scenarioNamed(name)) return faulty(at(node));
  Expr* literal = make(Op::Literal, at(node), types_.text);
  detailsOf(literal).text = name.text();
  return literal;
}

void Checker::gatherVerification() {
  std::size_t place = 0;
  for (const Written& written : topLevel_) {
    if (written.node->kind != NodeKind::Verify || place++ != input_.overrides.verification) continue;
    verified_ = written.node->child(1);
    const Syntax* first = verified_ ? verified_->child(0) : nullptr;
    if (first && first->kind == NodeKind::Set) gatherValues({first->child(0), written.file}, true);
  }
}

void Checker::checkVerification(const Syntax& node) {
  const Syntax* title = node.child(0);
  context_.verification = node.child(1);
  context_.seesProbes = true;
  model_.verifications.push_back(
      {title ? title->text() : "", at(node), title ? at(*title) : headOf(node), block(node.child(1))});
}

Watch Checker::checkWatch(const WatchRequest& request) {
  Watch watch{.kind = world_, .place = request.place};
  if (request.place) {
    watch.kind = kindAt(model_, index_, request.place->file, request.place->begin);
  } else if (!request.kind.empty() && request.kind != world_->name) {
    watch.kind = asKind(findGlobal(std::string_view(request.kind)));
    if (!watch.kind) return {.kind = world_, .error = fmt::format("there is no kind named `{}`", request.kind)};
  }
  const FileId file =
      addTree((request.assigns ? syntax::parseStatement : syntax::parseExpression)({"watch", request.text}));
  diagnostics_ = tree(file).diagnostics;
  spaceMissed_ = calendarMissed_ = false;
  if (diagnostics_.empty()) {
    const Within within(*this, {.file = file, .kind = watch.kind, .seesProbes = true});
    const Scope scope(*this, tree(file).root->end);
    for (std::size_t place = 0; request.place && place < index_.locals.size(); ++place) {
      const auto [range, local] = index_.locals[place];
      if (range.file == request.place->file && range.begin <= request.place->begin && request.place->begin < range.end)
        bind(local->name, local, 0);
    }
    checkWatchCode(watch, *tree(file).root->child(0), request.assigns);
  }
  if (diagnostics_.empty()) return watch;
  return {.kind = watch.kind, .place = watch.place, .error = diagnostics_.front().message};
}

void Checker::checkWatchCode(Watch& watch, const Syntax& node, bool assigns) {
  if (assigns && node.kind != NodeKind::Assign) {
    error(Code::Misplaced, at(node), "this must be an assignment, as in `energy = 5`");
  } else if (assigns) {
    watch.statement = single(assignment(node));
  } else {
    watch.value = settledValue(&node);
    const Expr* change = findPart(watch.value, [](const Expr& part) {
      return part.op == Op::Create || (asOperation(part.symbol()) && acts(asOperation(part.symbol())));
    });
    if (change) error(Code::ImpureTest, change->range, "{} would change the run", quoted(change->range));
  }
}

}  // namespace muster::semantics
