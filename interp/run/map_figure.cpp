#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <unordered_map>

#include "interp/run/figures.hpp"
#include "lang/base/text.hpp"

namespace muster::run {
namespace {

using data::Column;
using data::Point;
using simulation::Layer;

// These bound the size of the page, whatever the size of the model.
constexpr double kSide = 720;
constexpr std::int64_t kMaxCellsAcross = 400;
constexpr std::size_t kMaxMarks = 20'000, kMaxLabels = 300, kMaxLegendEntries = 12;
constexpr int kShades = 50;

constexpr std::string_view kNoValue = "#bbbbbb";

/// A colour is `#rrggbb` or a name. Anything else could break out of its style.
std::string safeColour(const Column* colours, std::size_t row, std::string_view otherwise) {
  if (!colours || colours->type != Column::Type::Text || isMissing(*colours, row)) return std::string(otherwise);
  const std::string& text = colours->texts[row];
  const auto plain = [](unsigned char letter) { return letter == '#' || (letter < 128 && std::isalnum(letter)); };
  return !text.empty() && std::ranges::all_of(text, plain) ? text : std::string(otherwise);
}

/// The colour of each member of a layer, and the legend of the colours that were asked for.
class Colouring {
 public:
  Colouring(const Layer& layer, std::string_view plain)
      : plain_(plain), colour_(findColumn(layer.show, "colour")), value_(findColumn(layer.show, "value")) {
    if (!colour_ && !value_ && layer.kind->role == model::Kind::Role::Cell) {
      const auto first = std::ranges::find_if(layer.state.columns, [](const Column& column) {
        return isNumeric(column) || column.type == Column::Type::Enum;
      });
      if (first != layer.state.columns.end()) value_ = &*first;
      if (value_) valueName_ = value_->name;
    }
    if (!value_ || !isNumeric(*value_)) return;
    lowColour_ = safeColour(findColumn(layer.show, "low"), 0, "#f7f4e4");
    highColour_ = safeColour(findColumn(layer.show, "high"), 0, "#08519c");
    for (std::size_t row = 0; row < layer.state.rows; ++row) {
      if (const std::optional<double> value = numberAt(*value_, row); value && std::isfinite(*value)) {
        low_ = std::min(low_, *value);
        high_ = std::max(high_, *value);
      }
    }
    if (value_->type == Column::Type::Bool) low_ = 0, high_ = 1;
    if (const Column* low = findColumn(layer.show, "range_low")) low_ = numberAt(*low, 0).value_or(low_);
    if (const Column* high = findColumn(layer.show, "range_high")) high_ = numberAt(*high, 0).value_or(high_);
  }

  std::string at(std::size_t row) {
    if (colour_ && (!value_ || !isMissing(*colour_, row))) {
      std::string colour = safeColour(colour_, row, plain_);
      return entries_.try_emplace(colour, colour).first->second;
    }
    if (!value_) return plain_;
    if (isMissing(*value_, row)) return entries_["none"] = kNoValue;
    if (!isNumeric(*value_)) {
      const std::size_t place = value_->type == Column::Type::Enum ? value_->integers[row] : entries_.size();
      return entries_.try_emplace(shortValue(*value_, row), paletteColour(place)).first->second;
    }
    const double share = high_ > low_ ? (*numberAt(*value_, row) - low_) / (high_ - low_) : 1;
    if (std::isnan(share)) return entries_["none"] = kNoValue;
    if (value_->type == Column::Type::Bool)
      return entries_[shortValue(*value_, row)] = share > 0 ? highColour_ : lowColour_;
    return fmt::format("color-mix(in srgb,{} {}%,{})", highColour_,
                       std::lround(std::clamp(share, 0.0, 1.0) * kShades) * 100 / kShades, lowColour_);
  }

