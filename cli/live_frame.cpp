#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/live.hpp"
#include "interp/run/picture.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::cli {
namespace {

using run::PictureLayer;
using Role = model::Kind::Role;

/// A tenth of a pixel is fine enough.
Json pixels(double value) { return Json::verbatim(fmt::format("{:.1f}", std::clamp(value, -1e9, 1e9))); }

Json boxOf(const data::Box& box) { return Json::array({box.west, box.south, box.east, box.north}); }

template <class Range, class Convert>
Json arrayOf(const Range& range, const Convert& convert) {
  std::vector<Json> elements;
  for (const auto& element : range) elements.emplace_back(std::invoke(convert, element));
  return Json::array(elements);
}

Json legendOf(const run::Legend& legend) {
  const auto entry = [](const auto& each) { return Json::object({{"label", each.first}, {"colour", each.second}}); };
  Json::Members members{{"title", legend.title}, {"entries", arrayOf(legend.entries, entry)}};
  if (const auto& ramp = legend.ramp)
    members.emplace_back("ramp", Json::object({{"low", ramp->low},
                                               {"high", ramp->high},
                                               {"low_colour", ramp->lowColour},
                                               {"high_colour", ramp->highColour}}));
  return Json::object(members);
}

/// A frame is mostly its marks. A radius or symbol that they all share is given once.
Json marksOf(const std::vector<PictureLayer::Mark>& marks) {
  using Mark = PictureLayer::Mark;
  const auto unlessAlike = [&](auto member) {
    const bool alike = std::ranges::adjacent_find(marks, std::not_equal_to{}, member) == marks.end();
    return std::span(marks).first(alike && !marks.empty() ? 1 : marks.size());
  };
  return Json::object(
      {{"id", arrayOf(marks, &Mark::id)},
       {"x", arrayOf(marks, [](const Mark& mark) { return pixels(mark.at.x); })},
       {"y", arrayOf(marks, [](const Mark& mark) { return pixels(mark.at.y); })},
       {"colour", arrayOf(marks, &Mark::colour)},
       {"radius", arrayOf(unlessAlike(&Mark::radius), [](const Mark& mark) { return pixels(mark.radius); })},
       {"symbol", arrayOf(unlessAlike(&Mark::symbol), &Mark::symbol)}});
}

Json shapeOf(const PictureLayer::Outline& outline) {
  const auto part = [](const std::vector<data::Point>& points) {
    std::vector<Json> numbers;
    for (const data::Point point : points) numbers.insert(numbers.end(), {pixels(point.x), pixels(point.y)});
    return Json::array(numbers);
  };
  return Json::object({{"id", outline.id},
                       {"area", Json::boolean(outline.area)},
                       {"colour", outline.colour},
                       {"parts", arrayOf(outline.parts, part)}});
}

Json layerOf(const PictureLayer& layer) {
  const auto label = [](const PictureLayer::Label& each) {
    return Json::object({{"x", pixels(each.at.x)}, {"y", pixels(each.at.y)}, {"text", each.text}});
  };
  const Role role = layer.kind->role;
  Json::Members members{{"kind", layer.kind->name},
                        {"role", role == Role::Cell   ? "cell"
                                 : role == Role::Link ? "link"
                                                      : "agent"},
                        {"count", layer.count},
                        {"stride", layer.stride},
                        {"palette", arrayOf(layer.palette, std::identity{})},
                        {"legend", legendOf(layer.legend)},
                        {"marks", marksOf(layer.marks)},
                        {"shapes", arrayOf(layer.outlines, shapeOf)},
                        {"labels", arrayOf(layer.labels, label)}};
  if (const auto& cells = layer.cells; cells && !cells->colours.empty())
    members.emplace_back(
        "cells", Json::object({{"x", cells->corner.x},
                               {"y", cells->corner.y},
                               {"width", cells->size.x},
                               {"height", cells->size.y},
                               {"columns", cells->columns},
                               {"rows", cells->rows},
                               {"stagger", cells->stagger},
                               {"ids", Json::array({cells->firstId, cells->across, cells->down, cells->idsInRow})},
                               {"colours", Json::verbatim(fmt::format("[{}]", fmt::join(cells->colours, ",")))}}));
  return Json::object(members);
}

/// Each agent counts in its innermost state.
Json statesOf(const std::vector<simulation::Layer>& layers) {
  std::vector<Json> states;
  for (const simulation::Layer& layer : layers) {
    for (const model::Machine* machine : model::allMembers(layer.kind, &model::Kind::machines)) {
      const data::Column* column = run::findColumn(layer.state, machine->name);
      if (!column) continue;
      std::vector<std::int64_t> agents(column->texts.size());
      for (std::size_t row = 0; row < layer.state.rows; ++row) agents[column->integers[row]] += !column->missing[row];
      for (std::size_t state = 0; state < agents.size(); ++state)
        if (agents[state] > 0)
          states.push_back(Json::object({{"kind", layer.kind->name},
                                         {"machine", machine->name},
                                         {"state", column->texts[state]},
                                         {"agents", agents[state]}}));
    }
  }
  return Json::array(states);
}

/// Code that several kinds share has a point for each, and these are added up.
Json countsOf(const model::Model& model, const std::vector<simulation::Count>& counts) {
  using Form = simulation::Point::Form;
  std::map<std::tuple<FileId, std::uint32_t, std::uint32_t, Form>, simulation::Count> sums;
  for (const simulation::Count& count : counts) {
    const simulation::Point& point = *count.point;
    if (point.form != Form::Node && point.form != Form::Edge && point.form != Form::Transition) continue;
    simulation::Count& sum = sums[{point.range.file, point.range.begin, point.range.end, point.form}];
    sum = {&point, sum.all + count.all, sum.followed + count.followed};
  }
  const std::vector<const SourceFile*>& files = model.files;
  TerminalRenderer renderer(files);
  return arrayOf(sums, [&](const auto& entry) {
    const simulation::Point& point = *entry.second.point;
    Json::Members members = Place(renderer, *files[std::size_t(point.range.file)], point.range).members();
    members.insert(members.end(), {{"form", point.form == Form::Node   ? "node"
                                            : point.form == Form::Edge ? "edge"
                                                                       : "transition"},
                                   {"name", point.symbol ? point.symbol->name : ""},
                                   {"all", entry.second.all},
                                   {"followed", entry.second.followed}});
    return Json::object(members);
  });
}

data::Point centreOf(const data::Lattice& lattice, std::int64_t cell) {
  const std::int64_t column = cell % lattice.columns, row = cell / lattice.columns;
  return {std::lerp(lattice.box.west, lattice.box.east, (double(column) + 0.5) / double(lattice.columns)),
          std::lerp(lattice.box.south, lattice.box.north, (double(row) + 0.5) / double(lattice.rows))};
}

Json followedOf(run::Session& session, const NamedAgent& agent, const std::vector<simulation::Layer>& layers,
                const std::optional<data::Lattice>& lattice, const std::optional<run::View>& view) {
  Json::Members members{{"kind", agent.kind}, {"agent", agent.id}, {"values", valuesOf(session, agent)}};
  for (const simulation::Layer& layer : layers) {
    const data::Column *ids = run::findColumn(layer.state, "id"), *positions = run::findColumn(layer.state, "position");
    if (layer.kind->name != agent.kind || !view) continue;
    const std::size_t row = ids ? std::ranges::find(ids->integers, agent.id) - ids->integers.begin() : agent.id - 1;
    if (row >= layer.state.rows || (!positions && layer.kind->role != Role::Cell)) continue;
    const data::Point at =
        view->pixelOfPosition(positions ? data::Point{positions->reals[2 * row], positions->reals[2 * row + 1]}
                                        : centreOf(*lattice, std::int64_t(row)));
    members.insert(members.end(), {{"x", pixels(at.x)}, {"y", pixels(at.y)}});
  }
  return Json::object(members);
}

run::View viewOf(const model::Model& model, const JsonFields& request, data::Box box) {
  if (const std::vector<double> sides = request.numbers("box"); sides.size() == 4)
    box = {sides[0], sides[1], sides[2], sides[3]};
  run::View view(model, box, request.number("width", 800), request.number("height", 800));
  if (!(box.east > box.west && box.north > box.south && view.scale > 0 && std::isfinite(view.scale)))
    throw std::invalid_argument("a frame needs a box and a size that are not empty");
  view.hidden = request.texts("hidden");
  return view;
}

}  // namespace

