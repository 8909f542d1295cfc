#include "lang/primitives/clang/files.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include "lang/primitives/cache.hpp"

namespace muster::primitives {
namespace {
namespace vfs = llvm::vfs;

llvm::IntrusiveRefCntPtr<vfs::FileSystem> diskUnder(const std::vector<SourceFile>& overlays) {
  auto unsaved = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const SourceFile& overlay : overlays) {
    unsaved->addFile(overlay.path, 0, llvm::MemoryBuffer::getMemBufferCopy(overlay.text));
  }
  auto layers = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::getRealFileSystem());
  layers->pushOverlay(unsaved);
  return layers;
}

}  // namespace

RecordedFiles::RecordedFiles(const std::vector<SourceFile>& overlays)
    : ProxyFileSystem(diskUnder(overlays)), overlays_(overlays) {}

llvm::ErrorOr<vfs::Status> RecordedFiles::status(const llvm::Twine& path) {
  if (recording) record(path.str());
  return ProxyFileSystem::status(path);
}

llvm::ErrorOr<std::unique_ptr<vfs::File>> RecordedFiles::openFileForRead(const llvm::Twine& path) {
  const llvm::ErrorOr<vfs::Status> found = status(path);
  if (found && found->isOther()) return std::make_error_code(std::errc::operation_not_supported);
  return ProxyFileSystem::openFileForRead(path);
}

std::optional<std::string> RecordedFiles::read(const std::string& path) {
  record(path);
  const auto buffer = getBufferForFile(path);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

// The stamp is taken before the file is read, so a change in between can only cause it to be read again.
void RecordedFiles::record(const std::string& path) {
  if (!path.starts_with('/') || inputs_.contains(path)) return;
  Input input{.path = path, .system = path.starts_with("/usr/include/") || path.starts_with("/usr/lib/")};
  input.stamp = stampOf(input, overlays_);
  inputs_[path] = input;
}

std::vector<Input> RecordedFiles::inputs() const {
  std::vector<Input> all;
  for (const auto& [path, input] : inputs_) all.push_back(input);
  return all;
}

}  // namespace muster::primitives
