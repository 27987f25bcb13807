cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.1.0 LANGUAGES C CXX)

option(TROUPE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TROUPE_WEB "Build the web page into the program, which takes Node.js and npm" ON)
option(TROUPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

if(TROUPE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
add_subdirectory(messages/proto)

# Below the generated code, which is not ours to keep free of warnings. Designated initialisers may leave fields out.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TROUPE_WERROR}>:-Werror>)
# GCC 12 takes Abseil's copy of an empty inline buffer for a read of uninitialised memory. Clang lacks that warning.
add_compile_options(-Wno-unknown-warning-option -Wno-maybe-uninitialized)
include_directories(${PROJECT_SOURCE_DIR})

# Most compile time goes on library headers, so each folder is one translation unit: every folder of runtime/, and
# elsewhere a folder such as actors/planner with its subfolders, but for a few that would make theirs too slow. The
# actors' shells, which alone include CAF, are another. Names in anonymous namespaces must therefore differ within a
# unit. This hides missing includes, so `./dev lint` compiles each file alone.
option(CMAKE_UNITY_BUILD "Compile each folder as one translation unit" ON)
function(troupe_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX MATCH "^(runtime/.*|actors/planner/(explain|gangs|preemption)|tests/runtime/kubernetes|[^/]+(/[^/]+)?)" folder ${folder})
    cmake_path(GET folder FILENAME group)
    if(source MATCHES "_actor\\.cpp$")
      set(group shells)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The sources below `folder`, without the program's entry point.
function(troupe_sources variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

troupe_sources(sources messages)
add_library(troupe_messages STATIC ${sources})
troupe_group_by_folder(troupe_messages)
target_link_libraries(troupe_messages PUBLIC
  absl::btree absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::node_hash_map absl::node_hash_set
  absl::strings absl::time fmt::fmt PkgConfig::re2)

troupe_sources(sources actors/planner)
add_library(troupe_planner STATIC ${sources})
troupe_group_by_folder(troupe_planner)
target_link_libraries(troupe_planner PUBLIC troupe_messages)

troupe_sources(sources actors)
list(FILTER sources EXCLUDE REGEX "/actors/planner/")
add_library(troupe_actors STATIC ${sources})
troupe_group_by_folder(troupe_actors)
target_link_libraries(troupe_actors PUBLIC troupe_planner ${CAF_CORE_LIBRARY} Threads::Threads)

add_subdirectory(runtime)

add_executable(troupe runtime/main.cpp)
# The sanitizers bring their own allocator.
target_link_libraries(troupe PRIVATE $<$<NOT:$<BOOL:${TROUPE_SANITIZE}>>:mimalloc> troupe_commands_flags)

include(cmake/install.cmake)

add_subdirectory(bench)

enable_testing()
add_subdirectory(tests)
