#pragma once

#include <cstdint>
#include <muster/primitives.hpp>

/// As little work as a primitive can do.
MUSTER_FUNCTION inline std::int64_t scramble(std::int64_t value) { return value ^ 5; }
