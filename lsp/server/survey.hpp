// Which of the workspace's Muster files use which, as found at one moment.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "lang/project/stamp.hpp"

namespace muster::lsp {

struct Survey {
  struct File {
    std::string path, identity;
    bool isModel = false;
  };

  /// The paths of the models that reach the file of this identity, then those of such modules as nothing uses.
  std::vector<std::string> rootsUsing(const std::string& identity) const;

  std::vector<File> files;
  std::unordered_multimap<std::string, std::size_t> users;  ///< Places in `files`, by the identity of what they use.

  // It holds for as long as these stay the same.
  std::vector<std::pair<std::string, project::Stamp>> stamps;  ///< Of the folders, and the files that are not open.
  std::string openHeads;  ///< The paths, `model` lines and `use` lines of the open files.
};

}  // namespace muster::lsp
