// Closes the gaps that removed agents leave in columns, with vector instructions.
// Columns and bit sets must have 128 bytes to spare after their ends.
#pragma once

#include <cstddef>
#include <cstdint>

namespace muster::runtime {

/// Sets a bit for each Life that is not Gone. Gives whether any of those is not Alive.
bool findSurvivors(const std::uint8_t* lives, std::size_t count, std::uint8_t* bits);
/// Moves the survivors' rows to the front, in order. Those past `count` stay zero.
void closeGaps(char* rows, std::size_t rowBytes, std::size_t count, const std::uint8_t* bits);

}  // namespace muster::runtime
