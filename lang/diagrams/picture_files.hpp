// Diagrams as files. A comment in each shows that Muster drew it, and so may draw over it.
#pragma once

#include <string>
#include <string_view>

namespace muster::diagrams {

struct PictureFormat {
  std::string_view name;  ///< As `render` takes it.
  std::string_view comment;
  std::string_view before;  ///< The comment goes before the last of these, or else at the end.
};

/// By the ending of the name. Throws std::invalid_argument.
const PictureFormat& pictureFormatOf(const std::string& path);

std::string withSignature(std::string picture, const PictureFormat& format);
bool hasSignature(std::string_view picture);

}  // namespace muster::diagrams
