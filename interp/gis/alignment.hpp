// Chooses one system in metres for a model's space, whatever the order of its declarations, and brings each layer in.
#pragma once

#include "interp/data/gis.hpp"

namespace muster::gis {

/// See data::Gis::align.
void align(std::span<const data::MapLayer> layers, const model::Space* space, data::Inputs& inputs);

}  // namespace muster::gis
