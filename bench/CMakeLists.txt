# The load harness.
troupe_sources(sources bench)
add_library(troupe_bench STATIC ${sources})
troupe_group_by_folder(troupe_bench)
target_link_libraries(troupe_bench
  PUBLIC troupe_base_csv troupe_proto absl::strings fmt::fmt
  PRIVATE troupe_engine troupe_kubernetes_api CURL::libcurl nlohmann_json::nlohmann_json simdjson::simdjson)

add_executable(troupe-bench main.cpp)
target_link_libraries(troupe-bench PRIVATE $<$<NOT:$<BOOL:${TROUPE_SANITIZE}>>:mimalloc> troupe_bench CLI11::CLI11)

add_executable(troupe-echo echo/main.cpp)
target_link_libraries(troupe-echo PRIVATE $<$<NOT:$<BOOL:${TROUPE_SANITIZE}>>:mimalloc> troupe_proto)
add_dependencies(troupe-bench troupe-echo)

troupe_sources(sources tests/bench)
add_executable(troupe-bench-tests ${sources})
troupe_group_by_folder(troupe-bench-tests)
target_compile_options(troupe-bench-tests PRIVATE -O0)
target_link_libraries(troupe-bench-tests PRIVATE troupe_test_main troupe_bench)
enable_testing()
add_test(NAME troupe-bench-tests COMMAND troupe-bench-tests)

add_executable(troupe-history-bench history/main.cpp)
target_link_libraries(troupe-history-bench PRIVATE troupe_history)
add_test(NAME history-reads COMMAND sh -c "rm -f history-reads.db* && $<TARGET_FILE:troupe-history-bench> history-reads.db 2000")

add_executable(troupe-what-if-bench what_if/main.cpp)
target_link_libraries(troupe-what-if-bench PRIVATE $<$<NOT:$<BOOL:${TROUPE_SANITIZE}>>:mimalloc> troupe_what_if)
add_test(NAME what-if-questions COMMAND troupe-what-if-bench 100)
