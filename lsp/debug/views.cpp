#include "lsp/debug/views.hpp"

#include <fmt/format.h>

#include "lang/base/line_map.hpp"
#include "lsp/debug/breakpoints.hpp"
#include "lsp/server/uri.hpp"

namespace muster::debug {
namespace {

std::string nameOf(simulation::AgentName agent) {
  return agent.id == 0 ? "World" : fmt::format("{} {}", agent.kind->name, agent.id);
}

std::string titleOf(const simulation::CallFrame& frame) {
  const Point& point = *frame.point;
  if (point.form == Point::Form::Phase) return "schedule";
  std::string title = point.frame;
  if (point.form == Point::Form::Change) title = fmt::format("{} has changed", point.symbol->name);
  if (point.form == Point::Form::Node) title += fmt::format(", at {}", point.symbol->name);
  if (point.form == Point::Form::State) title = fmt::format("entering {}", point.symbol->name);
  if (point.form == Point::Form::Transition) title = "changing state";
  return frame.self.id == 0 ? title : fmt::format("{} ({})", title, nameOf(frame.self));
}

/// As a picture gives the places of its parts.
Json partOfDiagram(const SourceFile& file, SourceRange range) {
  const LineMap lines(file.text);
  const LineColumn begin = lines.position(range.begin), end = lines.position(range.end);
  return {file.path, begin.line + 1, begin.column + 1, end.line + 1, end.column + 1};
}

/// The arguments of those names give the first and how many, where 0 is all.
void forEachInPage(const Json& arguments, const char* first, const char* count, std::size_t total,
                   const std::function<void(std::size_t)>& visit) {
  const auto begin = arguments.value(first, std::size_t(0)), most = arguments.value(count, std::size_t(0));
  for (std::size_t place = begin; place < total && (most == 0 || place - begin < most); ++place) visit(place);
}

}  // namespace

std::string pathIn(const std::string& name) { return lsp::pathOfUri(name).value_or(name); }

Json Views::placeOf(SourceRange range) const {
  const SourceFile& file = *debuggee_.model().files[std::size_t(range.file)];
  const LineMap lines(file.text);
  const LineColumn begin = lines.position(range.begin, ColumnUnit::Utf16);
  Json source{{"name", file.path.substr(file.path.rfind('/') + 1)}};
  if (file.path.starts_with('/')) {
    source["path"] = conventions_.uris ? lsp::uriOfPath(file.path) : file.path;
  } else {
    source["sourceReference"] = int(range.file) + 1;
  }
  return {{"source", source},
          {"line", begin.line + conventions_.firstLine},
          {"column", begin.column + conventions_.firstColumn}};
}

std::optional<FileId> Views::fileOf(const Json& source) const {
  const auto reference = source.value("sourceReference", std::size_t(0));
  if (reference == 0) return fileAt(debuggee_.model(), pathIn(source.value("path", "")));
  return reference <= debuggee_.model().files.size() ? std::optional(FileId(reference - 1)) : std::nullopt;
}

Json Views::source(const Json& arguments) const {
  std::optional<FileId> file = fileOf(arguments.value("source", arguments));
  if (!file) file = fileOf(arguments);
  if (!file) throw std::runtime_error("the model has no such source");
  return {{"content", debuggee_.model().files[std::size_t(*file)]->text}};
}

Json Views::stackTrace(const Json& arguments, const simulation::RunError* failure) const {
  const auto stack = debuggee_.stack();
  const bool placed = failure && !failure->stack.empty();
  const std::size_t total = std::max<std::size_t>(stack.size(), placed);
  Json frames = Json::array();
  forEachInPage(arguments, "startFrame", "levels", total, [&](std::size_t level) {
    const simulation::CallFrame* call = stack.empty() ? nullptr : &stack[total - 1 - level];
    Json& frame = frames.emplace_back(placeOf(placed && level == 0 ? failure->stack[0].range : call->point->range));
    frame.update({{"id", total - level}, {"name", call ? titleOf(*call) : failure->stack[0].name}});
    using enum Point::Form;
    if (call && (call->point->form == Node || call->point->form == State || call->point->form == Transition))
      frame["musterPart"] =
          partOfDiagram(*debuggee_.model().files[std::size_t(call->point->range.file)], call->point->range);
  });
  return {{"stackFrames", frames}, {"totalFrames", total}};
}

int Views::referenceTo(Holder holder) {
  holders_.push_back(std::move(holder));
  return int(holders_.size());
}

const Views::Holder& Views::holderIn(const Json& arguments) const {
  const auto place = arguments.at("variablesReference").get<std::size_t>() - 1;
  if (place >= holders_.size()) throw std::runtime_error("the run has moved on since those variables were listed");
  return holders_[place];
}

/// With no frame, the world.
Views::Holder Views::scopeOf(const Json& arguments) const {
  const auto stack = debuggee_.stack();
  const auto frame = arguments.value("frameId", std::size_t(0)) - 1;
  // An error outside any call has one frame, which is the world's.
  if (frame + 1 > std::max<std::size_t>(stack.size(), 1)) throw std::runtime_error("the stack has no such frame now");
  if (frame >= stack.size()) return {std::nullopt, std::string(debuggee_.model().world->name)};
  return {frame, std::string(stack[frame].self.kind->name), stack[frame].self.id};
}

Json Views::scopes(const Json& arguments) {
  const Holder scope = scopeOf(arguments);
  Json scopes = Json::array();
  const auto add = [&](const std::string& name, Holder holder) {
    scopes.push_back({{"name", name}, {"variablesReference", referenceTo(std::move(holder))}, {"expensive", false}});
  };
  if (scope.frame && !valuesOf(scope).empty()) {
    add("Locals", scope);
    scopes.back()["presentationHint"] = "locals";
  }
  if (scope.id != 0) add(fmt::format("{} {}", scope.kind, scope.id), {std::nullopt, scope.kind, scope.id});
  add("World", scopeOf(Json::object()));
  return {{"scopes", scopes}};
}

std::vector<simulation::NamedText> Views::valuesOf(const Holder& holder) {
  return holder.frame ? debuggee_.stack().at(*holder.frame).locals : debuggee_.inspect(holder.kind, holder.id);
}

Json Views::variable(const simulation::NamedText& value) {
  const int members =
      value.agent ? referenceTo({std::nullopt, std::string(value.agent->kind->name), value.agent->id}) : 0;
  return {{"name", value.name}, {"value", value.text}, {"variablesReference", members}};
}

Json Views::variables(const Json& arguments) {
  const std::vector<simulation::NamedText> values = valuesOf(holderIn(arguments));
  Json list = Json::array();
  if (arguments.value("filter", "") != "indexed")
    forEachInPage(arguments, "start", "count", values.size(),
                  [&](std::size_t place) { list.push_back(variable(values[place])); });
  return {{"variables", list}};
}

std::size_t Views::watchIn(const Holder& holder, const std::string& text, bool assigns) {
  semantics::WatchRequest request{text, std::nullopt, holder.id == 0 ? "" : holder.kind, assigns};
  if (holder.frame) {
    const Point& point = *debuggee_.stack().at(*holder.frame).point;
    if (point.form != Point::Form::Phase && point.form != Point::Form::Change)
      request = {text, point.range, "", assigns};
  }
  const std::size_t watch = debuggee_.watch(request);
  if (debuggee_.isOutdated()) throw NeedsReplay();
  return watch;
}

Json Views::evaluate(const Json& arguments) {
  const Holder scope = scopeOf(arguments);
  const auto text = arguments.at("expression").get<std::string>();
  // A plain name, which is what hovering asks for, needs no replay.
  for (const Holder& holder : {scope, Holder{std::nullopt, scope.kind, scope.id}})
    for (const simulation::NamedText& value : valuesOf(holder))
      if (value.name == text)
        return {{"result", value.text}, {"variablesReference", variable(value)["variablesReference"]}};
  const std::size_t watch = watchIn(scope, text, false);
  return {{"result", debuggee_.evaluate(watch, scope.frame.value_or(0), scope.kind, scope.id)},
          {"variablesReference", 0}};
}

Json Views::setVariable(const Json& arguments) {
  const Holder holder = holderIn(arguments);
  const auto name = arguments.at("name").get<std::string>();
  const std::size_t watch = watchIn(holder, name + " = " + arguments.at("value").get<std::string>(), true);
  debuggee_.assign(watch, holder.frame.value_or(0), holder.kind, holder.id);
  for (const simulation::NamedText& value : valuesOf(holder))
    if (value.name == name) return variable(value);
  return {{"value", arguments["value"]}};
}

Json Views::dataBreakpointInfo(const Json& arguments) {
  const auto shown = arguments.at("name").get<std::string>();
  const std::string name = shown.substr(shown.rfind('.') + 1);
  const auto isAttribute = [&](const model::Kind* kind) {
    return std::ranges::any_of(kind->attributes,
                               [&](const model::Attribute* each) { return each->name == name && !each->primitive; });
  };
  // With no container, the name is looked up as the frame's code would.
  const Holder scope = scopeOf(arguments);
  for (const Holder& holder : arguments.contains("variablesReference")
                                  ? std::vector{holderIn(arguments)}
                                  : std::vector{scope, {std::nullopt, scope.kind, scope.id}, scopeOf(Json::object())}) {
    if (!std::ranges::contains(valuesOf(holder), shown, &simulation::NamedText::name)) continue;
    if (holder.frame || std::ranges::none_of(debuggee_.model().kinds, isAttribute)) break;
    return {{"dataId", Json{holder.kind, holder.id, name}.dump()},
            {"description", holder.id == 0 ? name : fmt::format("{} of {} {}", name, holder.kind, holder.id)},
            {"accessTypes", {"write"}}};
  }
  return {{"dataId", nullptr}, {"description", "Only an attribute of an agent or of the world can be watched."}};
}

}  // namespace muster::debug
