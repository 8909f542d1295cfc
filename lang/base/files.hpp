// Reading and writing whole files. Both throw FileError, whose message names the file and the cause.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace muster {

struct FileError : std::runtime_error {
  FileError(std::string_view verb, const std::string& path, std::string cause);
  std::string cause;  ///< The end of the message: "it is a folder".
};

/// Refuses what is not an ordinary file (a pipe could block for ever), and a file larger than `limit` bytes.
std::string readFile(const std::string& path, std::size_t limit = std::size_t{1} << 30);

/// Leaves either the old content or all of the new. Makes missing folders, follows links and keeps permissions.
/// A device or pipe, such as /dev/stdout, is simply written to.
void writeFileAtomically(const std::string& path, std::string_view content);

}  // namespace muster
