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

add_executable(troupe-fuzz targets.cpp seeds.cpp ${root}/tests/support/case_script.cpp ${root}/tests/support/case_step.cpp
  si/v1/si.pb.cc)
set_target_properties(troupe-fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# The layers that hold the parsers, and all that those use.
foreach(folder messages messages/cel messages/cel/library messages/devices runtime/base runtime/base/csv
    runtime/base/tls runtime/config runtime/submissions runtime/grpc/codec runtime/kubernetes/api
    runtime/kubernetes/objects)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/${folder}/*.cpp)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  target_sources(troupe-fuzz PRIVATE ${sources})
endforeach()
target_include_directories(troupe-fuzz PRIVATE ${root} ${PROJECT_BINARY_DIR})
target_compile_definitions(troupe-fuzz PRIVATE NDEBUG _GLIBCXX_ASSERTIONS TROUPE_SOURCE_DIR="${root}")
target_compile_options(troupe-fuzz PRIVATE
  -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(troupe-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(troupe-fuzz PRIVATE
  absl::btree absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::strings absl::time CURL::libcurl fmt::fmt
  ICU::uc nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::deflate PkgConfig::re2 protobuf::libprotobuf
  simdjson::simdjson spdlog::spdlog yaml-cpp ZLIB::ZLIB ${CSV_LIBRARY})
