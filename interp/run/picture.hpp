// A run's state as it looks through one window on its space: what <<Show>> says, in pixels from the top left, and
// thinned so that its size does not grow with the model's. The report and the editor's live map both draw this.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "interp/run/observer.hpp"

namespace muster::run {

struct View {
  /// The box is fitted into that many pixels.
  View(const model::Model& model, data::Box box, double width, double height);
  data::Point pixelOf(data::Point place) const {
    return {(place.x - box.west) * scale, (box.north - place.y) * scale * rowHeight};
  }
  /// As `pixelOf`, for an agent or a cell. On a hexagonal grid, odd rows lie half a cell east of even ones.
  data::Point pixelOfPosition(data::Point position) const;
  /// With room for hexagons, which jut out of their space.
  data::Box around(data::Box space) const;

  data::Box box;
  double scale;          ///< Pixels to a unit.
  double rowHeight = 1;  ///< Regular hexagons need less.
  bool hexagonal;
  std::vector<std::string> hidden;  ///< The names of kinds to leave out.
};

/// All colours are CSS, and safe inside a style.
struct Legend {
  struct Ramp {
    double low = 0, high = 0;
    std::string lowColour, highColour;
  };
  std::string title;  ///< What the colours show, if they differ.
  std::optional<Ramp> ramp;
  std::vector<std::pair<std::string, std::string>> entries;  ///< Each label with its colour.
};

/// Each `colour` is a place in `palette`.
struct PictureLayer {
  struct Cells {
    data::Point corner, size;
    std::int64_t columns = 0, rows = 0;
    std::vector<std::int64_t> colours;  ///< Row by row from the north-west.
    /// For hexagons, how far the first row lies to the east, in cells; each row lies opposite to the last. Otherwise 0.
    double stagger = 0;
    /// The cells that the picture covers, of which `colours` may be a sample: the id of the north-western one, how many
    /// there are each way, and how much less an id is one row further south.
    std::int64_t firstId = 0, across = 0, down = 0, idsInRow = 0;
  };
  struct Mark {
    std::int64_t id = 0, colour = 0;
    data::Point at;
    double radius = 0;
    std::string symbol;
  };
  struct Outline {
    std::int64_t id = 0, colour = 0;
    bool area = false;
    std::vector<std::vector<data::Point>> parts;
  };
  struct Label {
    data::Point at;
    std::string text;
  };

  const model::Kind* kind = nullptr;
  std::int64_t count = 0;
  std::int64_t stride = 1;  ///< About one agent in this many is drawn.
  std::vector<std::string> palette;
  Legend legend;
  std::optional<Cells> cells;
  std::vector<Mark> marks;
  std::vector<Outline> outlines;
  std::vector<Label> labels;
};

/// One for each layer that has something to draw. A hidden one has only its kind and count.
std::vector<PictureLayer> pictureOf(const model::Model& model, std::span<const simulation::Layer> layers,
                                    const data::Lattice& lattice, const View& view);

/// Chooses the columns that a picture needs, and the machines, since reading the others can take longer than drawing.
simulation::ColumnChoice columnsToDraw(const model::Model& model);

/// Okabe and Ito's colours, which colour-blind readers can tell apart. They repeat after eight.
std::string_view paletteColour(std::size_t place);

}  // namespace muster::run
