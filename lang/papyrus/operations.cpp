#include "lang/papyrus/operations.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "lang/base/value_text.hpp"
#include "lang/papyrus/writing.hpp"

namespace muster::papyrus {
namespace {

using enum Stereotype;
using Elements = std::vector<const Element*>;

class OperationWriter {
 public:
  OperationWriter(const Plan& plan, std::vector<std::string>& warnings) : plan_(plan), warnings_(warnings) {}

  std::map<const Element*, std::string> write() {
    forEach(Supply, &OperationWriter::supply);
    forEach(Harvest, &OperationWriter::harvest);
    forEach(Perish, &OperationWriter::perish);
    forEach(Replicate, &OperationWriter::replicate);
    forEach(Move, &OperationWriter::move);
    forEach(Animat, &OperationWriter::wander);
    forEach(Emerge, &OperationWriter::emerge);
    return std::move(lines_);
  }

 private:
  void forEach(Stereotype stereotype, void (OperationWriter::*writeOne)(const Element&)) {
    const auto found = plan_.elements.find(stereotype);
    if (found == plan_.elements.end()) return;
    for (const Element* element : found->second) (this->*writeOne)(*element);
  }

  void leaveOut(const Element& operation, std::string_view why) {
    warnings_.push_back(fmt::format("{} is left out: {}", operation.title(), why));
  }

  /// A tag that has a meaning only from 0 up.
  std::optional<double> bounded(const Element& operation, const char* tag, double most = INFINITY) {
    const std::optional<double> given = operation.number(tag);
    if (!given || (*given >= 0 && *given <= most)) return given;
    const double taken = std::clamp(*given, 0.0, most);
    const std::string warning =
        fmt::format("`{}` of {} cannot be {}, and is now {}", tag, operation.title(), *given, taken);
    if (std::ranges::find(warnings_, warning) == warnings_.end()) warnings_.push_back(warning);
    return taken;
  }

  /// The links of these sorts that were carried over. Without any, the operation is reported as left out.
  Elements partners(const Element& operation, std::initializer_list<Stereotype> stereotypes, std::string_view what) {
    Elements found = operation.linked(stereotypes);
    std::erase_if(
        found, [&](const Element* other) { return !plan_.variables.contains(other) && !plan_.kinds.contains(other); });
    if (found.empty()) leaveOut(operation, fmt::format("it is linked to no {}", what));
    return found;
  }

  void warnOfSplit(const Element& operation, const Elements& sources, std::string_view what) {
    if (sources.size() < 2) return;
    warnings_.push_back(fmt::format("{} has several sources, and {} now applies to each by itself and not to their sum",
                                    operation.title(), what));
  }

  void add(const Element* animat, const Element& operation, const std::string& line) {
    const std::string heading = operation.comment.empty() ? operation.name : operation.name + ": " + operation.comment;
    lines_[animat] += commentLines("  // ", heading) + line;
  }

  const Variable& variable(const Element* element) const { return plan_.variables.at(element); }

  void supply(const Element& supply) {
    if (!plan_.variables.contains(&supply)) return;
    lines_[variable(&supply).animat] +=
        commentLines("  // ", supply.comment) + Tags()
                                                    .add("of", variable(supply.linked({Attribute})[0]).name)
                                                    .add("max_supply", bounded(supply, "maxSupply"))
                                                    .add("max_impact", bounded(supply, "maxImpact"))
                                                    .applying("Supply", variable(&supply).name);
  }

  void harvest(const Element& harvest) {
    const auto percent = bounded(harvest, "percentHarvested", 100), amount = bounded(harvest, "valueHarvested");
    if (percent.has_value() == amount.has_value()) {
      return leaveOut(harvest, "it needs exactly one of `percentHarvested` and `valueHarvested`");
    }
    const Elements sources = partners(harvest, {Supply, Spatial}, "Supply or Spatial");
    if (harvest.number("maxIntake")) warnOfSplit(harvest, sources, "`maxIntake`");
    for (const Element* receiver : partners(harvest, {Attribute}, "Attribute")) {
      for (const Element* source : sources) {
        const Variable& from = variable(source);
        add(variable(receiver).animat, harvest,
            Tags()
                .add("source", from.supply.empty() ? from.source() : from.kind + "." + from.supply)
                .add("into", variable(receiver).name)
                .add("percent", percent)
                .add("amount", amount)
                .add("max_intake", bounded(harvest, "maxIntake"))
                .add("scope", bounded(harvest, "scope"), 0)
                .applying("Harvest"));
      }
    }
  }

