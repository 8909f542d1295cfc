#include "interp/run/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "interp/data/boxes.hpp"
#include "interp/run/colour_key.hpp"
#include "interp/run/history.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::run {
namespace {

using data::Column;
using data::Point;
using simulation::Layer;
using Role = model::Kind::Role;
using Places = std::unordered_map<std::int64_t, Point>;

constexpr std::int64_t kMaxCellsAcross = 400, kMaxHexagons = 40'000, kShades = 50;
constexpr std::size_t kMaxMarks = 20'000, kMaxLabels = 300, kMaxLegendEntries = 12;
constexpr double kMargin = 20;  // Pixels around the view in which a mark may still show.
constexpr std::string_view kNoValue = "#bbbbbb";

Point pointAt(const Column& vecs, std::size_t row) { return {vecs.reals[2 * row], vecs.reals[2 * row + 1]}; }

double staggerOf(std::int64_t row) { return row % 2 == 0 ? -0.25 : 0.25; }

/// A colour is `#rrggbb` or a name. Anything else could break out of its style.
std::string_view safeColour(const Column* colours, std::size_t row, std::string_view otherwise) {
  if (!colours || colours->type != Column::Type::Text || isMissing(*colours, row)) return otherwise;
  const std::string& text = colours->texts[row];
  const auto plain = [](unsigned char letter) { return letter == '#' || (letter < 128 && std::isalnum(letter)); };
  return !text.empty() && std::ranges::all_of(text, plain) ? text : otherwise;
}

/// What the kind's last <<Show>> gives a tag, or null.
const model::Expr* shownAs(const model::Kind& kind, std::string_view tag) {
  const model::Expr* found = nullptr;
  for (const model::Kind* ancestor : model::lineage(&kind)) {
    for (const model::Application* applied : ancestor->applications) {
      if (applied->stereotype->name != "Show") continue;
      const auto value = std::ranges::find(applied->values, tag, &model::NamedValue::name);
      found = value == applied->values.end() ? nullptr : value->value;
    }
  }
  return found;
}

bool canColourCells(const Column& column) { return isNumeric(column) || column.type == Column::Type::Enum; }

template <class Number>
std::pair<double, double> extremesOf(const std::vector<Number>& values, const std::vector<std::uint8_t>& missing) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto value = double(values[row]);
    if ((value >= low && value <= high) || !std::isfinite(value) || (!missing.empty() && missing[row])) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

/// Gives each member of a layer its place in the palette, and fills the legend with the colours that are asked for.
class Colouring {
 public:
  Colouring(const model::Model& model, const Layer& layer, std::string_view plain, PictureLayer& picture)
      : model_(model),
        picture_(picture),
        plain_(plain),
        colour_(findColumn(layer.show, "colour")),
        value_(findColumn(layer.show, "value")) {
    if (const model::Expr* value = shownAs(*layer.kind, "value")) {
      picture.legend.title = textOf(*value);
      if (!value_ && !colour_ && value->op == model::Op::Attribute)
        value_ = findColumn(layer.state, value->symbol()->name);
    }
    if (const model::Expr* colour = shownAs(*layer.kind, "colour")) {
      labelChoices(colour, "");
      if (computed_) key_.emplace(model, layer, *colour);
      if (computed_) picture.legend.title = key_->title().value_or(textOf(*colour));
    }
    if (!colour_ && !value_ && layer.kind->role == Role::Cell) {
      const auto first = std::ranges::find_if(layer.state.columns, canColourCells);
      if (first != layer.state.columns.end()) value_ = &*first;
      if (value_) picture.legend.title = value_->name;
    }
    if (value_ && isNumeric(*value_)) makeRamp(layer);
  }

  std::int64_t at(std::size_t row) {
    if (colour_ && (!value_ || !isMissing(*colour_, row))) {
      const std::string_view colour = safeColour(colour_, row, plain_);
      if (key_) key_->note(colour, row);
      const auto label = labels_.find(colour);
      return entry(label == labels_.end() ? "" : label->second, colour);
    }
    if (!value_) return entry("", plain_);
    if (isMissing(*value_, row)) return entry("none", kNoValue);
    if (value_->type == Column::Type::Enum)
      return entry(value_->texts[value_->integers[row]], paletteColour(value_->integers[row]));
    if (value_->type == Column::Type::Bool)
      return value_->integers[row] ? entry("true", ramp_.highColour) : entry("false", ramp_.lowColour);
    if (!isNumeric(*value_)) return entry(shortValue(*value_, row), paletteColour(places_.size()));
    const double share = ramp_.high > ramp_.low ? (*numberAt(*value_, row) - ramp_.low) / (ramp_.high - ramp_.low) : 1;
    return std::isnan(share) ? entry("none", kNoValue) : std::lround(std::clamp(share, 0.0, 1.0) * kShades);
  }

