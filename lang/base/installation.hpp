// Where the running program finds its own parts.
#pragma once

#include <filesystem>
#include <string_view>

namespace muster {

/// The folder that holds `bin`, `lib`, `include` and `share`: the build folder or the installation prefix.
std::filesystem::path installationRoot();

/// Opens `lib/muster/<module>.so` and gives the address of an `extern "C"` symbol. Throws if it cannot.
void* loadModule(std::string_view module, const char* symbol);

}  // namespace muster
