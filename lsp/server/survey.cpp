#include "lsp/server/survey.hpp"

#include <algorithm>

namespace muster::lsp {

std::vector<std::string> Survey::rootsUsing(const std::string& identity) const {
  std::vector<std::size_t> reached;
  for (std::size_t place = 0; place < files.size(); ++place)
    if (files[place].identity == identity) reached.push_back(place);
  std::vector<bool> seen(files.size());
  for (const std::size_t place : reached) seen[place] = true;
  const auto addUsersOf = [&](const std::string& used) {
    const auto first = std::ssize(reached);
    for (auto [user, end] = users.equal_range(used); user != end; ++user) {
      if (!seen[user->second]) reached.push_back(user->second);
      seen[user->second] = true;
    }
    std::sort(reached.begin() + first, reached.end());
  };
  addUsersOf(identity);
  for (std::size_t next = 0; next < reached.size(); ++next) addUsersOf(files[reached[next]].identity);

  std::vector<std::string> models, modules;
  for (const std::size_t place : reached) {
    const File& file = files[place];
    if (file.isModel || !users.contains(file.identity)) (file.isModel ? models : modules).push_back(file.path);
  }
  models.insert(models.end(), modules.begin(), modules.end());
  return models;
}

}  // namespace muster::lsp
