// Runs each `verify` block on a run of its own.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/coverage.hpp"
#include "cli/files.hpp"
#include "cli/json.hpp"
#include "cli/messages.hpp"
#include "cli/run_output.hpp"
#include "cli/run_setup.hpp"
#include "interp/run/prepared_model.hpp"
#include "interp/run/session.hpp"
#include "interp/run/stopwatch.hpp"
#include "interp/vm/vm.hpp"
#include "lang/base/text.hpp"

namespace muster::cli {
namespace {

constexpr std::string_view kJunitOpening = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"muster\">\n";

struct Result {
  std::string title;
  Place place;
  std::optional<std::string> failure;
  std::optional<Place> failedAt;
  double seconds = 0;
};

Place placeOf(const model::Model& model, SourceRange range) {
  TerminalRenderer renderer(model.files);
  return {renderer, *model.files[std::size_t(range.file)], range};
}

void runVerification(project::Loader& loader, const TestOptions& options, const std::string& path, std::size_t number,
                     Coverage& coverage, Result& result) {
  project::Request request{.path = path};
  request.overrides.verification = number;
  const project::Project project = loader.load(request);
  const model::Model& model = project.model();
  const auto fail = [&](const simulation::RunError& error) {
    result.failure = fmt::format("{} (step {})", error.what(), error.step);
    if (!error.stack.empty()) result.failedAt = placeOf(model, error.stack[0].range);
    if (options.format == "text") showRunError(model, error);
  };
  if (hasErrors(project.checked.diagnostics)) {
    showFaults(project);
    result.failure = "its `set` gives the model errors";
    return;
  }
  std::fflush(stdout);
  const RunOutput divertsWhatPrimitivesPrint;
  try {
    const run::PreparedModel prepared(project.checked.model,
                                      {.counts = true, .verification = &model.verifications[number]});
    const auto engine = vm::makeEngine(prepared.compiled->program());
    simulation::Simulation simulation(*prepared.compiled, {.seed = options.seed, .log = say});
    try {
      simulation.start(*engine);
    } catch (const simulation::RunError& error) {
      fail(error);
    }
    coverage.add(simulation.counts());
  } catch (const simulation::RunError& error) {
    fail(error);
  } catch (const data::InputError& error) {
    simulation::RunError placed(error.what());
    placed.stack.push_back({"data", error.range});
    fail(placed);
  } catch (const std::runtime_error& error) {
    // Its C++ cannot be built, which need not keep other models from their tests.
    fail(simulation::RunError(error.what()));
  }
}

void reportCoverage(const model::Model& model, const Coverage& coverage, bool lists) {
  const auto [missed, all] = coverage.missedIn(model);
  if (all == 0) return;
  print(fmt::format("  reached {} of the {} nodes, states and arrows{}\n", all - missed.size(), all,
                    missed.empty() || lists ? "" : "; --coverage lists the rest"));
  TerminalRenderer renderer(model.files);
  for (std::size_t place = 0; lists && place < missed.size(); ++place)
    print(printable(fmt::format("  {}: no test reached the {}", renderer.place(missed[place].range),
                                missed[place].description)) +
          "\n");
}

std::string junitOf(const std::vector<std::pair<std::string, std::vector<Result>>>& suites) {
  std::string xml(kJunitOpening);
  const auto text = [](std::string_view plain) { return escapeMarkup(printable(plain)); };
  for (const auto& [path, results] : suites) {
    const auto failures =
        std::ranges::count_if(results, [](const Result& result) { return result.failure.has_value(); });
    xml +=
        fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\">\n", text(path), results.size(), failures);
    for (const Result& result : results) {
      xml += fmt::format("    <testcase name=\"{}\" classname=\"{}\" file=\"{}\" line=\"{}\" time=\"{:.3f}\">",
                         text(result.title), text(path), text(result.place.file), result.place.line, result.seconds);
      if (result.failure) xml += fmt::format("<failure message=\"{}\"/>", text(*result.failure));
      xml += "</testcase>\n";
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

Json jsonOf(const std::string& path, const Result& result, bool ran) {
  Json::Members members = result.place.members();
  members.insert(members.end(), {{"model", path}, {"title", result.title}});
  if (ran) members.insert(members.end(), {{"status", result.failure ? "failed" : "ok"}, {"seconds", result.seconds}});
  if (result.failure) members.emplace_back("message", *result.failure);
  if (result.failedAt) members.emplace_back("failed_at", Json::object(result.failedAt->members()));
  return Json::object(members);
}

std::vector<Result> testModel(project::Loader& loader, const TestOptions& options, const std::string& path,
                              const model::Model& model) {
  const bool speaks = options.format == "text";
  std::vector<Result> results;
  Coverage coverage;
  for (std::size_t number = 0; number < model.verifications.size(); ++number) {
    const model::Verification& verification = model.verifications[number];
    // The tests of a model that this one uses are that model's own.
    const auto file = std::size_t(verification.range.file);
    const std::string& holder = model.files[file]->path;
    if (project::identityOf(holder) != project::identityOf(path) && project::isModel(*loader.parse(holder))) continue;
    if (options.only && *options.only != verification.title) continue;
    if (speaks && results.empty()) print(printable(path) + "\n");
    Result& result =
        results.emplace_back(Result{std::string(verification.title), placeOf(model, verification.titleRange)});
    const run::Stopwatch stopwatch;
    if (!options.list) runVerification(loader, options, path, number, coverage, result);
    result.seconds = stopwatch.seconds();
    const char* verdict = result.failure ? "FAILED  " : "ok      ";
    if (speaks) print(fmt::format("  {}{}\n", options.list ? "" : verdict, printable(result.title)));
    std::fflush(stdout);
  }
  if (speaks && !options.list && !results.empty()) reportCoverage(model, coverage, options.coverage);
  return results;
}

/// A module's tests run with each model that uses it, which may be none.
void noteUntested(project::Loader& loader, const std::vector<std::string>& paths, const std::set<std::string>& used) {
  for (const std::string& path : paths) {
    if (project::isCppPath(path) || used.contains(project::identityOf(path))) continue;
    if (std::ranges::contains(loader.parse(path)->root->children(), syntax::NodeKind::Verify, &syntax::Node::kind))
      say(fmt::format("{}: its tests are left out, as it is a module that none of these models uses", path));
  }
}

}  // namespace

int testModels(const TestOptions& options) {
  run::enlargeStack();
  project::Loader loader;
  std::vector<std::pair<std::string, std::vector<Result>>> suites;
  const std::vector<std::string> paths = sourcesNamedBy(options.paths);
  const auto isOurs = [](std::string_view content) { return content.starts_with(kJunitOpening); };
  if (!options.junit.empty()) guardOutput(options.junit, paths, isOurs);
  int status = kSuccess;
  std::vector<Json> answers;
  std::set<std::string> used;
  std::size_t failed = 0;
  for (const std::string& path : paths) {
    if (project::isCppPath(path) || !project::isModel(*loader.parse(path))) continue;
    const project::Project project = loader.load({.path = path});
    for (const auto& source : project.sources) used.insert(project::identityOf(source->source.path));
    if (hasErrors(project.checked.diagnostics) && !options.list) {
      status = showFaults(project);
      const Diagnostic& first = *std::ranges::find(project.checked.diagnostics, Severity::Error, &Diagnostic::severity);
      suites.push_back(
          {path,
           {{"the model has no errors", placeOf(project.model(), {FileId(project.sources.size() - 1)}),
             "the model has errors, of which the first is: " + first.message, placeOf(project.model(), first.range)}}});
    } else {
      suites.emplace_back(path, testModel(loader, options, path, project.model()));
    }
    for (const Result& result : suites.back().second) {
      answers.push_back(jsonOf(path, result, !options.list));
      failed += result.failure ? 1 : 0;
    }
  }
  noteUntested(loader, paths, used);
  if (options.format == "json") print(Json::array(answers).line());
  if (!options.junit.empty()) writeOutput(options.junit, junitOf(suites), paths, isOurs);
  if (options.list) return status;
  if (answers.empty())
    return complain(options.only ? "no `verify` block has that title" : "no model there has a `verify` block",
                    kFailure);
  if (options.format == "text")
    print(fmt::format("{} of {} passed\n", answers.size() - failed, counted(answers.size(), "test")));
  return failed > 0 ? kFailure : status;
}

}  // namespace muster::cli
