// XXH3 hashes of what a run reads, by which a later run tells that it reads the same.
#pragma once

#include <string>
#include <string_view>

namespace muster::run {

std::string checksumOfText(std::string_view text);
/// Of a file together with its companions, such as a shapefile's .dbf. Empty when none of them can be read.
std::string checksumOf(const std::string& path);

}  // namespace muster::run
