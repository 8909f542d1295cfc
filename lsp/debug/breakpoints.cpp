#include "lsp/debug/breakpoints.hpp"

#include <algorithm>

#include "lang/base/line_map.hpp"

namespace muster::debug {
namespace {

/// The text of a logpoint as a Muster text, in which braces interpolate too.
std::string asTextLiteral(std::string_view message) {
  std::string text = "\"";
  int braces = 0;
  for (const char letter : message) {
    braces += letter == '{' ? 1 : letter == '}' ? -1 : 0;
    if (braces == 0 && (letter == '"' || letter == '\\')) text += '\\';
    text += letter;
  }
  return text + "\"";
}

/// A text's value comes back as a model would write it.
std::string unquoted(std::string_view written) {
  std::string text;
  for (std::size_t place = 1; place + 1 < written.size(); ++place) {
    const bool escaped = written[place] == '\\';
    place += escaped ? 1 : 0;
    text += escaped && written[place] == 'n' ? '\n' : written[place];
  }
  return text;
}

/// An activity's line that declares no node stands for the node that its first arrow leaves, or else enters.
void offerEdges(const model::Model& model, const std::function<void(SourceRange written, SourceRange point)>& offer) {
  for (const model::Kind* kind : model.kinds) {
    for (const model::Operation* operation : kind->operations) {
      if (!operation->activity) continue;
      for (const model::Edge& edge : operation->activity->edges) {
        const model::Node* node = edge.from->role == model::Node::Role::Start ? edge.to : edge.from;
        if (node->role != model::Node::Role::End) offer(edge.range, node->range);
      }
    }
  }
}

}  // namespace

std::optional<FileId> fileAt(const model::Model& model, const std::string& path) {
  const auto file = std::ranges::find(model.files, project::identityOf(path),
                                      [](const SourceFile* each) { return project::identityOf(each->path); });
  return file == model.files.end() ? std::nullopt : std::optional(FileId(file - model.files.begin()));
}

std::optional<SourceRange> placeOnLine(const Debuggee& debuggee, FileId file, std::uint32_t line,
                                       std::uint32_t column) {
  const LineMap lines(debuggee.model().files.at(std::size_t(file))->text);
  if (line >= lines.lineCount()) return std::nullopt;
  const std::uint32_t first = lines.offset({line, column}, ColumnUnit::Utf16);
  std::optional<SourceRange> best;
  std::uint32_t nearest = UINT32_MAX;
  const auto offer = [&](SourceRange written, SourceRange point) {
    if (written.file != file || written.begin < first || written.begin >= nearest) return;
    if (lines.lineOf(written.begin) > line + 1) return;
    nearest = written.begin;
    best = point;
  };
  for (const Point* point : debuggee.points())
    if (point->form != Point::Form::Change) offer(point->range, point->range);
  if (!best || lines.lineOf(nearest) != line) offerEdges(debuggee.model(), offer);
  return best;
}

std::vector<SourceRange> placesNamed(const Debuggee& debuggee, std::string_view name) {
  std::vector<SourceRange> places;
  for (const Point* point : debuggee.points())
    if (point->form != Point::Form::Change && point->symbol && point->symbol->name == name &&
        !std::ranges::contains(places, point->range))
      places.push_back(point->range);
  return places;
}

void Breakpoints::set(Debuggee& debuggee, const std::string& group, const std::vector<Breakpoint>& breakpoints) {
  std::vector<Armed>& armed = groups_[group] = {};
  for (const Breakpoint& breakpoint : breakpoints) {
    const bool changes = !breakpoint.attribute.empty();
    for (const SourceRange place : changes ? std::vector<SourceRange>(1) : breakpoint.places) {
      const auto watch = [&](const std::string& text) {
        return debuggee.watch(changes ? semantics::WatchRequest{text, {}, breakpoint.agent == 0 ? "" : breakpoint.kind}
                                      : semantics::WatchRequest{text, place});
      };
      Armed& added = armed.emplace_back(Armed{breakpoint, place});
      if (!breakpoint.condition.empty()) added.condition = watch(breakpoint.condition);
      if (!breakpoint.message.empty()) added.message = watch(asTextLiteral(breakpoint.message));
    }
  }
  std::vector<simulation::Trap> traps;
  for (const auto& [name, all] : groups_)
    for (const Armed& each : all)
      traps.push_back({each.place, each.condition, each.breakpoint.attribute, each.breakpoint.agent});
  debuggee.setTraps(std::move(traps));
}

std::optional<std::string> Breakpoints::hit(Debuggee& debuggee, const Point& point, int depth,
                                            const std::function<void(const std::string&)>& log) const {
  std::optional<std::string> stops;
  for (const auto& [group, all] : groups_) {
    for (const Armed& armed : all) {
      const Breakpoint& breakpoint = armed.breakpoint;
      if (point.form == Point::Form::Change ? point.symbol->name != breakpoint.attribute
                                            : point.range != armed.place || point.range.end == 0)
        continue;
      if (point.form == Point::Form::Change) {
        const simulation::AgentName self = debuggee.stack().back().self;
        if (self.id != breakpoint.agent || self.kind->name != breakpoint.kind) continue;
      }
      const char* reason = point.form == Point::Form::Change ? "data breakpoint"
                           : breakpoint.named                ? "function breakpoint"
                                                             : "breakpoint";
      const auto valueOf = [&](std::size_t watch) {
        return debuggee.evaluate(watch, depth, breakpoint.kind, breakpoint.agent);
      };
      try {
        const std::string holds = armed.condition ? valueOf(*armed.condition) : "true";
        if (holds == "false") continue;
        if (holds != "true") throw simulation::RunError("a condition must be true or false, but this is " + holds);
        if (!armed.message) {
          stops = reason;
          continue;
        }
        log(unquoted(valueOf(*armed.message)));
      } catch (const simulation::RunError& error) {
        log(std::string("The breakpoint has no value here: ") + error.what());
        if (!armed.message) stops = reason;
      }
    }
  }
  return stops;
}

}  // namespace muster::debug