simulation::AgentName NamedAgent::in(const model::Model& model) const {
  if (kind.empty()) return {model.world, 0};
  const model::Kind* found = findKind(model, kind);
  if (!found) throw std::invalid_argument(fmt::format("the model has no kind `{}`", kind));
  return {found, id};
}

Json valuesOf(run::Session& session, const NamedAgent& agent) {
  const auto values = session.simulation().inspect(session.engine(), agent.in(*session.prepared()->model));
  if (!values) return {};
  return arrayOf(*values, [](const simulation::NamedText& value) {
    Json::Members members{{"name", value.name}, {"text", value.text}};
    if (value.agent) members.insert(members.end(), {{"kind", value.agent->kind->name}, {"agent", value.agent->id}});
    return Json::object(members);
  });
}

Json::Members frameOf(run::Session& session, const run::SampledCounts& counts, const JsonFields& request,
                      const std::optional<NamedAgent>& followed) {
  const run::PreparedModel& prepared = *session.prepared();
  const std::vector<simulation::Layer> layers =
      session.simulation().layers(session.engine(), run::columnsToDraw(*prepared.model));
  const std::optional<data::Lattice> lattice = session.simulation().lattice();
  std::optional<run::View> view;
  std::vector<PictureLayer> picture;
  if (lattice)
    picture =
        run::pictureOf(*prepared.model, layers, *lattice, view.emplace(viewOf(*prepared.model, request, lattice->box)));
  return {{"step", session.step()},
          {"space", lattice ? boxOf(view->around(lattice->box)) : Json()},
          {"box", view ? boxOf(view->box) : Json()},
          {"metres", Json::boolean(!prepared.inputs.crs.empty())},
          {"layers", arrayOf(picture, layerOf)},
          {"followed", followed ? followedOf(session, *followed, layers, lattice, view) : Json()},
          {"states", statesOf(layers)},
          {"counts", countsOf(*prepared.model, counts.counts(session))},
          {"estimated", Json::boolean(!counts.areExact())}};
}

}  // namespace muster::cli
