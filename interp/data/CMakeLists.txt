muster_library(muster_data muster_base csv PkgConfig::UTF8PROC)
muster_contracts(muster_data lang/semantics/model.hpp lang/semantics/symbols.hpp)
target_compile_options(muster_data PRIVATE -O3)