  /// Once every member has its colour.
  void finish() {
    if (key_) picture_.legend.entries = key_->entries(kMaxLegendEntries);
  }

 private:
  std::string textOf(const model::Expr& expression) const { return std::string(textAt(model_, expression.range)); }

  /// In `if grown then "green" else "brown"`, green means `grown`.
  void labelChoices(const model::Expr* colour, const std::string& label) {
    if (colour->op == model::Op::Convert) return labelChoices(colour->operands[0], label);
    if (colour->op == model::Op::Constant)
      if (const model::Expr* value = static_cast<const model::Constant*>(colour->symbol())->value)
        return labelChoices(value, label);
    if (colour->op == model::Op::Literal) labels_.emplace(colour->text(), label);
    computed_ = computed_ || (colour->op != model::Op::Literal && colour->op != model::Op::Conditional);
    if (colour->op != model::Op::Conditional) return;
    labelChoices(colour->operands[1], textOf(*colour->operands[0]));
    labelChoices(colour->operands[2], "otherwise");
  }

  /// Its shades take the first places of the palette.
  void makeRamp(const Layer& layer) {
    ramp_ = {HUGE_VAL, -HUGE_VAL, std::string(safeColour(findColumn(layer.show, "low"), 0, "#f7f4e4")),
             std::string(safeColour(findColumn(layer.show, "high"), 0, "#08519c"))};
    if (value_->type == Column::Type::Bool) return;
    const auto bound = [&](const char* name) {
      const Column* column = findColumn(layer.show, name);
      return column ? numberAt(*column, 0) : std::nullopt;
    };
    const std::optional<double> low = bound("range_low"), high = bound("range_high");
    if (!low || !high)
      std::tie(ramp_.low, ramp_.high) = value_->type == Column::Type::Real
                                            ? extremesOf(value_->reals, value_->missing)
                                            : extremesOf(value_->integers, value_->missing);
    ramp_.low = low.value_or(ramp_.low);
    ramp_.high = high.value_or(ramp_.high);
    if (ramp_.low <= ramp_.high) picture_.legend.ramp = ramp_;
    for (std::int64_t shade = 0; shade <= kShades; ++shade)
      picture_.palette.push_back(
          fmt::format("color-mix(in srgb,{} {}%,{})", ramp_.highColour, shade * 100 / kShades, ramp_.lowColour));
  }

  std::int64_t entry(std::string_view label, std::string_view colour) {
    auto& entries = picture_.legend.entries;
    if (const auto known = places_.find(std::pair(label, colour)); known != places_.end()) return known->second;
    if (entries.size() < kMaxLegendEntries)
      entries.insert(
          std::ranges::lower_bound(entries, label, {}, [](const auto& old) { return std::string_view(old.first); }),
          {std::string(label), std::string(colour)});
    picture_.palette.emplace_back(colour);
    return places_[{std::string(label), std::string(colour)}] = std::int64_t(picture_.palette.size()) - 1;
  }

  struct ByText {
    using is_transparent = void;
    using Key = std::pair<std::string_view, std::string_view>;
    bool operator()(const Key& a, const Key& b) const { return a < b; }
  };

