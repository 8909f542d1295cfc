#include "interp/gis/alignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "interp/data/boxes.hpp"
#include "interp/gis/raster.hpp"
#include "interp/gis/shapes.hpp"
#include "interp/gis/vectors.hpp"
#include "lang/base/codes.hpp"

namespace muster::gis {
namespace {

using data::Box;
using data::kNowhere;

constexpr std::string_view kStateSystem = R"(state its system in the declaration, as in `crs = "EPSG:2154"`)";

struct Layer {
  const data::MapLayer* declared;
  const VectorRows* vectors = nullptr;
  RasterFile* raster = nullptr;
  System system;
  bool plain = false;     ///< The model says that its coordinates are to be taken as they are.
  Box bounds = kNowhere;  ///< In its own system, and once it is placed, in the space's.
  data::Point cellSize;

  bool isEmpty() const { return data::isEmpty(bounds); }
};

template <typename Action>
void blaming(const Layer& layer, Action action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    throw data::InputError(layer.declared->range, data::cannotRead(layer.declared->path, error.what()));
  }
}

Box boundsOf(const Geometry& geometry) {
  OGREnvelope envelope;
  OGR_G_GetEnvelope(geometry.get(), &envelope);
  return {envelope.MinX, envelope.MinY, envelope.MaxX, envelope.MaxY};
}

bool fitsDegrees(const Box& box) { return box.west >= -181 && box.east <= 361 && box.south >= -91 && box.north <= 91; }

/// Hand-made layers in plain units have round corners or large cells.
bool looksLikeDegrees(const Layer& layer) {
  if (layer.isEmpty() || !fitsDegrees(layer.bounds)) return false;
  if (layer.raster) return layer.cellSize.x < 0.1;
  const auto round = [](double value) { return std::floor(value * 4) == value * 4; };
  const auto& [west, south, east, north] = layer.bounds;
  return !(round(west) && round(south) && round(east) && round(north));
}

/// With `crs = "unchanged"` nothing is reprojected, and distances are in the layers' own units.
bool keepsCoordinates(const model::Space* space) { return space && space->crs == "unchanged"; }

void open(Layer& layer, const model::Space* space, data::Inputs& inputs) {
  const data::MapLayer& declared = *layer.declared;
  if (declared.vectors) {
    layer.vectors = static_cast<const VectorRows*>(declared.vectors);
    for (const Geometry& geometry : layer.vectors->geometries())
      layer.bounds = merged(layer.bounds, boundsOf(geometry));
  } else {
    data::requireLocalFile(declared.path);
    auto raster = std::make_unique<RasterFile>(declared.path, declared.reading.layer);
    layer.raster = raster.get();
    layer.bounds = raster->bounds();
    layer.cellSize = raster->cellSize();
    inputs.rasters[declared.index] = std::move(raster);
  }
  const std::string& stated = declared.reading.crs;
  layer.plain = keepsCoordinates(space) || stated == "none";
  if (stated == "none") return;
  layer.system = !stated.empty() ? systemNamed(stated)
                 : layer.raster  ? layer.raster->system()
                                 : layer.vectors->system();
  if (layer.plain) return;
  if (layer.system && OSRIsGeographic(layer.system.get()) && !layer.isEmpty() && !fitsDegrees(layer.bounds)) {
    throw std::runtime_error(fmt::format(
        R"(it should be in {}, but its coordinates are not longitude and latitude; {}, or `crs = "none"` for plain numbers)",
        nameOf(layer.system), kStateSystem));
  }
  if (!layer.system && looksLikeDegrees(layer)) {
    throw std::runtime_error(
        R"(it declares no coordinate system (is its .prj file missing?), and its coordinates could be degrees; add )"
        R"(`crs = "EPSG:4326"` to the declaration if they are, or `crs = "none"` if they are plain numbers)");
  }
}

System projectionAround(std::span<const Layer* const> layers) {
  const System degrees = systemNamed("EPSG:4326");
  std::vector<Box> boxes;
  for (const Layer* layer : layers) {
    blaming(*layer, [&] {
      const Transform toDegrees(layer->system, degrees);
      // Feature by feature, so that a layer astride the 180th meridian is seen to be narrow.
      if (layer->vectors && toDegrees.isIdentity()) {
        for (const Geometry& geometry : layer->vectors->geometries()) boxes.push_back(boundsOf(geometry));
      } else if (Box box = layer->bounds; toDegrees.apply(box)) {
        boxes.push_back(box);
      } else {
        throw std::runtime_error(fmt::format("its coordinates do not fit {}", nameOf(layer->system)));
      }
    });
  }
  return localProjection(boxes);
}

struct Choice {
  System system;
  bool invented = false;  ///< No file can be in it without saying so.
};

/// The layers are those of `like` in its order, then the others by path.
Choice chooseSystem(std::span<const Layer> layers, const model::Space* space) {
  if (keepsCoordinates(space)) {
    const auto first = std::find_if(layers.begin(), layers.end(), [](const Layer& layer) { return !!layer.system; });
    return {first == layers.end() ? nullptr : systemNamed(wktOf(first->system))};
  }
  if (space && !space->crs.empty()) {
    try {
      const System stated = systemNamed(space->crs);
      if (OSRIsProjected(stated.get())) return {inMetres(stated)};
    } catch (const std::runtime_error& error) {
      throw data::InputError(space->range, error.what());
    }
  }
  std::vector<const Layer*> deciding;
  for (const Layer& layer : layers) {
    if (!deciding.empty() && deciding[0]->declared->placeInLike && !layer.declared->placeInLike) break;
    if (layer.system && !layer.isEmpty()) deciding.push_back(&layer);
  }
  for (const Layer* layer : deciding) {
    if (suitsSpace(layer->system)) return {inMetres(layer->system)};
  }
  if (deciding.empty()) return {};
  return {projectionAround(deciding), true};
}

void placeVectors(Layer& layer, const Transform& toSpace, const Choice& choice, data::Table& table) {
  // The checker puts `shape` and `position` last.
  data::Column& shapes = table.columns[table.columns.size() - 2];
  data::Column& positions = table.columns.back();
  layer.bounds = kNowhere;
  for (const Geometry& geometry : layer.vectors->geometries()) {
    const std::uint32_t number = table.lines[shapes.shapes.size()];
    if (!toSpace.apply(geometry.get())) {
      throw std::runtime_error(fmt::format("feature {} cannot be brought from {} into {}", number, nameOf(layer.system),
                                           nameOf(choice.system)));
    }
    try {
      shapes.shapes.push_back(shapeFrom(geometry.get()));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("feature {}: {}", number, error.what()));
    }
    const data::Shape& shape = *shapes.shapes.back();
    positions.reals.insert(positions.reals.end(), {shape.centre().x, shape.centre().y});
    layer.bounds = merged(layer.bounds, shape.bounds());
  }
}