  std::string legend(std::string_view title) const {
    if (entries_.size() <= 1 && !value_)
      return legendEntry(entries_.empty() ? plain_ : entries_.begin()->second, title);
    std::string html = fmt::format("<span>{}{}{}</span>", escapeMarkup(title), valueName_.empty() ? "" : ": ",
                                   escapeMarkup(valueName_));
    if (low_ <= high_ && value_->type != Column::Type::Bool)
      html += fmt::format(
          R"html(<span>{}<i class="ramp" style="background:linear-gradient(90deg,{},{})"></i>{}</span>)html",
          shortNumber(low_), lowColour_, highColour_, shortNumber(high_));
    std::size_t shown = 0;
    for (const auto& [label, colour] : entries_)
      if (shown++ < kMaxLegendEntries) html += legendEntry(colour, label);
    return shown > kMaxLegendEntries ? fmt::format("{}<span>and {} more</span>", html, shown - kMaxLegendEntries)
                                     : html;
  }

 private:
  std::string plain_;
  const Column *colour_, *value_;
  std::string valueName_, lowColour_, highColour_;
  double low_ = HUGE_VAL, high_ = -HUGE_VAL;
  std::map<std::string, std::string> entries_;  ///< By label.
};

std::string symbolPath(std::string_view symbol, Point at, double radius) {
  const std::string start = fmt::format("M{:.1f} {:.1f}", at.x, at.y);
  if (symbol == "square")
    return fmt::format("{0}m-{1:.1f}-{1:.1f}h{2:.1f}v{2:.1f}h-{2:.1f}z", start, radius, 2 * radius);
  if (symbol == "triangle")
    return fmt::format("{0}m0-{1:.1f}l{1:.1f} {2:.1f}h-{2:.1f}z", start, 1.1 * radius, 2.2 * radius);
  if (symbol == "diamond")
    return fmt::format("{0}m0-{1:.1f}l{1:.1f} {1:.1f}-{1:.1f} {1:.1f}-{1:.1f}-{1:.1f}z", start, 1.25 * radius);
  if (symbol == "arrow")
    return fmt::format("{0}m0-{1:.1f}l{1:.1f} {2:.1f}-{1:.1f}-{3:.1f}-{1:.1f} {3:.1f}z", start, radius, 2 * radius,
                       radius / 2);
  if (symbol == "star") {
    std::string path = "M";
    for (int corner = 0; corner < 10; ++corner) {
      const double reach = radius * (corner % 2 ? 0.6 : 1.4), angle = corner * std::numbers::pi / 5;
      path += fmt::format(" {:.1f} {:.1f}", at.x + reach * std::sin(angle), at.y - reach * std::cos(angle));
    }
    return path + 'z';
  }
  return fmt::format("{0}m-{1:.1f} 0a{1:.1f} {1:.1f} 0 1 1 0 .01z", start, radius);
}

/// One SVG path for each colour, which keeps the page small.
using Paths = std::map<std::string, std::string>;

std::string group(std::string_view attributes, std::string_view property, const Paths& paths) {
  std::string svg;
  for (const auto& [colour, path] : paths)
    svg += fmt::format("<path style=\"{}:{}\" d=\"{}\"/>\n", property, colour, path);
  return svg.empty() ? svg : fmt::format("<g {}>\n{}</g>\n", attributes, svg);
}

class Map {
 public:
  explicit Map(const data::Lattice& lattice)
      : lattice_(lattice),
        scale_(kSide / std::max(lattice.box.east - lattice.box.west, lattice.box.north - lattice.box.south)),
        size_(onPage({lattice.box.east, lattice.box.south})) {}

