// Compiled images in the user's cache.
#pragma once

#include <optional>

#include "interp/native/image.hpp"

namespace muster::native {

/// Names all that the machine code depends on: the instructions, the level and the build of the compiler.
std::string cacheKey(const ir::Program& program, Level level);
std::optional<Image> readCached(const std::string& key);
void writeCached(const std::string& key, const Image& image);

}  // namespace muster::native