void placeRaster(Layer& layer, const Transform& toSpace, const Choice& choice) {
  if (toSpace.isIdentity()) return;
  layer.raster->place(Transform(choice.system, layer.system), OSRIsGeographic(layer.system.get()));
  const Box before = layer.bounds;
  if (!toSpace.apply(layer.bounds)) {
    // A local system may have no place for the edges of a map of the world, which can be sampled all the same.
    layer.bounds = kNowhere;
    if (!layer.declared->placeInLike) return;
    throw std::runtime_error(
        fmt::format("it cannot be brought from {} into {}", nameOf(layer.system), nameOf(choice.system)));
  }
  layer.cellSize.x *= (layer.bounds.east - layer.bounds.west) / (before.east - before.west);
  layer.cellSize.y *= (layer.bounds.north - layer.bounds.south) / (before.north - before.south);
}

void place(Layer& layer, const Choice& choice, data::Inputs& inputs) {
  Transform toSpace = layer.system && choice.system ? Transform(layer.system, choice.system) : Transform();
  if (layer.plain && !toSpace.isIdentity()) {
    inputs.warnings.push_back(
        {Code::DoubtfulLayer, layer.declared->range,
         fmt::format(R"(`{}` is in {} and another layer in {}; remove `crs = "unchanged"` to line them up)",
                     layer.declared->path, nameOf(layer.system), nameOf(choice.system))});
    toSpace = {};
  }
  if (layer.raster) return placeRaster(layer, toSpace, choice);
  placeVectors(layer, toSpace, choice, inputs.tables[layer.declared->index]);
  const auto placeless = layer.vectors->placeless();
  if (placeless.empty()) return;
  inputs.warnings.push_back(
      {Code::DoubtfulLayer, layer.declared->range,
       fmt::format("`{}` has features with no geometry, which are left out: {} in all, from feature {}",
                   layer.declared->path, placeless.size(), placeless[0])});
}

