#include "interp/native/cache.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"

namespace muster::native {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kFormatVersion = 1;
constexpr std::uintmax_t kMostCachedBytes = 256 << 20;
constexpr std::size_t kMostCachedFiles = 1000;

/// A file is this, the entries, and the bytes.
struct Header {
  std::uint64_t checksum;  ///< Of the key and all that follows.
  std::uint64_t version, entryCount;
};

std::uint64_t checksumOf(const std::string& key, std::string_view file) {
  file.remove_prefix(sizeof Header::checksum);
  return XXH3_64bits_withSeed(file.data(), file.size(), XXH3_64bits(key.data(), key.size()));
}

/// Removes the files that were used longest ago, as each change to a model or its params adds one.
void prune(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::directory_entry>> files;
  for (const fs::directory_entry& file : fs::directory_iterator(folder))
    files.emplace_back(file.last_write_time(), file);
  std::ranges::sort(files, std::greater());
  std::uintmax_t bytes = 0;
  for (std::size_t index = 1; index < files.size(); ++index) {
    bytes += files[index].second.file_size();
    if (bytes > kMostCachedBytes || index >= kMostCachedFiles) fs::remove(files[index].second);
  }
}

}  // namespace

std::string cacheKey(const ir::Program& program, Level level) {
  std::vector<std::uint64_t> words;
  const auto add = [&](auto... values) { (words.push_back(std::uint64_t(values)), ...); };
  const auto addAll = [&](const auto& values) {
    add(values.size());
    for (const auto value : values) add(value);
  };
  std::error_code missing;  // Loading the module will say so.
  const fs::path module = installationRoot() / "lib" / "muster" / fmt::format("{}.so", kModuleName);
  add(level, fs::file_size(module, missing), fs::last_write_time(module, missing).time_since_epoch().count());
  add(program.regions.size());
  for (const ir::Region& region : program.regions) add(region.invariant);
  for (const ir::Function& function : program.functions) {
    add(function.exported, function.parameterCount, function.code.size());
    addAll(function.registers);
    addAll(function.results);
    for (const ir::Instruction& step : function.code) {
      add(step.op, step.width, step.readOnly, step.rare, step.truth, step.target, step.stride, step.offset, step.region,
          step.site);
      addAll(step.results);
      addAll(step.labels);
      add(step.operands.size());
      for (const ir::Operand& operand : step.operands) add(int(operand.type) * 2 + operand.constant, operand.bits);
    }
  }
  const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size() * sizeof words[0]);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<Image> readCached(const std::string& key) try {
  const fs::path path = cacheFolder(kModuleName) / key;
  if (!fs::exists(path)) return std::nullopt;
  const std::string file = readFile(path);
  Header header{};
  if (file.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, file.data(), sizeof header);
  if (header.checksum != checksumOf(key, file) || header.version != kFormatVersion) return std::nullopt;
  const std::size_t entryBytes = header.entryCount * sizeof(std::uint64_t);
  Image image{.bytes = file.substr(sizeof header + entryBytes)};
  image.entries.resize(header.entryCount);
  std::memcpy(image.entries.data(), file.data() + sizeof header, entryBytes);
  std::error_code readOnly;
  fs::last_write_time(path, fs::file_time_type::clock::now(), readOnly);
  return image;
} catch (const std::exception&) {
  return std::nullopt;
}

void writeCached(const std::string& key, const Image& image) try {
  const Header header{0, kFormatVersion, image.entries.size()};
  std::string file(reinterpret_cast<const char*>(&header), sizeof header);
  file.append(reinterpret_cast<const char*>(image.entries.data()), image.entries.size() * sizeof(std::uint64_t));
  file += image.bytes;
  const std::uint64_t checksum = checksumOf(key, file);
  std::memcpy(file.data(), &checksum, sizeof checksum);
  const fs::path folder = cacheFolder(kModuleName);
  writeFileAtomically(folder / key, file);
  prune(folder);
} catch (const std::runtime_error&) {
  // The run does not need the cache, and another process may be pruning it too.
}

}  // namespace muster::native
