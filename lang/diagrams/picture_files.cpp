#include "lang/diagrams/picture_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

namespace muster::diagrams {
namespace {

using namespace std::string_view_literals;

constexpr PictureFormat kFormats[] = {
    {"svg", "<!-- Drawn by Muster -->\n"},
    {"dot", "// Drawn by Muster\n"},
    {"pdf", "% Drawn by Muster\n", "startxref"},
    // A whole chunk: its length, its type, a keyword with its text, and their checksum.
    {"png", "\0\0\0\x17tEXtComment\0Drawn by Muster\xB5\x6B\xDF\x27"sv, "\0\0\0\0IEND"sv},
};

}  // namespace

const PictureFormat& pictureFormatOf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
  for (const PictureFormat& format : kFormats)
    if (extension == fmt::format(".{}", format.name)) return format;
  throw std::invalid_argument(fmt::format("a diagram's name must end in .svg, .png, .pdf or .dot, unlike `{}`", path));
}

std::string withSignature(std::string picture, const PictureFormat& format) {
  picture.insert(std::min(picture.rfind(format.before), picture.size()), format.comment);
  return picture;
}

bool hasSignature(std::string_view picture) { return picture.contains("Drawn by Muster"); }

}  // namespace muster::diagrams
