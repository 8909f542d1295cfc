// Makes one catalogue of those of several translation units.
#pragma once

#include <map>
#include <set>
#include <string>

#include "lang/primitives/catalogue.hpp"

namespace muster::primitives {

class Joining {
 public:
  /// What an earlier part has declared is left to that part.
  void add(Catalogue part);
  bool hasRead(const std::string& file) const { return dependencies_.contains(file); }
  Catalogue finish() &&;

 private:
  bool isNew(const std::string& name, const Place& place, std::map<std::string, Place>& places);
  void omitUnboundReferences(std::vector<Member>& members);

  Catalogue whole_;
  std::map<std::string, Place> classes_, functions_;
  std::set<std::string> enums_, dependencies_;
  std::map<std::string, std::uint32_t> inputs_;
};

}  // namespace muster::primitives
