#include "lang/primitives/joining.hpp"

#include <fmt/core.h>

namespace muster::primitives {

void Joining::add(Catalogue part) {
  whole_.faults.append_range(part.faults);
  for (const std::string& file : part.dependencies)
    if (dependencies_.insert(file).second) whole_.dependencies.push_back(file);
  Unit* const unit = part.units.empty() ? nullptr : &whole_.units.emplace_back(part.units.front());
  for (Input& input : part.inputs) {
    const auto [known, added] = inputs_.try_emplace(input.path, whole_.inputs.size());
    // A file that changed between two readings has no stamp that both would fit.
    if (!added && whole_.inputs[known->second].stamp != input.stamp) whole_.inputs[known->second].stamp = "changing";
    if (added) whole_.inputs.push_back(std::move(input));
    if (unit) unit->inputs.push_back(known->second);
  }
  if (!unit) return;
  for (Enum& each : part.enums)
    if (enums_.insert(each.name).second) whole_.enums.push_back(std::move(each));
  for (Class& each : part.classes)
    if (isNew(each.name, each.place, classes_))
      unit->provides.push_back(whole_.classes.emplace_back(std::move(each)).name);
  for (Member& each : part.functions)
    if (isNew(each.name, each.place, functions_))
      unit->provides.push_back(whole_.functions.emplace_back(std::move(each)).qualifiedName);
}

Catalogue Joining::finish() && {
  for (Class& bound : whole_.classes) omitUnboundReferences(bound.members);
  omitUnboundReferences(whole_.functions);
  // A header is read by several units, and a member by each class that inherits it.
  std::set<std::string> seen;
  std::erase_if(whole_.faults, [&](const Fault& fault) {
    return !seen.insert(fmt::format("{}:{}:{}", fault.place.file, fault.place.begin, fault.message)).second;
  });
  return std::move(whole_);
}

/// A header is seen by each unit that includes it. Anything else of the same name is a clash.
bool Joining::isNew(const std::string& name, const Place& place, std::map<std::string, Place>& places) {
  const auto [known, added] = places.try_emplace(name, place);
  if (const Place& first = known->second; first.file != place.file || first.begin != place.begin)
    whole_.faults.push_back({"invalid-primitive",
                             fmt::format("the name `{}` is taken already, in {}; rename one", name, first.file),
                             place});
  return added;
}

void Joining::omitUnboundReferences(std::vector<Member>& members) {
  std::erase_if(members, [&](const Member& member) {
    for (const auto& [name, type] : member.parameters) {
      if (type.kind != Type::Kind::Object || classes_.contains(type.name)) continue;
      const std::string message =
          fmt::format("a model cannot pass `{}` as `{}`, because `{}` has no marked member for an agent to bind", name,
                      type.spelling, type.name);
      whole_.faults.push_back({"invalid-primitive", message, member.place, member.name});
      return true;
    }
    return false;
  });
}

}  // namespace muster::primitives