  const model::Model& model_;
  PictureLayer& picture_;
  std::string_view plain_;
  const Column *colour_, *value_;
  Legend::Ramp ramp_;
  bool computed_ = false;  ///< Some colour is not written out in the <<Show>>.
  std::optional<ColourKey> key_;
  std::map<std::string_view, std::string> labels_;  ///< By colour.
  std::map<std::pair<std::string, std::string>, std::int64_t, ByText> places_;
};

PictureLayer::Cells cellsIn(const data::Lattice& lattice, const View& view, Colouring& colouring) {
  const data::Box& box = lattice.box;
  const double width = (box.east - box.west) / double(lattice.columns),
               height = (box.north - box.south) / double(lattice.rows);
  const auto within = [](double place, std::int64_t count) {
    return std::int64_t(std::clamp(place, 0.0, double(count)));
  };
  const std::int64_t west = within(std::floor((view.box.west - box.west) / width), lattice.columns);
  const std::int64_t south = within(std::floor((view.box.south - box.south) / height), lattice.rows);
  const std::int64_t across = within(std::ceil((view.box.east - box.west) / width), lattice.columns) - west;
  const std::int64_t up = within(std::ceil((view.box.north - box.south) / height), lattice.rows) - south;
  PictureLayer::Cells cells{view.pixelOf({box.west + double(west) * width, box.south + double(south + up) * height}),
                            {double(across) * width * view.scale, double(up) * height * view.scale * view.rowHeight},
                            std::min(across, kMaxCellsAcross),
                            std::min(up, kMaxCellsAcross)};
  cells.firstId = (south + up - 1) * lattice.columns + west + 1;
  cells.across = across;
  cells.down = up;
  cells.idsInRow = lattice.columns;
  if (view.hexagonal && across * up <= kMaxHexagons && cells.columns == across && cells.rows == up)
    cells.stagger = staggerOf(south + up - 1);
  for (std::int64_t row = cells.rows - 1; row >= 0; --row) {
    const std::int64_t first = (south + (2 * row + 1) * up / (2 * cells.rows)) * lattice.columns + west;
    for (std::int64_t column = 0; column < cells.columns; ++column)
      cells.colours.push_back(colouring.at(first + (2 * column + 1) * across / (2 * cells.columns)));
  }
  return cells;
}

/// Without the points that lie within a pixel of the one before.
std::vector<std::vector<Point>> outlineOf(const data::Shape& shape, const View& view) {
  std::vector<std::vector<Point>> parts;
  for (const std::vector<Point>& part : shape.parts()) {
    std::vector<Point>& kept = parts.emplace_back();
    for (const Point& point : part) {
      const Point next = view.pixelOf(point);
      if (kept.empty() || &point == &part.back() || std::hypot(next.x - kept.back().x, next.y - kept.back().y) >= 0.7)
        kept.push_back(next);
    }
  }
  return parts;
}

/// The rows that reach into the view. Thinning goes by id, so the same agents are drawn from one step to the next.
template <class BoundsOf>
std::vector<std::size_t> rowsToDraw(const Layer& layer, const View& view, PictureLayer& picture,
                                    const BoundsOf& boundsOf) {
  const double margin = kMargin / view.scale;
  const data::Box reach{view.box.west - margin, view.box.south - margin, view.box.east + margin,
                        view.box.north + margin};
  const auto isInView = [&](std::size_t row) {
    const std::optional<data::Box> box = boundsOf(row);
    return box && overlap(*box, reach);
  };
  // Of very many, a sample tells well enough how many are in view.
  const std::size_t spacing = layer.state.rows / (4 * kMaxMarks) + 1;
  std::size_t inView = 0;
  for (std::size_t row = 0; row < layer.state.rows; row += spacing) inView += isInView(row) ? spacing : 0;
  picture.stride = std::max<std::int64_t>(std::int64_t((inView + kMaxMarks - 1) / kMaxMarks), 1);
  const Column& ids = *findColumn(layer.state, "id");
  const std::uint64_t limit = UINT64_MAX / picture.stride;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < layer.state.rows; ++row)
    if (ir::mix(ids.integers[row]) <= limit && isInView(row)) rows.push_back(row);
  return rows;
}

void addAgents(const Layer& layer, const data::Lattice& lattice, const View& view, Colouring& colouring,
               PictureLayer& picture) {
  const Column &ids = *findColumn(layer.state, "id"), &positions = *findColumn(layer.state, "position");
  const Column *shapes = findColumn(layer.state, "shape"), *labels = findColumn(layer.show, "label");
  const Column *symbols = findColumn(layer.show, "symbol"), *sizes = findColumn(layer.show, "size");
  const auto shapeOf = [&](std::size_t row) {
    return shapes && !isMissing(*shapes, row) ? shapes->shapes[row].get() : nullptr;
  };
  const std::vector<std::size_t> rows = rowsToDraw(layer, view, picture, [&](std::size_t row) {
    return shapeOf(row) ? shapeOf(row)->bounds() : boxAt(pointAt(positions, row));
  });
  const double cell = (lattice.box.east - lattice.box.west) / double(lattice.columns) * view.scale;
  const double radius = std::clamp(0.4 * cell, rows.size() > 2000 ? 1.5 : 3, 7.0);
  for (const std::size_t row : rows) {
    const Point at = view.pixelOfPosition(pointAt(positions, row));
    const data::Shape* shape = shapeOf(row);
    if (shape && (shape->area() > 0 || shape->length() > 0)) {
      picture.outlines.push_back({ids.integers[row], colouring.at(row), shape->area() > 0, outlineOf(*shape, view)});
    } else if (const double size = sizes ? numberAt(*sizes, row).value_or(1) : 1; size > 0) {
      picture.marks.push_back({ids.integers[row], colouring.at(row), at, radius * std::min(size, 50.0),
                               symbols && !isMissing(*symbols, row) ? shortValue(*symbols, row) : "circle"});
    }
    if (labels && rows.size() <= kMaxLabels && !isMissing(*labels, row))
      picture.labels.push_back({{at.x + radius + 2, at.y + 4}, shortValue(*labels, row)});
  }
}

