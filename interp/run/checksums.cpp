#include "interp/run/checksums.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstdio>
#include <memory>
#include <vector>

#include "interp/data/companions.hpp"

namespace muster::run {
namespace {

std::string spelled(XXH64_hash_t hash) { return fmt::format("xxh3:{:016x}", hash); }

/// False when the file cannot be read.
bool addFile(XXH3_state_t& state, const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) return false;
  std::vector<char> block(1 << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    XXH3_64bits_update(&state, block.data(), count);
  return !std::ferror(file.get());
}

}  // namespace

std::string checksumOfText(std::string_view text) { return spelled(XXH3_64bits(text.data(), text.size())); }

std::string checksumOf(const std::string& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  bool anyRead = false;
  for (const std::string& file : data::withCompanions(path)) anyRead |= addFile(*state, file);
  return anyRead ? spelled(XXH3_64bits_digest(state.get())) : "";
}

}  // namespace muster::run
