muster_library(muster_experiments muster_run muster_project nlopt)
set_source_files_properties(identity.cpp PROPERTIES COMPILE_DEFINITIONS MUSTER_VERSION="${PROJECT_VERSION}")