/// A layer with no system is taken to be in the space's, unless it plainly is not.
void reportUndeclared(const Layer& layer, const Choice& choice, const Box& declared, data::Inputs& inputs) {
  const bool apart = !isEmpty(declared) && !layer.isEmpty() && !overlap(layer.bounds, declared);
  if (choice.invented || apart) {
    throw std::runtime_error(
        fmt::format("it declares no coordinate system (is its .prj file missing?), so it cannot be lined up with the "
                    "other layers, which are in {}; {}",
                    choice.invented ? "longitude and latitude" : nameOf(choice.system), kStateSystem));
  }
  inputs.warnings.push_back(
      {Code::DoubtfulLayer, layer.declared->range,
       fmt::format("`{}` declares no coordinate system, so it is taken to be in {}; to be sure, {}",
                   layer.declared->path, choice.system ? nameOf(choice.system) : "metres", kStateSystem)});
}

}  // namespace

void align(std::span<const data::MapLayer> declarations, const model::Space* space, data::Inputs& inputs) {
  std::vector<Layer> layers;
  for (const data::MapLayer& declared : declarations) {
    Layer& layer = layers.emplace_back(Layer{&declared});
    blaming(layer, [&] { open(layer, space, inputs); });
  }
  std::sort(layers.begin(), layers.end(), [](const Layer& a, const Layer& b) {
    return std::pair(a.declared->placeInLike.value_or(SIZE_MAX), a.declared->path) <
           std::pair(b.declared->placeInLike.value_or(SIZE_MAX), b.declared->path);
  });
  const Choice choice = chooseSystem(layers, space);
  if (choice.system) inputs.crs = wktOf(choice.system);
  if (choice.system && !keepsCoordinates(space) && stretchesLengths(choice.system) && !layers.empty()) {
    inputs.warnings.push_back(
        {Code::DoubtfulLayer, space->range,
         fmt::format("{} stretches lengths and areas away from the equator; remove `crs` to have them in true metres",
                     nameOf(choice.system))});
  }

  Box declared = kNowhere;
  for (Layer& layer : layers) {
    blaming(layer, [&] { place(layer, choice, inputs); });
    if (layer.system) declared = merged(declared, layer.bounds);
  }
  for (const Layer& layer : layers) {
    if (!layer.system && !layer.plain) blaming(layer, [&] { reportUndeclared(layer, choice, declared, inputs); });
    if (!layer.declared->placeInLike || layer.isEmpty()) continue;
    inputs.extent = merged(inputs.extent.value_or(kNowhere), layer.bounds);
    if (inputs.cellSize.x == 0) inputs.cellSize = layer.cellSize;
  }
  if (!inputs.extent && !layers.empty() && layers[0].declared->placeInLike) {
    blaming(layers[0], [] { throw std::runtime_error("it has no features, so it cannot give the space its extent"); });
  }
}

}  // namespace muster::gis
