#include "lang/manual/describer.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "lang/base/line_map.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::manual {
namespace {

using namespace model;
namespace fs = std::filesystem;

std::vector<const Kind*> kindsWorthAPage(const Model& model) {
  std::set<const Kind*> applied;
  for (const Kind* kind : model.kinds)
    for (const Application* application : kind->applications) applied.insert(application->stereotype);
  for (const LateApplication& late : model.lateApplications) applied.insert(late.application->stereotype);
  std::vector<const Kind*> kinds{model.world}, builtIn;
  for (const Kind* kind : model.kinds) {
    if (kind == model.world || kind == model.agent) continue;
    if (kind == model.cell) {
      if (model.space || !kind->attributes.empty() || !kind->operations.empty()) kinds.push_back(kind);
    } else if (!kind->builtIn || applied.contains(kind)) {
      (kind->builtIn ? builtIn : kinds).push_back(kind);
    }
  }
  kinds.insert(kinds.end(), builtIn.begin(), builtIn.end());
  return kinds;
}

}  // namespace

Describer::Describer(const project::Project& project) : project_(project), kinds_(kindsWorthAPage(model())) {
  fileNames_ = {"index.html", "modules.html", "primitives.html"};
  for (const Kind* kind : kinds_) pages_[kind] = fileNameFor(kind->name, ".html");
  for (const diagrams::Diagram& diagram : diagrams::listDiagrams(model())) {
    Picture& picture = pictures_[{diagram.symbol, diagram.symbol ? "" : diagram.name}];
    try {
      const auto linkOf = [&](const diagrams::Element& element) { return addressOf(element.symbol); };
      picture.svg = diagrams::render(diagrams::draw(model(), diagram, {}, false, linkOf).dot, "svg");
      picture.file = fileNameFor(diagram.name, ".svg");
    } catch (const diagrams::DiagramError& error) {
      picture.refusal = error.what();
    }
  }
}

/// Some file systems take `Cow` and `cow` for one name, and none takes a very long one.
std::string Describer::fileNameFor(std::string_view name, std::string_view extension) {
  constexpr std::size_t kLongest = 100;
  std::size_t length = 0;
  while (length < name.size() && length < kLongest) nextCharacter(name, length);
  for (int number = 1;; ++number) {
    const std::string file =
        fmt::format("{}{}{}", name.substr(0, length), number > 1 ? fmt::format("_{}", number) : "", extension);
    std::string folded = file;
    for (char& letter : folded) letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    if (fileNames_.insert(folded).second) return file;
  }
}

std::string Describer::title() const {
  return model().name.empty() ? fs::path(project_.sources.back()->source.path).stem().string()
                              : std::string(model().name);
}

std::string Describer::addressOf(const Symbol* symbol) const {
  if (!symbol) return "";
  const auto page = pages_.find(asKind(symbol) ? asKind(symbol) : ownerOf(symbol));
  if (page == pages_.end()) return "";
  const bool hasHeading =
      symbol->symbolKind == SymbolKind::Machine || (asOperation(symbol) && !asOperation(symbol)->primitive);
  return hasHeading ? fmt::format("{}#do_{}", page->second, symbol->name) : page->second;
}

Markup Describer::linkTo(const Page& page, const Kind& kind) const {
  return page.link(page.code(kind.name), addressOf(&kind));
}

std::string Describer::shownPath(const std::string& path) const {
  const auto absolute = [](const fs::path& one) { return fs::absolute(one).lexically_normal(); };
  return absolute(path).lexically_proximate(absolute(project_.sources.back()->source.path).parent_path()).string();
}

std::vector<File> Describer::pictures() const {
  std::vector<File> files;
  for (const auto& [key, picture] : pictures_)
    if (picture.refusal.empty()) files.push_back({picture.file, picture.svg});
  return files;
}

/// Brought back to the margin, with LF for line ends.
std::string Describer::sourceAt(SourceRange range) const {
  const std::string_view margin = indentationAt(model().files[std::size_t(range.file)]->text, range.begin);
  const LineMap lines(textAt(model(), range));
  std::string source;
  for (std::uint32_t number = 0; number < lines.lineCount(); ++number) {
    const std::string_view line = lines.lineText(number);
    (source += number > 0 ? "\n" : "") += line.starts_with(margin) ? line.substr(margin.size()) : line;
  }
  return source;
}