void addLinks(const Layer& layer, const Places& ends, const View& view, Colouring& colouring, PictureLayer& picture) {
  const Column &sources = *findColumn(layer.state, "source"), &targets = *findColumn(layer.state, "target");
  const auto boundsOf = [&](std::size_t row) -> std::optional<data::Box> {
    const auto source = ends.find(sources.integers[row]), target = ends.find(targets.integers[row]);
    if (source == ends.end() || target == ends.end()) return std::nullopt;
    return merged(boxAt(source->second), boxAt(target->second));
  };
  const Column& ids = *findColumn(layer.state, "id");
  for (const std::size_t row : rowsToDraw(layer, view, picture, boundsOf))
    picture.outlines.push_back({ids.integers[row],
                                colouring.at(row),
                                false,
                                {{view.pixelOfPosition(ends.at(sources.integers[row])),
                                  view.pixelOfPosition(ends.at(targets.integers[row]))}}});
}

/// The place of every placed agent by its id, if there are links to draw between them.
Places linkEndsIn(std::span<const Layer> layers) {
  Places ends;
  if (std::ranges::none_of(layers, [](const Layer& layer) { return layer.kind->role == Role::Link; })) return ends;
  for (const Layer& layer : layers) {
    const Column *ids = findColumn(layer.state, "id"), *positions = findColumn(layer.state, "position");
    for (std::size_t row = 0; ids && positions && row < layer.state.rows; ++row)
      ends[ids->integers[row]] = pointAt(*positions, row);
  }
  return ends;
}

}  // namespace

View::View(const model::Model& model, data::Box box, double width, double height)
    : box(box),
      scale(std::min(width / (box.east - box.west), height / (box.north - box.south))),
      hexagonal(model.space && model.space->neighbourhood == model::Space::Neighbourhood::Hexagonal) {}

Point View::pixelOfPosition(Point position) const {
  return pixelOf({position.x + (hexagonal ? staggerOf(std::llround(position.y)) : 0), position.y});
}

data::Box View::around(data::Box space) const {
  const double across = hexagonal ? staggerOf(1) : 0, up = hexagonal ? 1.0 / 6 : 0;
  return {space.west - across, space.south - up, space.east + across, space.north + up};
}

std::string_view paletteColour(std::size_t place) {
  constexpr std::string_view kColours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                           "#e69f00", "#56b4e9", "#000000", "#f0e442"};
  return kColours[place % std::size(kColours)];
}

simulation::ColumnChoice columnsToDraw(const model::Model& model) {
  std::map<const model::Kind*, std::vector<std::string_view>> names;
  for (const model::Kind* kind : model.kinds) {
    std::vector<std::string_view>& own = names[kind] = {"id", "position", "shape", "source", "target"};
    for (const model::Machine* machine : model::allMembers(kind, &model::Kind::machines)) own.push_back(machine->name);
    if (const model::Expr* value = shownAs(*kind, "value"); value && value->op == model::Op::Attribute)
      own.push_back(value->symbol()->name);
    if (const model::Expr* colour = shownAs(*kind, "colour")) own.push_back(causeOf(model, *kind, *colour));
  }
  const bool cellsAreShown = model.cell && (shownAs(*model.cell, "value") || shownAs(*model.cell, "colour"));
  return [names, cellsAreColoured = cellsAreShown](const model::Kind& kind, const Column& column) mutable {
    return (kind.role == Role::Cell && canColourCells(column) && !std::exchange(cellsAreColoured, true)) ||
           std::ranges::contains(names[&kind], column.name);
  };
}

std::vector<PictureLayer> pictureOf(const model::Model& model, std::span<const Layer> layers,
                                    const data::Lattice& lattice, const View& view) {
  const Places ends = linkEndsIn(layers);
  std::vector<PictureLayer> pictures;
  std::size_t placedKinds = 0;
  for (const Layer& layer : layers) {
    const bool cells = layer.kind->role == Role::Cell, links = layer.kind->role == Role::Link;
    if (links ? ends.empty() : !cells && layer.kind->unplaced) continue;
    const std::string_view plain = cells ? "#f4f4f0" : links ? "#666666" : paletteColour(++placedKinds);
    if (layer.state.rows == 0) continue;
    PictureLayer& picture = pictures.emplace_back(PictureLayer{layer.kind, std::int64_t(layer.state.rows)});
    if (std::ranges::contains(view.hidden, layer.kind->name)) continue;
    Colouring colouring(model, layer, plain, picture);
    if (cells) {
      picture.cells = cellsIn(lattice, view, colouring);
    } else if (links) {
      addLinks(layer, ends, view, colouring, picture);
    } else {
      addAgents(layer, lattice, view, colouring, picture);
    }
    colouring.finish();
  }
  return pictures;
}

}  // namespace muster::run
