#include "lang/primitives/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "lang/primitives/cache.hpp"
#include "lang/primitives/encoding.hpp"
#include "lang/primitives/joining.hpp"
#include "lang/primitives/process.hpp"

namespace muster::primitives {
namespace {

constexpr std::chrono::seconds kTimeLimit(60);

/// With absolute paths, each file once, and only the overlays that differ from the disk.
Request normalised(const Request& request) {
  Request result{.projectFlags = request.projectFlags};
  for (const std::string& file : request.files) {
    const std::string path = absolutePath(file);
    if (std::find(result.files.begin(), result.files.end(), path) == result.files.end()) result.files.push_back(path);
  }
  for (const SourceFile& overlay : request.overlays) {
    if (contentOf(overlay.path) != overlay.text) result.overlays.push_back({absolutePath(overlay.path), overlay.text});
  }
  return result;
}

class Reading {
 public:
  Reading(Request request, const std::function<bool()>& cancelled)
      : request_(std::move(request)), cancelled_(cancelled) {}

  Catalogue whole() {
    return remembered("catalogues", planning(), [this] { return joined(); });
  }

 private:
  Job planning() const { return {{.files = request_.files, .projectFlags = request_.projectFlags}}; }

  /// Sources come first, so that a header needs no unit of its own when one of them includes it.
  Catalogue joined() {
    Catalogue plan = fromClang(planning());
    std::vector<Unit> sources, headers;
    for (Unit& unit : std::exchange(plan.units, {}))
      if (isReadable(unit.files.front(), plan)) (isSource(unit.files.front()) ? sources : headers).push_back(unit);
    Joining joining;
    joining.add(std::move(plan));

    std::vector<Catalogue> parts(sources.size());
    onAllProcessors(sources.size(), [&](std::size_t place) { parts[place] = fromClang({.unit = {sources[place]}}); });
    for (std::size_t place = 0; place < sources.size(); ++place)
      if (!joining.hasRead(sources[place].files.front())) joining.add(std::move(parts[place]));

    std::erase_if(headers, [&](const Unit& unit) { return joining.hasRead(unit.files.front()); });
    for (const Unit& other : headers | std::views::drop(1)) headers.front().files.push_back(other.files.front());
    if (!headers.empty()) joining.add(fromClang({.unit = {headers.front()}}));
    joining.add({.dependencies = request_.files});
    return std::move(joining).finish();
  }

  bool isReadable(const std::string& file, Catalogue& plan) {
    const std::string& stamp = plan.inputs.emplace_back(file, false, stampNow({file})).stamp;
    const char* fault = stamp.empty() || stamp == "folder" || stamp == "unreadable" ? "this C++ file cannot be read"
                        : file.find_first_of("\"\n\r") != file.npos
                            ? "C++ cannot include a path with a `\"` or a line end"
                            : nullptr;
    if (fault) plan.faults.push_back({"cpp-error", fault, {file}});
    return !fault;
  }

  /// A job that Clang does not finish gives a fault, and may do better another time.
  Catalogue fromClang(const Job& job) try {
    return remembered("units", job, [&] { return runHelper(job); });
  } catch (const std::runtime_error& error) {
    unfinished_ = true;
    const std::vector<std::string>& files = job.unit.empty() ? job.request.files : job.unit.front().files;
    return {.faults = {{"cpp-error", fmt::format("this C++ cannot be read: {}", error.what()), {files.front()}}}};
  }

  Catalogue runHelper(Job job) {
    job.request.overlays = request_.overlays;
    if (stopped_) throw std::runtime_error("Clang was stopped");
    const Outcome outcome =
        runProgram({helperProgram(), "read"}, encode(job), kTimeLimit, [this] { return isCancelled(); });
    if (outcome.end == Outcome::End::Stopped)
      throw std::runtime_error(fmt::format("Clang was stopped after {} seconds", kTimeLimit.count()));
    if (outcome.end == Outcome::End::Failed && !outcome.output.empty()) throw std::runtime_error(outcome.output);
    std::optional<Catalogue> catalogue = decodeCatalogue(outcome.output);
    if (!catalogue) throw std::runtime_error("Clang crashed or ran out of memory on it, or on a file used with it");
    return std::move(*catalogue);
  }

  /// Unsaved text has an entry of its own, so that typing does not push out what the command line uses.
  Catalogue remembered(std::string_view cache, const Job& job, const std::function<Catalogue()>& make) {
    const CacheEntry saved = entryFor(cache, encode(job)), unsaved = entryFor(cache, encode(job) + "unsaved");
    for (const CacheEntry* entry : {&saved, &unsaved}) {
      std::optional<Catalogue> known = decodeCatalogue(entry->read().value_or(""));
      if (known &&
          std::ranges::all_of(known->inputs, [&](const Input& input) { return stampNow(input) == input.stamp; }))
        return std::move(*known);
    }
    Catalogue made = make();
    if (!job.unit.empty() || !unfinished_) (request_.overlays.empty() ? saved : unsaved).fill(encode(made));
    return made;
  }

  /// Units share most of their headers.
  std::string stampNow(const Input& input) {
    const std::scoped_lock lock(mutex_);
    const auto [known, added] = stamps_.try_emplace({input.path, input.system});
    if (added) known->second = stampOf(input, request_.overlays);
    return known->second;
  }

  bool isCancelled() {
    const std::scoped_lock lock(mutex_);
    return stopped_ = stopped_ || (cancelled_ && cancelled_());
  }

  const Request request_;
  const std::function<bool()>& cancelled_;
  std::mutex mutex_;
  std::map<std::pair<std::string, bool>, std::string> stamps_;
  std::atomic<bool> stopped_ = false, unfinished_ = false;
};

}  // namespace

Catalogue readCatalogue(const Request& request, const std::function<bool()>& cancelled) {
  return request.files.empty() ? Catalogue() : Reading(normalised(request), cancelled).whole();
}

}  // namespace muster::primitives