  void add(const Layer& layer, const std::unordered_map<std::int64_t, Point>& linkEnds) {
    const bool cells = layer.kind->role == model::Kind::Role::Cell;
    const bool links = layer.kind->role == model::Kind::Role::Link;
    if (layer.state.rows == 0 || (cells && layer.state.columns.empty() && layer.show.columns.empty())) return;
    if (links ? linkEnds.empty() : !cells && !findColumn(layer.state, "position")) return;
    Colouring colouring(layer, cells ? "#f4f4f0" : links ? "#666666" : paletteColour(++placedKinds_));
    std::string title(layer.kind->name);
    if (cells) {
      addCells(colouring);
    } else {
      const std::size_t rows = layer.state.rows, stride = (rows + kMaxMarks - 1) / kMaxMarks;
      links ? addLinks(layer, colouring, stride, linkEnds) : addAgents(layer, colouring, stride);
      title += stride == 1 ? fmt::format(" ({})", rows) : fmt::format(" ({}, one in {} drawn)", rows, stride);
    }
    legend_ += fmt::format("<div>{}</div>", colouring.legend(title));
  }

  std::string figure(bool metres) const {
    const double bar = roundInterval(kSide / 10 / scale_);
    const std::string length =
        metres && bar >= 1000 ? shortNumber(bar / 1000) + " km" : shortNumber(bar) + (metres ? " m" : "");
    return fmt::format(
        R"(<figure class="map"><svg viewBox="-1 -1 {0:.1f} {1:.1f}" role="img" aria-label="Map of the last step">)"
        R"(<svg width="{2:.1f}" height="{3:.1f}">{4}{5}{6}{7}{8}</svg><rect class="axis" width="{2:.1f}" height="{3:.1f}"/>)"
        R"svg(<g transform="translate(0 {3:.1f})"><path class="axis" d="M0 12v8h{9:.1f}v-8"/><text x="{9:.1f}" y="21" dx="6">{10}</text></g>)svg"
        R"svg(<g transform="translate({11:.1f} 0)"><path d="M0 0l7 22-7-5-7 5z"/><text y="37" text-anchor="middle">N</text></g>)svg"
        "</svg><figcaption>{12}</figcaption></figure>\n",
        kSide + 36, std::max(size_.y + 30, 44.0), size_.x, size_.y, cells_, areas_, lines_, marks_, labels_,
        bar * scale_, length, size_.x + 22, legend_);
  }

 private:
  Point onPage(Point point) const {
    return {(point.x - lattice_.box.west) * scale_, (lattice_.box.north - point.y) * scale_};
  }

  /// Each run of like cells in a row is one stroke.
  void addCells(Colouring& colouring) {
    const std::int64_t columns = std::min(lattice_.columns, kMaxCellsAcross);
    const std::int64_t rows = std::min(lattice_.rows, kMaxCellsAcross);
    Paths paths;
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t first = (2 * row + 1) * lattice_.rows / (2 * rows) * lattice_.columns;
      std::string colour;
      for (std::int64_t column = 0, begin = 0; column <= columns; ++column) {
        std::string next =
            column < columns ? colouring.at(first + (2 * column + 1) * lattice_.columns / (2 * columns)) : "";
        if (next == colour) continue;
        if (column > 0) paths[colour] += fmt::format("M{} {}h{}", begin, rows - 1 - row, column - begin);
        colour = std::move(next);
        begin = column;
      }
    }
    cells_ =
        group(fmt::format(R"svg(shape-rendering="crispEdges" fill="none" transform="scale({} {})translate(0 .5)")svg",
                          size_.x / double(columns), size_.y / double(rows)),
              "stroke", paths);
  }

  std::string outline(const data::Shape& shape) const {
    std::string path;
    for (const std::vector<Point>& part : shape.parts()) {
      Point drawn;
      for (std::size_t i = 0; i < part.size(); ++i) {
        const Point next = onPage(part[i]);
        if (i > 0 && i + 1 < part.size() && std::hypot(next.x - drawn.x, next.y - drawn.y) < 0.7) continue;
        path += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : ' ', next.x, next.y);
        drawn = next;
      }
    }
    return path;
  }

