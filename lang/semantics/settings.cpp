// What is fixed before a run: constants and their overrides, data, the clock and the space.
#include <utility>

#include "lang/base/data_formats.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/checker.hpp"
#include "lang/syntax/lexer.hpp"

namespace muster::semantics {
namespace {

bool isColumnType(const Type* type) {
  using enum TypeKind;
  type = unwrapped(type);
  return isNumber(type) || is(type, Bool) || is(type, Text) || is(type, Date) || is(type, Enum) || is(type, Error);
}

}  // namespace

std::vector<const Syntax*> valuesAmong(SyntaxList nodes) {
  std::vector<const Syntax*> values(nodes.begin(), nodes.end());
  std::erase_if(values, [](const Syntax* node) { return node->kind != NodeKind::Value; });
  return values;
}

void Checker::declareData(const Syntax& node) {
  Symbol* symbol = nullptr;
  if (node.kind == NodeKind::Raster) {
    Raster* raster = make<Raster>(SymbolKind::Raster, &node);
    symbol = raster;
    if (declareGlobal(raster)) model_.rasters.push_back(raster);
  } else {
    Table* table = make<Table>(SymbolKind::Table, &node);
    symbol = table;
    table->cyclic = node.has(Flag::Cyclic);
    table->type = types_.list(types_.fresh({.kind = TypeKind::Row, .table = table}));
    if (declareGlobal(table)) model_.tables.push_back(table);
  }
  if (node.child(0)) setPath(symbol, {node.child(0), context_.file});
}

/// A path in an option is taken from the working folder.
std::string Checker::pathFrom(FileId holder, std::string_view path) const {
  if (path.starts_with('/') || std::size_t(holder) >= input_.sources.size()) return std::string(path);
  const std::string_view beside = model_.files[std::size_t(holder)]->path;
  return fmt::format("{}{}", beside.substr(0, beside.rfind('/') + 1), path);
}

void Checker::setPath(const Symbol* data, const Written& path) {
  const auto set = [&](auto& declared) {
    declared.path = pathFrom(path.file, path.node->text());
    declared.pathRange = at(path);
  };
  if (const Table* table = as<Table>(data, SymbolKind::Table)) return set(entry(table));
  set(entry(static_cast<const Raster*>(data)));
}

void Checker::declareFields(Entry<Table>& table) {
  const Within within(*this, {.file = table.range.file});
  for (const Syntax* node : table.node->list(1)) {
    if (node->kind != NodeKind::Field) continue;
    Field* field = make<Field>(SymbolKind::Field, node);
    field->type = typeOf(node->child(0));
    field->heading = node->child(1) ? node->child(1)->text() : node->text();
    field->headingRange = {context_.file, node->child(0) ? node->child(0)->end : node->end, node->end};
    if (!isColumnType(field->type)) {
      error(Code::TypeMismatch, at(*node->child(0)),
            "a column holds a `bool`, `int`, `real`, `text`, `date` or enum, but this is {}", phrase(field->type));
      field->type = types_.error;
    }
    if (!declare(&table, field)) continue;
    table.fields.push_back(field);
    if (field->name == "time" && field->type == types_.date) table.time = field;
  }
  readTags(asKind(names_.find(&tagBlocks_, "data")), valuesAmong(table.node->list(1)), *table.node, table.reading);
  if (dataFormatOf(table.path) != DataFormat::VectorLayer) return;
  for (const Field::Role role : {Field::Role::Shape, Field::Role::Position}) {
    Field* field = make<Field>(SymbolKind::Field, nullptr);
    const bool shape = role == Field::Role::Shape;
    field->role = role;
    field->name = field->heading = shape ? "shape" : "position";
    field->doc = shape ? "The feature's geometry." : "The centre of the feature's geometry.";
    field->type = shape ? types_.shape : types_.vec;
    field->range = field->nameRange = {table.range.file, table.nameRange.end, table.nameRange.end};
    if (const Symbol* column = names_.find(&table, field->name)) {
      error(Code::DuplicateName, column->nameRange,
            "each row of a layer already has a `{0}`; name the column otherwise, as in `my_{0}: text \"{0}\"`",
            field->name);
    } else {
      declare(&table, field);
    }
    table.fields.push_back(field);
  }
}

void Checker::readTags(const Kind* tags, SyntaxList nodes, const Syntax& owner, Reading& reading) {
  const std::pair<std::string_view, std::string*> settings[] = {{"layer", &reading.layer},
                                                                {"crs", &reading.crs},
                                                                {"encoding", &reading.encoding},
                                                                {"dates", &reading.dates},
                                                                {"decimal", &reading.decimal}};
  const auto values = tagValues(tags, nodes, {owner.child(1), nameAt(owner), owner.end});
  for (const auto& [name, setting] : settings)
    if (const Expr* given = valueNamed(values, name)) *setting = knownNow(given, name).text;
}

/// The param, table or raster that a name sets, or null.
const Symbol* Checker::overridden(const Syntax& name) {
  const Symbol* symbol = names_.find(world_, name.text());
  // To set a param is not to use it.
  if (symbol && input_.wantsIndex)
    index_.references.push_back({.range = nameAt(name), .writes = true, .symbol = symbol});
  if (symbol && isSettable(*symbol)) return symbol;
  if (symbol) {
    error(Code::ReadOnly, nameAt(name), "`{}` cannot be set from outside; only a `param` or the path of data can",
          name.text());
    return nullptr;
  }
  Names candidates;
  if (suggests())
    for (const Symbol* global : index_.globals)
      if (isSettable(*global)) candidates.push_back(global->name);
  unknown(Code::UnknownName, name, fmt::format("there is no param or data named `{}`", name.text()), candidates);
  return nullptr;
}

void Checker::gatherOverrides() {
  for (const Written& written : topLevel_)
    if (written.node->kind == NodeKind::Set) gatherValues({written.node->child(0), written.file}, true);

  for (const Symbol* scenario : scenarioList_) {
    const Within within(*this, {.file = scenario->range.file});
    const Syntax* name = entry(scenario).node->child(1);
    const Symbol* parent = name ? scenarioNamed(*name) : nullptr;
    const std::vector<const Symbol*> above = scenarioLineage(parent);
    if (above.size() > kMaxInheritance) {
      error(Code::LimitExceeded, at(*name), "scenarios may extend each other at most {} deep", kMaxInheritance);
    } else if (std::count(above.begin(), above.end(), scenario) == 0) {
      names_.at(scenario, "") = parent;
    } else {
      error(Code::CircularDefinition, at(*name), "the scenario `{}` extends itself", scenario->name);
    }
  }
  std::vector<const Symbol*> chosen;
  if (!input_.overrides.scenario.empty()) {
    const Written name = optionText("--scenario", input_.overrides.scenario);
    const Within within(*this, {.file = name.file});
    chosen = scenarioLineage(scenarioNamed(*name.node));
  }
  const auto gather = [&](const Symbol* scenario, bool applies) {
    gatherValues({entry(scenario).node->child(0), scenario->range.file}, applies);
  };
  for (const Symbol* scenario : chosen) gather(scenario, true);
  std::sort(chosen.begin(), chosen.end());
  for (const Symbol* scenario : scenarioList_)
    if (!std::binary_search(chosen.begin(), chosen.end(), scenario)) gather(scenario, false);
  gatherVerification();
  for (const Setting& setting : input_.overrides.settings) gatherSetting(setting);
}

const Symbol* Checker::scenarioNamed(const Syntax& name) {
  if (const Symbol* scenario = names_.find(&scenarios_, name.text())) {
    refer(nameAt(name), scenario);
    return scenario;
  }
  Names candidates;
  if (suggests())
    for (const Symbol* scenario : scenarioList_) candidates.push_back(scenario->name);
  const std::string choice = candidates.empty() ? "" : fmt::format(" (the model has {})", listOfNames(candidates));
  unknown(Code::UnknownName, name, fmt::format("there is no scenario named `{}`{}", name.text(), choice), candidates);
  return nullptr;
}

/// The scenario's ancestors from the root down, then itself. A scenario's one nameless member is its parent.
std::vector<const Symbol*> Checker::scenarioLineage(const Symbol* scenario) {
  std::vector<const Symbol*> lineage;
  for (; scenario; scenario = names_.find(scenario, "")) lineage.push_back(scenario);
  std::reverse(lineage.begin(), lineage.end());
  return lineage;
}

/// Makes a file of an option's value, so that messages can point into it, and a Text node that spans it.
Written Checker::optionText(std::string option, std::string text) {
  const auto& file =
      storage_->texts.emplace_back(std::make_shared<SourceFile>(SourceFile{std::move(option), std::move(text)}));
  model_.files.push_back(file.get());
  overrideFiles_.push_back(FileId(model_.files.size() - 1));
  const auto size = std::uint32_t(file->text.size());
  return {Syntax::make(arena_, {.kind = NodeKind::Text, .textEnd = size, .text = file->text}, size),
          overrideFiles_.back()};
}

void Checker::gatherValues(const Written& values, bool applies) {
  if (!values.node) return;
  const Within within(*this, {.file = values.file});
  if (input_.wantsIndex) index_.values.push_back({at(values), nullptr});
  for (const Syntax* node : values.node->children()) {
    const Symbol* symbol = node->child(0) && isFirstValue(*values.node, *node) ? overridden(*node) : nullptr;
    if (symbol) override(symbol, {node->child(0), values.file}, applies);
  }
}

void Checker::override(const Symbol* symbol, const Written& written, bool applies) {
  if (const Constant* constant = as<Constant>(symbol, SymbolKind::Constant)) {
    const Written unused = applies ? std::exchange(entry(constant).override, written) : written;
    if (unused.node) unusedOverrides_.emplace_back(constant, unused);
  } else if (written.node->kind != NodeKind::Text) {
    error(Code::TypeMismatch, at(written), "`{}` is data, so it is set to the path of a file, in quotes", symbol->name);
  } else if (applies) {
    setPath(symbol, written);
  }
}

void Checker::gatherSetting(const Setting& setting) {
  const Written name = optionText("--set", syntax::composed(setting.name));
  const Within within(*this, {.file = name.file});
  if (setting.name.empty()) error(Code::UnknownName, at(name), "a name goes before the `=`, as in `--set farms=20`");
  const Symbol* symbol = overridden(*name.node);
  if (!symbol) return;
  const std::string option = "--set " + setting.name;
  const Constant* constant = as<Constant>(symbol, SymbolKind::Constant);
  const Syntax* declared = constant ? entry(constant).node : nullptr;
  const bool text =
      !declared || (declared->child(0) ? declared->child(0)->text() == "text"
                                       : declared->child(1) && declared->child(1)->kind == NodeKind::Text);
  if (text && !setting.value.starts_with('"')) return override(symbol, optionText(option, setting.value), true);
  overrideFiles_.push_back(addTree(syntax::parseExpression({option, setting.value})));
  const syntax::Tree& parsed = tree(overrideFiles_.back());
  if (parsed.diagnostics.empty()) override(symbol, {parsed.root->child(0), overrideFiles_.back()}, true);
}

void Checker::checkConstant(const Constant* constant) {
  Entry<Constant>& checked = entry(constant);
  if (checked.progress != Progress::Waiting) return;
  checked.progress = Progress::Checking;
  const Within within(*this, {.file = constant->range.file});
  const Syntax& node = *checked.node;
  const Type* declared = node.child(0) ? typeOf(node.child(0)) : nullptr;
  const Expr* initial =
      declared ? expect(node.child(1), declared, node.text()) : inferredValue(node.child(1), node.text());
  checked.value = initial = requireConstant(initial, node.text());
  if (!node.has(Flag::Damaged)) checked.type = declared ? declared : initial->type;
  checked.bounds = boundsOf(node.child(2), checked.type);
  for (const Expr** end : {&checked.bounds.low, &checked.bounds.high})
    if (*end) *end = requireConstant(*end, node.text());
  if (checked.override.node) {
    checkBounds(constant, checked.bounds, initial, false);
    checked.value = overridingValue(constant, checked.override);
  }
  // A value that is refused is not held against whatever is built on it.
  if (checkBounds(constant, checked.bounds, checked.value)) checked.known = known(checked.value);
  checked.known.fromParameter |= checked.parameter;
  checked.progress = Progress::Done;
}

const Expr* Checker::overridingValue(const Constant* constant, const Written& written) {
  const Within within(*this, {.file = written.file});
  return requireConstant(expect(written.node, constant->type, constant->name), constant->name);
}

void Checker::checkUnusedOverride(const Constant* constant, const Written& written) {
  checkBounds(constant, constant->bounds, overridingValue(constant, written), false);
}

void Checker::checkClock(const Syntax& node) {
  context_.seesProbes = true;
  const auto values = tagValues(clock_, node.list(0), {node.child(0), headOf(node), node.end});
  const auto constant = [&](std::string_view name) {
    const Expr* given = valueNamed(values, name);
    return given ? requireConstant(given, name) : nullptr;
  };
  Clock& clock = model_.clock;
  clock = {at(node), constant("start"), constant("step"), constant("duration"), valueNamed(values, "until")};
  if (const Symbol* probe = clock.start ? names_.find(&world_->probes, "time") : nullptr)
    error(Code::DuplicateName, probe->nameRange,
          "the results already have a column `time`; give this probe another name");
  if (values.size() < node.list(0).size()) return;
  const bool inSteps = clock.step && known(clock.step).scale == Known::Scale::Steps;
  if (clock.start && !clock.step)
    return reportMissing(Code::MissingTag, clock_, {"step"}, {node.child(0), headOf(node), node.end});
  if (!clock.start && clock.step && !inSteps && !failed(clock.step))
    return reportMissing(Code::MissingTag, clock_, {"start"}, {node.child(0), headOf(node), node.end});
  if (inSteps) {
    error(Code::TypeMismatch, clock.step->range, "`step` is the time that one step stands for, such as `1 day`");
  } else if (clock.step) {
    checkSpan(clock.step, "`step`");
  }
  if (clock.duration) checkSpan(clock.duration, "`duration`", true);
}

void Checker::checkSpace(const Syntax& node) {
  Space& space = model_.space.emplace();
  space.range = at(node);
  space.grid = node.kind == NodeKind::Grid;
  const Kind* tags = asKind(names_.find(&tagBlocks_, space.grid ? "grid" : "plane"));
  for (const NamedValue& named : tagValues(tags, node.list(0), {node.child(0), headOf(node), node.end})) {
    const auto size = [&] { return requireConstant(named.value, named.name); };
    const auto fixed = [&] { return knownNow(named.value, named.name); };
    if (named.name == "width") space.width = size();
    if (named.name == "height") space.height = size();
    if (named.name == "columns") space.columns = size();
    if (named.name == "rows") space.rows = size();
    if (named.name == "wrap") space.wrap = fixed().number != 0;
    if (named.name == "exclusive") space.exclusive = fixed().number != 0;
    if (named.name == "neighbourhood") space.neighbourhood = Space::Neighbourhood(int(fixed().number));
    if (named.name == "crs") space.crs = fixed().text;
    if (named.name == "like")
      for (const Expr* layer : named.value->operands) space.like.push_back(layer->symbol());
  }
  if (space.neighbourhood == Space::Neighbourhood::Hexagonal && space.wrap &&
      std::int64_t(known(space.height).number) % 2 > 0)
    error(Code::OutOfRange, space.height->range, "a hexagonal grid can wrap only when its height is even");
}

}  // namespace muster::semantics
