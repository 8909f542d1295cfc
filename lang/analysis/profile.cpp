// Finds a Perish or a Replicate whose limits lie outside the range of its attribute.
#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "lang/analysis/checks.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::analysis {
namespace {

using namespace model;

/// Of a number that is written out.
std::optional<double> numberOf(const Expr* value) {
  if (!value) return std::nullopt;
  if (value->op == Op::Convert) return numberOf(value->operands[0]);
  if (value->op == Op::Negate)
    if (const auto inner = numberOf(value->operands[0])) return -*inner;
  if (value->op != Op::Literal) return std::nullopt;
  if (value->type->kind == TypeKind::Int) return double(value->integer());
  return value->type->kind == TypeKind::Real ? std::optional(value->real()) : std::nullopt;
}

/// One limit out of reach is how DSL3S says that there is none, so all must be.
void checkLimits(Findings& findings, const Application& application) {
  const Expr* on = valueNamed(application.values, "on");
  if (!on || !asAttribute(on->symbol())) return;
  const Attribute& attribute = *asAttribute(on->symbol());
  const double least = numberOf(attribute.bounds.low).value_or(-HUGE_VAL);
  const double most = numberOf(attribute.bounds.high).value_or(HUGE_VAL);
  const NamedValue* unreached = nullptr;
  for (const NamedValue& given : application.values) {
    if (given.name != "at_most" && given.name != "at_least" && given.name != "above" && given.name != "below") continue;
    const std::optional<double> limit = numberOf(given.value);
    if (!limit || (given.name == "at_most"    ? least <= *limit
                   : given.name == "at_least" ? most >= *limit
                   : given.name == "above"    ? most > *limit
                                              : least < *limit))
      return;
    unreached = &given;
  }
  if (!unreached) return;
  findings
      .report(Code::ConstantDecision, unreached->value->range,
              fmt::format("the range of `{}` keeps it from this limit, so this <<{}>> never acts", attribute.name,
                          application.stereotype->name))
      .notes.push_back({attribute.nameRange, "the range is set here"});
}

void checkApplication(Findings& findings, const Application& application) {
  if (!application.stereotype || !application.stereotype->builtIn) return;
  const std::string_view name = application.stereotype->name;
  if (name == "Perish" || name == "Replicate") checkLimits(findings, application);
}

}  // namespace

void checkProfile(Findings& findings) {
  for (const Kind* kind : findings.model.kinds)
    for (const Application* application : kind->applications) checkApplication(findings, *application);
  for (const LateApplication& late : findings.model.lateApplications) checkApplication(findings, *late.application);
}

}  // namespace muster::analysis
