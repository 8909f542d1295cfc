#include "lang/diagrams/diagrams.hpp"

#include <fmt/core.h>

#include <mutex>

#include "lang/base/installation.hpp"
#include "lang/base/text.hpp"
#include "lang/diagrams/canvas.hpp"
#include "lang/diagrams/graphviz/layout.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::diagrams {
namespace {

using model::Kind;

Diagram diagramOf(const model::Symbol& symbol, const Kind& owner) {
  return {symbol.symbolKind == model::SymbolKind::Machine ? Diagram::Kind::Machine : Diagram::Kind::Activity,
          diagramName(owner, symbol.name), &symbol};
}

template <class Visit>
void forEachBehaviour(const model::Model& model, const Visit& visit) {
  for (const Kind* kind : model.kinds) {
    for (const model::Operation* operation : kind->operations)
      if (operation->activity) visit(*operation, *kind);
    for (const model::Machine* machine : kind->machines) visit(*machine, *kind);
  }
}

std::vector<Diagram> diagramsNamed(const model::Model& model, std::string_view name) {
  std::vector<Diagram> found;
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) {
    forEachBehaviour(model, [&](const model::Symbol& symbol, const Kind& owner) {
      if (symbol.name == name) found.push_back(diagramOf(symbol, owner));
    });
    return found;
  }
  for (const Kind* kind : model.kinds) {
    if (kind->name != name.substr(0, dot)) continue;
    const model::Operation* operation = findMember(kind, &Kind::operations, name.substr(dot + 1));
    if (operation && operation->activity) found.push_back(diagramOf(*operation, *kind));
    if (const model::Machine* machine = findMember(kind, &Kind::machines, name.substr(dot + 1)))
      found.push_back(diagramOf(*machine, *kind));
  }
  return found;
}

std::string titleOf(const model::Model& model, const Diagram& diagram) {
  switch (diagram.kind) {
    case Diagram::Kind::Activity: return "activity " + diagram.name;
    case Diagram::Kind::Machine: {
      const bool atRandom = static_cast<const model::Machine*>(diagram.symbol)->atRandom;
      return fmt::format("state machine {}{}", diagram.name, atRandom ? " (at random)" : "");
    }
    default: {
      const std::string_view what = diagram.kind == Diagram::Kind::Classes ? "class diagram" : "schedule";
      return model.name.empty() ? std::string(what) : fmt::format("{} of {}", what, model.name);
    }
  }
}

}  // namespace

std::vector<Diagram> listDiagrams(const model::Model& model) {
  std::vector<Diagram> diagrams{{Diagram::Kind::Classes, "classes"}, {Diagram::Kind::Schedule, "schedule"}};
  forEachBehaviour(
      model, [&](const model::Symbol& symbol, const Kind& owner) { diagrams.push_back(diagramOf(symbol, owner)); });
  return diagrams;
}

Diagram findDiagram(const model::Model& model, std::string_view name) {
  std::vector<Diagram> diagrams = listDiagrams(model);
  for (const Diagram& diagram : diagrams)
    if (diagram.name == name) return diagram;
  std::vector<Diagram> named = diagramsNamed(model, name);
  if (named.size() == 1) return named.front();

  std::vector<std::string_view> names;
  for (const Diagram& diagram : named.empty() ? diagrams : named) names.push_back(diagram.name);
  if (!named.empty()) throw DiagramError(fmt::format("`{}` could be {}", name, listOfNames(names, "or")));
  const std::string_view nearest = nearestName(name, names);
  throw DiagramError(
      fmt::format("there is no diagram `{}`{}", name, didYouMean(nearest, "the model has " + listOfNames(names))));
}

Diagram diagramAt(const model::Model& model, FileId file, std::uint32_t offset) {
  const SourceRange place{file, offset, offset};
  Diagram found{Diagram::Kind::Classes, "classes"};
  for (const model::Schedule* schedule : model.schedules)
    if (holds(schedule->range, place)) found = {Diagram::Kind::Schedule, "schedule"};
  forEachBehaviour(model, [&](const model::Symbol& symbol, const Kind& owner) {
    if (holds(symbol.range, place)) found = diagramOf(symbol, owner);
  });
  return found;
}

Drawing draw(const model::Model& model, const Diagram& diagram, std::span<const Diagnostic> diagnostics, bool captions,
             const LinkOf& linkOf) {
  Canvas canvas(titleOf(model, diagram), diagram.symbol ? diagram.symbol->range : SourceRange{}, diagnostics, captions);
  switch (diagram.kind) {
    case Diagram::Kind::Classes: drawClasses(canvas, model); break;
    case Diagram::Kind::Schedule: drawSchedule(canvas, model); break;
    case Diagram::Kind::Activity:
      drawActivity(canvas, model, *static_cast<const model::Operation*>(diagram.symbol));
      break;
    case Diagram::Kind::Machine: drawMachine(canvas, *static_cast<const model::Machine*>(diagram.symbol)); break;
  }
  return canvas.finish(linkOf);
}

std::string render(const std::string& dot, std::string_view format) {
  if (format == "dot") return dot;
  if (format != "svg" && format != "png" && format != "pdf")
    throw DiagramError(
        fmt::format("a diagram cannot be written as `{}`; the formats are svg, png, pdf and dot", format));
  static const auto layOut = reinterpret_cast<decltype(&musterLayOut)>(loadModule("graphviz", "musterLayOut"));
  static std::mutex turn;
  const std::lock_guard lock(turn);
  std::string result;
  if (!layOut(dot, std::string(format).c_str(), result))
    throw DiagramError(fmt::format("GraphViz could not lay the diagram out: {}", trimmed(result)));
  return result;
}

}  // namespace muster::diagrams
