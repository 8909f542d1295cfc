# What the presets with sanitizers add to a build.

set(sanitizer_options -fsanitize=${MUSTER_SANITIZERS} -fno-sanitize-recover=all)
if(MUSTER_SANITIZERS STREQUAL thread)
  list(APPEND sanitizer_options -Wno-tsan)  # TBB's headers have fences, which the sanitizer does not follow.
endif()
if(NOT MUSTER_SANITIZED_TARGETS)
  add_compile_options(${sanitizer_options})
endif()
add_link_options(-fsanitize=${MUSTER_SANITIZERS})

function(muster_adjust_sanitized_targets)
  foreach(target IN LISTS MUSTER_SANITIZED_TARGETS)
    target_compile_options(${target} PRIVATE ${sanitizer_options} -O0 -g1)
  endforeach()
  # Runs spend their time here. The rest is not optimised, and so builds twice as fast.
  foreach(target muster_runtime muster_vm)
    target_compile_options(${target} PRIVATE -O1 $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
  endforeach()
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/lang/primitives/clang/main.cpp TARGET_DIRECTORY muster-clang
    APPEND PROPERTY COMPILE_DEFINITIONS MUSTER_SANITIZED)
  if(MUSTER_SANITIZED_TARGETS)
    return()
  endif()
  # LLVM's headers poison memory when they see a sanitizer, and its libraries, built without one, never undo that.
  foreach(target native muster-clang)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
  endforeach()
  # The fuzzers spend their time here.
  foreach(target muster_base muster_syntax muster_semantics)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endfunction()
cmake_language(DEFER CALL muster_adjust_sanitized_targets)
