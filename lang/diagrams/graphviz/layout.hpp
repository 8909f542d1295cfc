// The entry point of the module that holds GraphViz.
#pragma once

#include <string>

/// Gives true and the picture, or false and what GraphViz said. Only one thread may be in here.
extern "C" bool musterLayOut(const std::string& dot, const char* format, std::string& result);
