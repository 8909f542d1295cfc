#include "interp/gis/ascii_grid.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "lang/base/text.hpp"

namespace muster::gis {
namespace {

bool isSpace(char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\x1A'; }

bool isHeaderKey(std::string_view word) {
  if (word.starts_with(kByteOrderMark)) word.remove_prefix(kByteOrderMark.size());
  for (const std::string_view key : {"ncols", "nrows", "xll", "yll", "cellsize", "dx", "dy", "nodata"}) {
    if (word.size() >= key.size() && strncasecmp(word.data(), key.data(), key.size()) == 0) return true;
  }
  return false;
}

bool isNumber(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
  return word == "null" || (error == std::errc() && end == word.data() + word.size());
}

}  // namespace

void checkAsciiGrid(const std::string& path, std::int64_t cells) {
  std::ifstream file(path, std::ios::binary);
  std::int64_t values = 0, number = 0;
  bool afterKey = false;
  for (std::string line; std::getline(file, line);) {
    ++number;
    std::replace(line.begin(), line.end(), ',', '.');  // GDAL takes either for the decimal mark.
    auto start = std::find_if_not(line.begin(), line.end(), isSpace);
    for (int column = 1; start != line.end(); ++column) {
      const std::string_view word(start, std::find_if(start, line.end(), isSpace));
      start = std::find_if_not(start + word.size(), line.end(), isSpace);
      const bool key = values == 0 && !afterKey && isHeaderKey(word);
      if (!key && !isNumber(word)) {
        throw std::runtime_error(
            fmt::format("line {}, column {}: `{}` is not a number; a cell without data holds the "
                        "number given as NODATA_value",
                        number, column, word.substr(0, 60)));
      }
      values += !key && !afterKey;
      afterKey = key;
    }
  }
  if (values == cells) return;
  throw std::runtime_error(
      fmt::format("it is damaged or cut short: it has {} values where its header promises {}", values, cells));
}

}  // namespace muster::gis
