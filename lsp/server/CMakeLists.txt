muster_library(muster_server
  muster_features muster_framing muster_project muster_primitives muster_data muster_diagrams muster_editing muster_format
  Threads::Threads)
