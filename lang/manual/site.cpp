// The HTML pages: an overview, the modules, the primitives, and one page for each kind and stereotype.
#include <fmt/core.h>

#include "lang/base/text.hpp"
#include "lang/manual/describer.hpp"
#include "lang/project/modules.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::manual {
namespace {

using model::Kind;
using syntax::NodeKind;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; margin: 0; display: flex; flex-wrap: wrap }
nav { flex: 1 1 12em; padding: 1.5em; background: #f5f7fa; overflow-wrap: anywhere }
nav a { display: block; padding: .1em 0 }
nav b { display: block; margin-top: 1em; color: #52606d }
main { flex: 99 1 30em; min-width: 0; padding: 1em 2em 3em }
main > * { max-width: 70em }
h2 { margin-top: 1.6em; border-bottom: 1px solid #d9dee4 }
h3 { margin-bottom: .3em; font-size: 1em }
a { color: #1459b0; text-decoration: none }
a:hover { text-decoration: underline }
code, pre { font: .92em/1.45 ui-monospace, monospace }
pre { background: #f5f7fa; padding: .7em 1em; overflow-x: auto }
table { border-collapse: collapse; margin: .8em 0 }
th, td { text-align: left; vertical-align: top; padding: .3em 1.4em .3em 0; border-bottom: 1px solid #eceff3 }
figure { margin: 1em 0 }
figure svg { max-width: 100%; height: auto }
:target { background: #fff4d1 }
@media print { nav { display: none } }
</style>
)";

class Site {
 public:
  explicit Site(const Describer& describer) : describer_(describer), model_(describer.model()) {}

  std::vector<File> run() {
    add("index.html", describer_.title(), [&](Page& page) { overview(page); });
    add("modules.html", "Modules", [&](Page& page) { modules(page); });
    if (!model_.cppFiles.empty()) add("primitives.html", "Primitives", [&](Page& page) { primitives(page); });
    for (const Kind* kind : describer_.kinds())
      add(describer_.addressOf(kind), kind->name, [&](Page& page) { describe(page, *kind); });
    return std::move(files_);
  }

 private:
  template <class Fill>
  void add(std::string file, std::string_view title, const Fill& fill) {
    Page page(Page::Format::Html);
    page.heading(1, page.text(title));
    fill(page);
    files_.push_back({std::move(file),
                      fmt::format("{}<title>{}</title></head><body>\n<nav>{}</nav>\n<main>\n{}</main></body></html>\n",
                                  kHead, escapeMarkup(title), navigation_, page.content())});
  }

  /// A long list of kinds is left to the overview, or the site would grow with the square of their number.
  std::string navigation() const {
    constexpr std::size_t kMostKinds = 100;
    const Page page(Page::Format::Html);
    Markup links =
        page.link(page.text(describer_.title()), "index.html") + page.link(page.text("Modules"), "modules.html");
    if (!model_.cppFiles.empty()) links = links + page.link(page.text("Primitives"), "primitives.html");
    if (describer_.kinds().size() > kMostKinds) return links.text;
    for (const bool stereotypes : {false, true}) {
      Markup group;
      for (const Kind* kind : describer_.kinds())
        if (isStereotype(kind) == stereotypes)
          group = group + page.link(page.text(kind->name), describer_.addressOf(kind));
      if (!group.text.empty()) links = links + page.bold(page.text(stereotypes ? "Stereotypes" : "Kinds")) + group;
    }
    return links.text;
  }

  void overview(Page& page) const {
    page.paragraph(page.text(project::purposeOf(*describer_.project().sources.back())));
    describer_.diagram(page, "classes");
    for (const bool stereotypes : {false, true}) {
      page.section(2, stereotypes ? "Stereotypes" : "Kinds");
      std::vector<Row> rows;
      for (const Kind* kind : describer_.kinds())
        if (isStereotype(kind) == stereotypes && kind != model_.world)
          rows.push_back({describer_.linkTo(page, *kind), page.text(kind->doc)});
      page.table({"Name", "Purpose"}, rows);
    }
    page.section(2, "Parameters");
    describer_.constants(page, true);
    page.section(2, "Constants and enums");
    describer_.constants(page, false);
    describer_.enums(page);
    page.section(2, "Data needed");
    describer_.data(page, 3);
    page.section(2, "Space and time");
    describer_.declarations(page, {NodeKind::Grid, NodeKind::Plane, NodeKind::Clock});
    page.section(2, "Order of a run");
    describer_.diagram(page, "schedule");
    describer_.declarations(page, {NodeKind::Start, NodeKind::Schedule});
    page.section(2, "Results");
    describer_.probes(page);
    page.section(2, "Scenarios and experiments");
    describer_.declarations(page, {NodeKind::Scenario, NodeKind::Experiment});
    page.section(2, "Tests");
    describer_.declarations(page, {NodeKind::Verify});
  }

  void modules(Page& page) const {
    const auto& sources = describer_.project().sources;
    std::map<FileId, Row> parts;  // Kinds, parameters and data.
    const auto note = [&](const model::Symbol& symbol, std::size_t column, const Markup& name) {
      Row& row = parts.try_emplace(symbol.range.file, 3).first->second;
      row[column].text += (row[column].text.empty() ? "" : ", ") + name.text;
    };
    for (const Kind* kind : describer_.kinds())
      if (!kind->builtIn) note(*kind, 0, describer_.linkTo(page, *kind));
    for (const model::Constant* constant : model_.constants)
      if (constant->parameter) note(*constant, 1, page.code(constant->name));
    for (const model::Table* table : model_.tables) note(*table, 2, page.code(table->name));
    for (const model::Raster* raster : model_.rasters) note(*raster, 2, page.code(raster->name));

    for (auto file = std::uint32_t(sources.size()); file-- > 0;) {
      const syntax::Tree& tree = *sources[file];
      page.heading(2, page.code(describer_.shownPath(tree.source.path)));
      page.paragraph(page.text(project::purposeOf(tree)));
      std::vector<Markup> used, lines;
      for (const syntax::Use& use : syntax::usesOf(tree)) used.push_back(page.code(use.path));
      Row row = parts.try_emplace(FileId{file}, 3).first->second;
      row.push_back(page.joined(used));
      for (std::size_t column = 0; const char* label : {"Declares: ", "Parameters: ", "Data: ", "Uses: "})
        if (const Markup& names = row[column++]; !names.text.empty()) lines.push_back(page.text(label) + names);
      page.list(lines);
    }
  }

  void primitives(Page& page) const {
    for (const Kind* kind : describer_.kinds()) {
      page.section(2,
                   kind->binds ? fmt::format("`{}`, which binds `{}`", kind->name, kind->binds->name) : "Of the world");
      if (kind->binds && (!kind->parent || kind->parent->binds != kind->binds))
        page.paragraph(page.text(kind->binds->doc));
      describer_.primitives(page, *kind);
    }
  }

  void relatives(Page& page, const Kind& kind) const {
    std::vector<Markup> lines, children, carriers, inherited;
    if (kind.parent && kind.parent != model_.agent)
      lines.push_back(page.text("Extends ") + describer_.linkTo(page, *kind.parent));
    for (const Kind* child : kind.children) children.push_back(describer_.linkTo(page, *child));
    if (!children.empty()) lines.push_back(page.text("Extended by ") + page.joined(children));
    if (kind.carrier)
      lines.push_back(page.text("Fits ") +
                      (kind.carrier == model_.agent ? page.text("any agent") : describer_.linkTo(page, *kind.carrier)));
    if (const auto found = carriers_.find(&kind); found != carriers_.end())
      for (const Kind* carrier : found->second) carriers.push_back(describer_.linkTo(page, *carrier));
    if (!carriers.empty()) lines.push_back(page.text("Carried by ") + page.joined(carriers));
    const auto inherit = [&](const auto& members) {
      for (const auto* member : members)
        if (member->owner != &kind)
          inherited.push_back(page.link(page.code(member->name), describer_.addressOf(member)));
    };
    if (kind.parent && kind.parent != model_.agent) {
      inherit(allMembers(&kind, &Kind::machines));
      inherit(allMembers(&kind, &Kind::operations));
    }
    if (!inherited.empty()) lines.push_back(page.text("Inherits ") + page.joined(inherited));
    page.list(lines);
  }

  void describe(Page& page, const Kind& kind) const {
    if (&kind != model_.world) page.paragraph(page.code(semantics::signatureOf(kind)));
    if (&kind != model_.world) page.paragraph(page.text(kind.doc));
    relatives(page, kind);
    page.section(2, "Tags");
    describer_.attributes(page, kind, true);
    page.section(2, "Attributes");
    describer_.attributes(page, kind, false);
    page.section(2, "Stereotypes");
    describer_.applications(page, kind);
    page.section(2, "Behaviour");
    describer_.behaviour(page, kind, 3);
  }

  /// For each stereotype, in the order of declaration.
  std::map<const Kind*, std::vector<const Kind*>> findCarriers() const {
    std::map<const Kind*, std::vector<const Kind*>> carriers;
    std::set<std::pair<const Kind*, const Kind*>> seen;
    const auto note = [&](const Kind* stereotype, const Kind* carrier) {
      if (seen.emplace(stereotype, carrier).second) carriers[stereotype].push_back(carrier);
    };
    for (const Kind* kind : model_.kinds)
      for (const model::Application* application : kind->applications) note(application->stereotype, kind);
    for (const model::LateApplication& late : model_.lateApplications) note(late.application->stereotype, late.carrier);
    return carriers;
  }

  const Describer& describer_;
  const model::Model& model_;
  std::string navigation_ = navigation();
  std::map<const Kind*, std::vector<const Kind*>> carriers_ = findCarriers();
  std::vector<File> files_;
};

}  // namespace

std::vector<File> sitePages(const Describer& describer) { return Site(describer).run(); }

}  // namespace muster::manual
