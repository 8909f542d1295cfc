muster_library(muster_semantics muster_builtins)
muster_contracts(muster_semantics lang/primitives/catalogue.hpp)
# Boost 1.74's sort calls a deprecated function, for which Clang blames the caller.
set_source_files_properties(check.cpp PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
