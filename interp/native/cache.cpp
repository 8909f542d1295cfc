#include "interp/native/cache.hpp"

#include <fmt/core.h>

#include "lang/base/cache.hpp"
#include "lang/base/installation.hpp"

namespace muster::native {
namespace {

namespace fs = std::filesystem;

/// An entry is the number of functions, the offset of each, and the machine code.
constexpr std::uint64_t kFormatVersion = 2;
constexpr std::size_t kWord = sizeof(std::uint64_t);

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
  add(kFormatVersion, level, fs::file_size(module, missing),
      fs::last_write_time(module, missing).time_since_epoch().count());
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
  return digestOf({reinterpret_cast<const char*>(words.data()), words.size() * kWord});
}

std::optional<Image> readCached(const std::string& key) {
  const std::optional<std::string> content = CacheEntry(kModuleName, key).read();
  if (!content) return std::nullopt;
  std::uint64_t count = 0;
  content->copy(reinterpret_cast<char*>(&count), kWord);
  Image image{std::vector<std::uint64_t>(count), content->substr((1 + count) * kWord)};
  content->copy(reinterpret_cast<char*>(image.entries.data()), count * kWord, kWord);
  return image;
}

void writeCached(const std::string& key, const Image& image) {
  const std::uint64_t count = image.entries.size();
  std::string content(reinterpret_cast<const char*>(&count), kWord);
  content.append(reinterpret_cast<const char*>(image.entries.data()), count * kWord);
  CacheEntry(kModuleName, key).fill(content + image.bytes);
}

}  // namespace muster::native