Markup Describer::valueOf(const Page& page, const Expr* value) const {
  return value ? page.code(textAt(model(), value->range)) : Markup{};
}

Markup Describer::rangeOf(const Page& page, const Bounds& bounds) const {
  if (!bounds.low && !bounds.high) return {};
  const auto end = [&](const Expr* bound) { return bound ? textAt(model(), bound->range) : ""; };
  return page.code(fmt::format("{}..{}", end(bounds.low), end(bounds.high))) +
         page.text(bounds.clamps ? " (clamped)" : "");
}

Markup Describer::typeOf(const Page& page, const Type* type) const {
  const Type* element = innermostOf(type);
  return page.link(page.code(semantics::nameOf(type)), addressOf(element ? element->agent : nullptr));
}

void Describer::diagram(Page& page, std::string_view name, const Symbol* symbol) const {
  const Picture& picture = pictures_.at({symbol, symbol ? "" : std::string(name)});
  if (picture.refusal.empty()) return page.figure(fmt::format("Diagram of {}", name), picture.file, picture.svg);
  page.paragraph(page.text(fmt::format("There is no diagram here: {}.", picture.refusal)));
}

void Describer::constants(Page& page, bool parameters) const {
  std::vector<Row> rows;
  for (const Constant* constant : model().constants)
    if (constant->parameter == parameters)
      rows.push_back({page.code(constant->name), typeOf(page, constant->type), valueOf(page, constant->value),
                      rangeOf(page, constant->bounds), page.text(constant->doc)});
  page.table({parameters ? "Parameter" : "Constant", "Type", "Value", "Range", "Meaning"}, rows);
}

void Describer::enums(Page& page) const {
  std::vector<Row> rows;
  for (const Enum* enumeration : model().enums) {
    std::vector<Markup> values;
    for (const Symbol* value : enumeration->values) values.push_back(page.code(value->name));
    rows.push_back({page.code(enumeration->name), page.joined(values), page.text(enumeration->doc)});
  }
  page.table({"Enum", "Values", "Meaning"}, rows);
}

void Describer::data(Page& page, int level) const {
  for (const Table* table : model().tables) {
    page.heading(level, page.code(table->name));
    page.paragraph(page.text("Rows from ") + page.code(shownPath(table->path)) +
                   page.text(fmt::format("{}. {}", table->cyclic ? ", read again from the top when they run out" : "",
                                         table->doc)));
    std::vector<Row> rows;
    for (const Field* field : table->fields)
      rows.push_back({page.code(field->name), field->heading == field->name ? Markup{} : page.code(field->heading),
                      typeOf(page, field->type), page.text(field->doc)});
    page.table({"Column", "Heading in the file", "Type", "Meaning"}, rows);
  }
  for (const Raster* raster : model().rasters) {
    page.heading(level, page.code(raster->name));
    page.paragraph(page.text("A raster from ") + page.code(shownPath(raster->path)) +
                   page.text(fmt::format(". {}", raster->doc)));
  }
}

void Describer::probes(Page& page) const {
  std::vector<Row> rows;
  for (const Kind* kind : kinds_)
    for (const Probe* probe : kind->probes)
      rows.push_back({page.code(probe->name), kind == model().world ? Markup{} : linkTo(page, *kind),
                      valueOf(page, probe->value), valueOf(page, probe->every), page.text(probe->doc)});
  page.table({"Probe", "Of each", "Value", "Recorded every", "Meaning"}, rows);
}

void Describer::declarations(Page& page, std::initializer_list<syntax::NodeKind> wanted) const {
  for (std::uint32_t file = 0; file < project_.sources.size(); ++file) {
    const syntax::Tree& tree = *project_.sources[file];
    for (const syntax::Node* node : tree.root->children()) {
      if (std::find(wanted.begin(), wanted.end(), node->kind) == wanted.end()) continue;
      page.paragraph(page.text(syntax::documentationOf(tree, *node)));
      page.source(sourceAt({FileId{file}, node->begin, node->end}));
    }
  }
}

