// What a model has to offer for a kind, a tag or a probe, in completion and in the forms of the class diagram.
#pragma once

#include "lsp/features/snapshot.hpp"

namespace muster::features {

/// True of any kind but a stereotype and the world.
bool isAgentKind(const model::Symbol& symbol);

/// True of a tag that an application must give.
bool isRequiredTag(const model::Attribute& attribute);

/// A stereotype's tags, inherited ones too.
std::vector<const model::Attribute*> tagsOf(const model::Kind& stereotype);

/// The values that a tag could be given on a carrier, where they are few enough to list.
std::vector<std::string> valuesForTag(const Snapshot& snapshot, const model::Kind* carrier,
                                      const model::Attribute& tag);

/// Likely values for a probe: the count of each kind, and the mean of each of its numbers.
std::vector<std::string> measuresOf(const Snapshot& snapshot);

}  // namespace muster::features
