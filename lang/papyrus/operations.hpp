// Writes DSL3S operations as applications of the spatial profile.
#pragma once

#include "lang/papyrus/plan.hpp"

namespace muster::papyrus {

/// The tagged values of one application. Those that are unset or at their default are left out.
class Tags {
 public:
  Tags& add(std::string_view tag, std::string_view value);
  Tags& add(std::string_view tag, std::optional<double> value, std::optional<double> byDefault = std::nullopt);
  /// An indented line, such as `<<Supply>> meat { of = energy }`.
  std::string applying(std::string_view stereotype, std::string_view name = {}) const;

 private:
  std::string text_;
};

/// The lines of each Animat's operations, in the order in which they act.
std::map<const Element*, std::string> writeOperations(const Plan& plan, std::vector<std::string>& warnings);

}  // namespace muster::papyrus
