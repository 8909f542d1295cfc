muster_library(muster_vm muster_ir)
target_compile_options(muster_vm PRIVATE -O3 -fno-math-errno -fno-trapping-math)
