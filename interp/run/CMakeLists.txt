muster_library(muster_run muster_simulation muster_vm muster_native muster_data muster_primitives xxhash
  Threads::Threads)
set_source_files_properties(manifest.cpp PROPERTIES COMPILE_DEFINITIONS MUSTER_VERSION="${PROJECT_VERSION}")
