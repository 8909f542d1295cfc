#include "lang/base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>

#include "lang/base/memory.hpp"

namespace muster {
namespace {

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  operator int() const { return number_; }

 private:
  int number_;
};

std::string causeOf(int error) {
  if (error == ENOENT) return "there is no such file";
  if (error == EISDIR) return "it is a folder";
  std::string cause = std::generic_category().message(error);
  cause[0] = char(std::tolower(cause[0]));
  return cause;
}

bool writeAll(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(std::size_t(written));
  }
  return true;
}

}  // namespace

FileError::FileError(std::string_view verb, const std::string& path, std::string why)
    : std::runtime_error(fmt::format("cannot {} `{}`: {}", verb, path, why)), cause(std::move(why)) {}

std::string readFile(const std::string& path, std::size_t limit) {
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) throw FileError("read", path, causeOf(errno));
  if (S_ISDIR(status.st_mode)) throw FileError("read", path, causeOf(EISDIR));
  if (!S_ISREG(status.st_mode)) throw FileError("read", path, "it is not an ordinary file");
  if (std::size_t(status.st_size) > limit)
    throw FileError("read", path, fmt::format("it is larger than the limit of {} MiB", limit >> 20));
  std::string content;
  reserveToFill(content, std::size_t(status.st_size));
  content.resize(std::size_t(status.st_size));
  for (std::size_t filled = 0; filled < content.size();) {
    const ssize_t count = read(file, content.data() + filled, content.size() - filled);
    if (count < 0 && errno != EINTR) throw FileError("read", path, causeOf(errno));
    if (count == 0) content.resize(filled);
    if (count > 0) filled += std::size_t(count);
  }
  return content;
}

void writeFileAtomically(const std::string& path, std::string_view content) {
  namespace fs = std::filesystem;
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const Descriptor device(path, O_WRONLY);
    if (device < 0 || !writeAll(device, content)) throw FileError("write", path, causeOf(errno));
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) throw FileError("write", path, causeOf(errno));

  std::error_code error;
  const fs::path target = exists ? fs::canonical(path, error) : fs::absolute(path, error);
  if (!error) fs::create_directories(target.parent_path(), error);
  if (error) throw FileError("write", path, causeOf(error.value()));

  static std::atomic<unsigned> drafts;
  const fs::path draft = target.parent_path() / fmt::format(".muster-{}-{}.tmp", getpid(), drafts++);
  const Descriptor file(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (file < 0) throw FileError("write", path, causeOf(errno));
  // Waiting for the disk is slow, and is needed only so that a power cut cannot lose the old content too.
  if ((exists && fchmod(file, old.st_mode & 07777) != 0) || !writeAll(file, content) || (exists && fsync(file) != 0) ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int failure = errno;
    unlink(draft.c_str());
    throw FileError("write", path, causeOf(failure));
  }
}

}  // namespace muster
