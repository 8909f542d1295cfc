#include "interp/runtime/origins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "interp/runtime/texts.hpp"

namespace muster::runtime {

struct Origins {
  struct Source {
    std::string name, path;
  };
  struct Origin {
    Word id, row, line;
    const Source* source;
  };
  std::map<const void*, Source> sources;  ///< The keys mean nothing after the start.
  std::vector<Origin> byId;
};

std::shared_ptr<Origins>& originsOf(World& world) {
  struct Part {
    explicit Part(World& /*world*/) {}
    std::shared_ptr<Origins> origins = std::make_shared<Origins>();
  };
  return world.part<Part>().origins;
}

void noteOrigin(Thread& thread) {
  World& world = *thread.world;
  if (world.globals[Step] != 0) return;
  Origins& origins = *originsOf(world);
  const auto& rows = *std::bit_cast<const RowSource*>(thread.activation.table);
  const Word row = thread.activation.row;
  const auto [source, isNew] = origins.sources.try_emplace(&rows.fileOf(row));
  if (isNew) source->second = {std::string(rows.declared->name), rows.fileOf(row)};
  origins.byId.push_back({world.globals[LastId], row, Word(rows.contents->lines[row]), &source->second});
}

std::string originsText(World& world, std::span<const Word> agents) {
  const std::vector<Origins::Origin>& origins = originsOf(world)->byId;
  std::string text;
  for (const Word agent : agents) {
    const int ids = world.layout.populations[populationOf(agent)].id;
    if (agent == 0 || ids < 0) continue;
    const Word id = world.array<Word>(ids)[slotOf(agent)];
    const auto found = std::ranges::lower_bound(origins, id, {}, &Origins::Origin::id);
    if (found != origins.end() && found->id == id)
      text += fmt::format("; {} came from {}", world.describe(agent),
                          rowText(found->source->name, found->source->path, found->row, found->line));
  }
  return text;
}

}  // namespace muster::runtime
