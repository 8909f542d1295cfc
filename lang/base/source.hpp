// Places in source files. Offsets count UTF-8 bytes; lines and columns are worked out only for display.
#pragma once

#include <cstdint>
#include <string>

namespace muster {

/// Indexes the files of one model: Muster sources, C++ sources and the built-in library alike.
enum class FileId : std::uint32_t {};

struct SourceRange {
  FileId file{};
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  friend bool operator==(const SourceRange&, const SourceRange&) = default;
};

struct SourceFile {
  std::string path;
  std::string text;
};

}  // namespace muster