  /// DSL3S models switch off one side of a rule with a threshold that the attribute cannot reach.
  static void dropUnreachable(std::optional<double>& lower, std::optional<double>& upper, const Variable& tested,
                              bool inclusive) {
    const bool lowerOff = lower && tested.low && (inclusive ? lower < tested.low : lower <= tested.low);
    const bool upperOff = upper && tested.high && (inclusive ? upper > tested.high : upper >= tested.high);
    if (lowerOff && upper) lower.reset();
    if (upperOff && lower) upper.reset();
  }

  void perish(const Element& perish) {
    for (const Element* attribute : partners(perish, {Attribute}, "Attribute")) {
      std::optional<double> lower = perish.number("lowerThreshold").value_or(0),
                            upper = perish.number("upperThreshold");
      if (!upper && *lower < 0) upper = 0;
      dropUnreachable(lower, upper, variable(attribute), true);
      add(variable(attribute).animat, perish,
          Tags().add("on", variable(attribute).name).add("at_most", lower).add("at_least", upper).applying("Perish"));
    }
  }

  void replicate(const Element& replicate) {
    for (const Element* attribute : partners(replicate, {Attribute}, "Attribute")) {
      std::optional<double> lower = replicate.number("lowerThreshold");
      std::optional<double> upper = replicate.number("upperThreshold").value_or(0);
      dropUnreachable(lower, upper, variable(attribute), false);
      add(variable(attribute).animat, replicate,
          Tags()
              .add("on", variable(attribute).name)
              .add("above", upper)
              .add("below", lower)
              .add("toll", replicate.number("toll"), 0)
              .add("inheritance", replicate.number("inheritance"), 0)
              .applying("Replicate"));
    }
  }

  void move(const Element& move) {
    const Elements sources = partners(move, {Attribute, Spatial}, "Attribute or Spatial");
    for (const Element* animat : partners(move, {Animat}, "Animat")) {
      if (move.number("stop") && move.number("stop") != animat->number("stop")) {
        warnings_.push_back(fmt::format("`stop` of {} is left out: DSL3S heeds only the Animat's", move.title()));
      }
      for (const Element* source : sources) {
        add(animat, move,
            Tags()
                .add("source", variable(source).source())
                .add("weight", move.number("weight").value_or(0), 1)
                .add("scope", bounded(move, "scope"), 1)
                .add("stop", animat->number("stop"))
                .applying("Move"));
      }
    }
  }

  void wander(const Element& animat) {
    if (animat.flag("wanderer")) lines_[&animat] += Tags().applying("Wander");
  }

  void emerge(const Element& emerge) {
    const auto probability = emerge.number("probability");
    auto lower = emerge.number("lowerThreshold"), upper = emerge.number("upperThreshold");
    if (!probability && !lower && !upper) return leaveOut(emerge, "it has neither a probability nor a threshold");
    if (probability && (lower || upper)) {
      warnings_.push_back(fmt::format("the thresholds of {} are left out: it has a probability", emerge.title()));
      lower = upper = std::nullopt;
    }
    const Elements sources = partners(emerge, {Attribute, Spatial, Global}, "Attribute, Spatial or Global");
    if (!probability || emerge.flag("required"))
      warnOfSplit(emerge, sources, probability ? "`required`" : "its threshold");
    for (const Element* animat : partners(emerge, {Animat}, "Animat")) {
      for (const Element* source : sources) {
        add(animat, emerge,
            Tags()
                .add("source", variable(source).source())
                .add("probability", probability)
                .add("at_least", lower)
                .add("at_most", upper)
                .add("scope", bounded(emerge, "scope"), 0)
                .add("required", emerge.flag("required") ? "true" : "")
                .applying("Emerge"));
      }
    }
  }

  const Plan& plan_;
  std::vector<std::string>& warnings_;
  std::map<const Element*, std::string> lines_;
};

}  // namespace

Tags& Tags::add(std::string_view tag, std::string_view value) {
  if (!value.empty()) text_ += fmt::format("{}{} = {}", text_.empty() ? "" : ", ", tag, value);
  return *this;
}

Tags& Tags::add(std::string_view tag, std::optional<double> value, std::optional<double> byDefault) {
  return value && value != byDefault ? add(tag, formatReal(*value)) : *this;
}

std::string Tags::applying(std::string_view stereotype, std::string_view name) const {
  return fmt::format("  <<{}>>{}{}{}\n", stereotype, name.empty() ? "" : " ", name,
                     text_.empty() ? "" : " { " + text_ + " }");
}

std::map<const Element*, std::string> writeOperations(const Plan& plan, std::vector<std::string>& warnings) {
  return OperationWriter(plan, warnings).write();
}

}  // namespace muster::papyrus
