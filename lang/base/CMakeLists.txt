muster_library(muster_base fmt::fmt ${CMAKE_DL_LIBS})