void Describer::attributes(Page& page, const Kind& kind, bool tags, bool inherited) const {
  std::vector<Row> rows;
  for (const Attribute* attribute : allMembers(&kind, &Kind::attributes)) {
    if (isTag(attribute) != tags || (!inherited && attribute->owner != &kind && !attribute->owner->builtIn)) continue;
    const bool channel = attribute->role == Attribute::Role::Channel;
    const bool optional = attribute->type && attribute->type->kind == TypeKind::Optional;
    const std::string_view unset = channel                ? "0 as each step begins"
                                   : attribute->primitive ? "set in C++"
                                   : optional             ? "none"
                                                          : "must be given";
    const std::string_view remark = channel ? " (channel)" : attribute->key ? " (key)" : "";
    // A tag may have a type that no value has, such as `attribute`, so it is shown as it is declared.
    const std::string_view written = textAt(model(), attribute->range);
    const std::string_view declared = trimmed(written.substr(written.find(':') + 1));
    const bool special = attribute->role == Attribute::Role::AttributeTag || (tags && attribute->owner->builtIn);
    const Markup type = special ? page.code(declared.substr(0, declared.find(' '))) : typeOf(page, attribute->type);
    rows.push_back({page.code(attribute->name) + page.text(remark), type,
                    attribute->initial ? valueOf(page, attribute->initial) : page.text(unset),
                    rangeOf(page, attribute->bounds), valueOf(page, attribute->next),
                    attribute->owner == &kind ? Markup{} : linkTo(page, *attribute->owner), page.text(attribute->doc)});
  }
  page.table(
      {tags ? "Tag" : "Attribute", "Type", tags ? "Default" : "At first", "Range", "Next value", "From", "Meaning"},
      rows);
  if (!tags) return;
  std::vector<Markup> constraints;
  for (const Constraint& constraint : kind.constraints)
    constraints.push_back(page.text("It must hold that ") + valueOf(page, constraint.test) +
                          page.text(constraint.message.empty() ? "." : fmt::format(": {}.", constraint.message)));
  page.list(constraints);
}

void Describer::applications(Page& page, const Kind& kind) const {
  std::vector<Row> rows;
  const auto add = [&](const Application& application, std::string_view when) {
    std::vector<Markup> values;
    for (const NamedValue& given : application.values)
      values.push_back(page.code(fmt::format("{} = {}", given.name, textAt(model(), given.value->range))));
    rows.push_back({linkTo(page, *application.stereotype), page.code(application.name), page.joined(values),
                    page.text(when), page.text(application.doc)});
  };
  for (const Application* application : kind.applications) add(*application, "");
  for (const LateApplication& late : model().lateApplications)
    if (late.carrier == &kind) add(*late.application, "by `apply`");
  page.table({"Stereotype", "Named", "Tagged values", "Given", "Meaning"}, rows);
}

void Describer::behaviour(Page& page, const Kind& kind, int level) const {
  const auto member = [&](const Symbol& symbol, bool drawn) {
    page.heading(level, page.code(semantics::signatureOf(symbol)), fmt::format("do_{}", symbol.name));
    page.paragraph(page.text(symbol.doc));
    if (drawn) diagram(page, symbol.name, &symbol);
    page.source(sourceAt(symbol.range));
  };
  for (const Machine* machine : kind.machines) member(*machine, true);
  for (const Operation* operation : kind.operations)
    if (!operation->primitive) member(*operation, operation->activity);
  for (const auto& [title, blocks] :
       {std::pair{"At creation", &kind.starts}, {"On each turn", &kind.steps}, {"At the end", &kind.stops}}) {
    page.section(level, title);
    for (const Block block : *blocks)
      if (!block.empty())
        page.source(sourceAt({block[0]->range.file, block.front()->range.begin, block.back()->range.end}));
  }
  page.section(level, "Primitives, written in C++");
  primitives(page, kind);
}

void Describer::primitives(Page& page, const Kind& kind) const {
  std::vector<Row> rows;
  const auto add = [&](const Symbol& symbol, const primitives::Member* member) {
    if (!member) return;
    rows.push_back({page.code(semantics::signatureOf(symbol)), page.text(member->doc), page.code(member->owner),
                    page.code(shownPath(member->place.file))});
  };
  for (const Attribute* attribute : kind.attributes) add(*attribute, attribute->primitive);
  for (const Operation* operation : kind.operations) add(*operation, operation->primitive);
  page.table({"Primitive", "Purpose", "Class", "File"}, rows);
}

}  // namespace muster::manual
