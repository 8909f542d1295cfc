// Many formats of maps spread one layer over several files, of which a model names only one.
#pragma once

#include <string>
#include <vector>

namespace muster::data {

/// The path, then the others whose content goes into what is read from it, whether or not they exist: a shapefile's
/// .dbf, for instance. A geodatabase is a folder, and stands for the files in it.
std::vector<std::string> withCompanions(const std::string& path);

}  // namespace muster::data
