#include "lang/primitives/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "lang/primitives/cache.hpp"
#include "lang/primitives/encoding.hpp"
#include "lang/primitives/process.hpp"

namespace muster::primitives {
namespace {

constexpr std::string_view kCache = "catalogues";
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

/// Unsaved text has an entry of its own, so that typing does not push out what the command line uses.
std::string keyOf(const Request& request) {
  return encode(Request{.files = request.files, .projectFlags = request.projectFlags}) +
         (request.overlays.empty() ? "saved" : "unsaved");
}

std::optional<Catalogue> recall(const CacheEntry& entry, const Request& request) {
  std::optional<Catalogue> catalogue = decodeCatalogue(entry.read().value_or(""));
  if (!catalogue) return std::nullopt;
  for (const Input& input : catalogue->inputs) {
    if (stampOf(input, request.overlays) != input.stamp) return std::nullopt;
  }
  return catalogue;
}

Catalogue readAfresh(const CacheEntry& entry, const Request& request, const std::function<bool()>& cancelled) {
  const Outcome outcome = runProgram({helperProgram(), "read"}, encode(request), kTimeLimit, cancelled);
  if (outcome.end == Outcome::End::Stopped) {
    throw std::runtime_error(fmt::format("Clang was stopped after {} seconds", kTimeLimit.count()));
  }
  if (outcome.end == Outcome::End::Failed && !outcome.output.empty()) throw std::runtime_error(outcome.output);
  std::optional<Catalogue> catalogue = decodeCatalogue(outcome.output);
  if (!catalogue) throw std::runtime_error("Clang crashed or ran out of memory on it, or on a file used with it");
  entry.fill(outcome.output);
  return std::move(*catalogue);
}

}  // namespace

Catalogue readCatalogue(const Request& request, const std::function<bool()>& cancelled) {
  if (request.files.empty()) return {};
  const Request normal = normalised(request);
  try {
    const CacheEntry entry = entryFor(kCache, keyOf(normal));
    std::optional<Catalogue> known = recall(entry, normal);
    return known ? std::move(*known) : readAfresh(entry, normal, cancelled);
  } catch (const std::runtime_error& error) {
    const std::string message = fmt::format("this C++ cannot be read: {}", error.what());
    return {.faults = {{"cpp-error", message, {normal.files.front()}}}, .dependencies = normal.files};
  }
}

}  // namespace muster::primitives
