#include "lsp/server/catalogues.hpp"

#include <condition_variable>
#include <mutex>

#include "lang/project/project.hpp"

namespace muster::lsp {
namespace {

/// Clang is not started for each key that is pressed in a header.
void waitForPause(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(150), [] { return false; });
}

}  // namespace

Catalogues::Catalogues(Post post, std::function<void(const Files&)> arrived)
    : post_(std::move(post)), arrived_(std::move(arrived)) {}

Catalogues::Answer Catalogues::get(const Files& files, const std::function<primitives::Request()>& request) {
  Entry& entry = entries_[files];
  if (std::exchange(entry.due, false)) {
    for (const std::string& file : files) entry.dependencies.insert(project::identityOf(file));
    const bool again = entry.catalogue || entry.awaited != 0;
    entry.awaited = ++readings_;
    entry.reader = std::jthread([this, again, reading = entry.awaited, request = request()](std::stop_token stop) {
      if (again) waitForPause(stop);
      if (stop.stop_requested()) return;
      auto catalogue = std::make_shared<const primitives::Catalogue>(
          primitives::readCatalogue(request, [&] { return stop.stop_requested(); }));
      if (!stop.stop_requested())
        post_([this, files = request.files, reading, catalogue] { accept(files, reading, catalogue); });
    });
  }
  return {entry.catalogue, entry.awaited == 0};
}

void Catalogues::accept(const Files& files, std::uint64_t reading,
                        std::shared_ptr<const primitives::Catalogue> catalogue) {
  const auto found = entries_.find(files);
  if (found == entries_.end() || found->second.awaited != reading) return;
  Entry& entry = found->second;
  entry.awaited = 0;
  for (const std::string& file : catalogue->dependencies) entry.dependencies.insert(project::identityOf(file));
  entry.catalogue = std::move(catalogue);
  arrived_(files);
}

void Catalogues::changed(const std::string& identity) {
  for (auto& [files, entry] : entries_) {
    // What a reading under way will turn out to include is not known yet.
    const bool mayInclude = entry.awaited != 0 && project::isCppPath(identity);
    entry.due |= mayInclude || entry.dependencies.contains(identity);
  }
}

void Catalogues::keepOnly(const std::set<Files>& wanted) {
  std::erase_if(entries_, [&](const auto& entry) { return !wanted.contains(entry.first); });
}

}  // namespace muster::lsp
