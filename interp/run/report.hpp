// `report.html`: one page that needs no other file, runs no script and asks nothing of the network.
#pragma once

#include "interp/run/history.hpp"
#include "interp/run/manifest.hpp"

namespace muster::run {

/// Up to the end of its opening paragraph. Both texts are plain.
std::string pageStart(std::string_view title, std::string_view purpose);

std::string reportPage(const Manifest& manifest, const History& history, const Ending& ending,
                       const std::optional<data::Lattice>& lattice);

}  // namespace muster::run
