// Keeps two runs or experiments from writing in one folder. The system lifts the lock however the process ends.
#pragma once

#include <string>

namespace muster::run {

class FolderLock {
 public:
  /// Makes the folder if need be, but does not yet lock it. Throws std::invalid_argument if it cannot be written in.
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// False while another process holds it. A file system without locks refuses nobody.
  bool tryToTake() const;

 private:
  int descriptor_;
};

}  // namespace muster::run
