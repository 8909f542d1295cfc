#include "interp/data/row_source.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <string.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "interp/data/delimited.hpp"
#include "interp/data/gis.hpp"
#include "lang/base/data_formats.hpp"
#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"

namespace muster::data {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kOpeningBytes = 1 << 20;

/// Whole lines, so that no character is cut in two.
std::string readOpening(const std::string& path) {
  std::string bytes(kOpeningBytes, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), kOpeningBytes);
  const std::size_t end = bytes.find_last_of("\r\n", kOpeningBytes - 2) + 1;
  if (end == 0) return readFile(path);
  bytes.resize(bytes.starts_with("\xFF\xFE") ? end + end % 2 : end);
  return bytes;
}

std::string readText(const std::string& path, const model::Reading& reading, Portion portion) {
  std::string bytes;
  try {
    bytes = portion == Portion::Opening && fs::file_size(path) > kOpeningBytes ? readOpening(path) : readFile(path);
  } catch (const FileError& error) {
    throw std::runtime_error(error.cause);
  }
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw std::runtime_error("it is a workbook under the name of a text file: end its name in .xlsx, .ods or .xls");
  }
  std::string text = decodeText(std::move(bytes), reading.encoding);
  if (text.contains('\0')) {
    throw std::runtime_error(
        "it holds zero bytes, so it is damaged or is not a text table; if it is UTF-16, add `encoding = \"UTF-16LE\"`");
  }
  return text;
}

}  // namespace

void requireLocalFile(const std::string& path) {
  if (path.starts_with("/vsi") || path.contains(":/")) {
    if (!fs::exists(path)) throw std::runtime_error("there is no such file, and only local files are read");
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) throw std::runtime_error("there is no such file");
  if (error) throw std::runtime_error(error.message());
  if (fs::is_directory(status) && path.ends_with(".gdb")) return;
  if (fs::is_directory(status)) throw std::runtime_error("it is a folder");
  if (!fs::is_regular_file(status)) throw std::runtime_error("it is not an ordinary file");
  if (!std::ifstream(path)) throw std::runtime_error("there is no permission to read it");
  if (fs::file_size(path) == 0) throw std::runtime_error("it is empty");
}

std::unique_ptr<RowSource> openRows(const std::string& path, const model::Reading& reading, Portion portion) {
  requireLocalFile(path);
  switch (dataFormatOf(path)) {
    case DataFormat::Delimited: return delimitedRows(readText(path, reading, portion));
    case DataFormat::Workbook: return gis().openWorkbook(path);
    case DataFormat::VectorLayer: return gis().openVectors(path, reading);
    case DataFormat::Raster: break;
  }
  throw std::runtime_error("it is a raster, so declare it with `raster` and not `data`");
}

std::vector<std::string> filesMatching(const std::string& path) {
  const fs::path pattern(path);
  std::string name;
  for (const char letter : pattern.filename().string()) {
    if (letter == '[' || letter == '?' || letter == '\\') name += '\\';
    name += letter;
  }
  if (!name.contains('*')) return {path};
  if (dataFormatOf(path) == DataFormat::VectorLayer) throw std::runtime_error("a `*` can join tables but not layers");
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(fs::absolute(pattern).parent_path(), error)) {
    const fs::path found = entry.path().filename();
    if (fnmatch(name.c_str(), found.c_str(), FNM_PERIOD) == 0) paths.push_back(pattern.parent_path() / found);
  }
  if (paths.empty()) throw std::runtime_error("no file has such a name");
  std::sort(paths.begin(), paths.end(),
            [](const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

}  // namespace muster::data
