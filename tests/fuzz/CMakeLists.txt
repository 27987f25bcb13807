# A project of its own, as it needs clang and only the parsers. `./dev fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(troupe-fuzz LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

include(${root}/cmake/dependencies.cmake)

add_custom_command(
  OUTPUT si/v1/si.pb.cc si/v1/si.pb.h
  COMMAND protobuf::protoc -I ${root}/messages/proto --cpp_out=. si/v1/si.proto
  DEPENDS ${root}/messages/proto/si/v1/si.proto)

file(GLOB messages CONFIGURE_DEPENDS ${root}/messages/*.cpp)
file(GLOB config CONFIGURE_DEPENDS ${root}/runtime/config/*.cpp)
list(FILTER config EXCLUDE REGEX "/(render_[a-z]*|check_command)\\.cpp$")
file(GLOB csv CONFIGURE_DEPENDS ${root}/runtime/csv/*.cpp)
file(GLOB wire CONFIGURE_DEPENDS ${root}/runtime/wire/*.cpp)
list(APPEND wire ${root}/runtime/address.cpp ${root}/runtime/core/kept_shapes.cpp ${root}/runtime/core/user_resolver.cpp
  ${root}/runtime/tls/exposure.cpp)
file(GLOB objects CONFIGURE_DEPENDS ${root}/runtime/kubernetes/objects/*.cpp)
list(FILTER objects EXCLUDE REGEX "/write[a-z_]*\\.cpp$")
set(support seeds.cpp ${root}/tests/support/case_script.cpp ${root}/runtime/core/log.cpp)

add_executable(troupe-fuzz targets.cpp si/v1/si.pb.cc ${messages} ${config} ${csv} ${wire} ${objects} ${support})
set_target_properties(troupe-fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(group messages config csv wire objects support)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_include_directories(troupe-fuzz PRIVATE ${root} ${PROJECT_BINARY_DIR})
target_compile_definitions(troupe-fuzz PRIVATE NDEBUG _GLIBCXX_ASSERTIONS TROUPE_SOURCE_DIR="${root}")
target_compile_options(troupe-fuzz PRIVATE
  -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(troupe-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(troupe-fuzz PRIVATE
  absl::btree absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::strings absl::time fmt::fmt OpenSSL::Crypto
  nlohmann_json::nlohmann_json PkgConfig::re2 protobuf::libprotobuf simdjson::simdjson spdlog::spdlog yaml-cpp
  ZLIB::ZLIB ${CSV_LIBRARY})