  void addAgents(const Layer& layer, Colouring& colouring, std::size_t stride) {
    const Column *positions = findColumn(layer.state, "position"), *shapes = findColumn(layer.state, "shape");
    const Column *symbols = findColumn(layer.show, "symbol"), *sizes = findColumn(layer.show, "size");
    const Column* labels = layer.state.rows <= kMaxLabels ? findColumn(layer.show, "label") : nullptr;
    const double radius = std::clamp(0.4 * size_.x / double(lattice_.columns), layer.state.rows > 2000 ? 1.5 : 3, 7.0);
    Paths lines, marks;
    for (std::size_t row = 0; row < layer.state.rows; row += stride) {
      const Point at = onPage({positions->reals[2 * row], positions->reals[2 * row + 1]});
      const data::Shape* shape = shapes && !isMissing(*shapes, row) ? shapes->shapes[row].get() : nullptr;
      if (shape && shape->area() > 0) {
        areas_ +=
            fmt::format("<path class=\"area\" style=\"fill:{}\" d=\"{}\"/>\n", colouring.at(row), outline(*shape));
      } else if (shape && shape->length() > 0) {
        lines[colouring.at(row)] += outline(*shape);
      } else if (const double size = sizes ? numberAt(*sizes, row).value_or(1) : 1; size > 0) {
        marks[colouring.at(row)] +=
            symbolPath(symbols ? shortValue(*symbols, row) : "", at, radius * std::min(size, 50.0));
      }
      if (labels && !isMissing(*labels, row))
        labels_ += fmt::format(R"(<text class="label" x="{:.1f}" y="{:.1f}">{}</text>)", at.x + radius + 2, at.y + 4,
                               escapeMarkup(shortValue(*labels, row)));
    }
    lines_ += group(R"(class="line" stroke-width="1.5")", "stroke", lines);
    marks_ += group(radius < 3 ? "" : R"(class="mark")", "fill", marks);
  }

  void addLinks(const Layer& layer, Colouring& colouring, std::size_t stride,
                const std::unordered_map<std::int64_t, Point>& ends) {
    const Column *sources = findColumn(layer.state, "source"), *targets = findColumn(layer.state, "target");
    Paths lines;
    for (std::size_t row = 0; row < layer.state.rows; row += stride) {
      const auto source = ends.find(sources->integers[row]), target = ends.find(targets->integers[row]);
      if (source == ends.end() || target == ends.end()) continue;
      const Point from = onPage(source->second), to = onPage(target->second);
      lines[colouring.at(row)] += fmt::format("M{:.1f} {:.1f} {:.1f} {:.1f}", from.x, from.y, to.x, to.y);
    }
    lines_ += group(R"(class="line" stroke-width="1.2")", "stroke", lines);
  }

  data::Lattice lattice_;
  double scale_;
  Point size_;
  std::size_t placedKinds_ = 0;
  std::string cells_, areas_, lines_, marks_, labels_;  ///< From the bottom up.
  std::string legend_;
};

/// The place of every placed agent by its id, if there are links to draw between them.
std::unordered_map<std::int64_t, Point> linkEndsIn(std::span<const Layer> layers) {
  std::unordered_map<std::int64_t, Point> ends;
  if (std::ranges::none_of(layers, [](const Layer& layer) { return layer.kind->role == model::Kind::Role::Link; }))
    return ends;
  for (const Layer& layer : layers) {
    const Column *ids = findColumn(layer.state, "id"), *positions = findColumn(layer.state, "position");
    for (std::size_t row = 0; ids && positions && row < layer.state.rows; ++row)
      ends[ids->integers[row]] = {positions->reals[2 * row], positions->reals[2 * row + 1]};
  }
  return ends;
}

}  // namespace

std::string mapFigure(std::span<const Layer> layers, const data::Lattice& lattice, bool metres) {
  Map map(lattice);
  const auto linkEnds = linkEndsIn(layers);
  for (const Layer& layer : layers) map.add(layer, linkEnds);
  return map.figure(metres);
}

}  // namespace muster::run
