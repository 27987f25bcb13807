troupe_sources(sources tests)
list(FILTER sources EXCLUDE REGEX "/tests/bench/")
list(FILTER sources EXCLUDE REGEX "/tests/fuzz/")
add_library(troupe_test_main OBJECT main.cpp)
target_link_libraries(troupe_test_main PUBLIC doctest::doctest)

list(FILTER sources EXCLUDE REGEX "/tests/support/case_step")
add_library(troupe_case_step STATIC support/case_step.cpp)
target_compile_definitions(troupe_case_step PUBLIC TROUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(troupe_case_step PUBLIC troupe_messages)

# add_simulation(LIBRARY PROGRAM FOLDER PATTERN) moves the sources that match, but for the tests, to a library that is
# optimised, as the program soaks it for many minutes.
function(add_simulation library program folder pattern)
  set(own ${sources})
  list(FILTER own INCLUDE REGEX ${pattern})
  list(FILTER own EXCLUDE REGEX "_test\\.cpp$")
  list(REMOVE_ITEM sources ${own})
  set(sources ${sources} PARENT_SCOPE)
  add_library(${library} STATIC ${own})
  troupe_group_by_folder(${library})
  target_link_libraries(${library} PUBLIC troupe_case_step)
  add_executable(${program} ${folder}/main.cpp)
  target_link_libraries(${program} PRIVATE $<$<NOT:$<BOOL:${TROUPE_SANITIZE}>>:mimalloc> ${library})
endfunction()

add_simulation(troupe_simulation troupe-soak simulation "/tests/(simulation/|support/(case_script|virtual_scheduler))")
target_link_libraries(troupe_simulation PUBLIC
  troupe_grpc troupe_rest_events troupe_rest_history troupe_rest_metrics troupe_rest_troupe troupe_rest_yunikorn)
add_simulation(troupe_system_simulation troupe-system-soak system "/tests/system/")
target_link_libraries(troupe_system_simulation PUBLIC troupe_health troupe_what_if)

add_executable(troupe-tests ${sources})
troupe_group_by_folder(troupe-tests)
# Tests spend their time in the libraries, and compile twice as fast unoptimised.
target_compile_options(troupe-tests PRIVATE -O0)
# The tests use cpp-httplib as an independent client, and as a stand-in for the API server.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
target_link_libraries(troupe-tests PRIVATE
  troupe_test_main troupe_simulation troupe_system_simulation troupe_commands_flags rapidcheck PkgConfig::httplib)
# The long ones apart, so that every core has work.
add_test(NAME simulation COMMAND troupe-tests --source-file=*/tests/simulation/*)
add_test(NAME system COMMAND troupe-tests --source-file=*/tests/system/*)
add_test(NAME reference COMMAND troupe-tests --source-file=*/tests/reference/*)
add_test(NAME planner COMMAND troupe-tests --source-file=*/tests/actors/planner/*)
add_test(NAME actors COMMAND troupe-tests --source-file=*/tests/actors/* --source-file-exclude=*/tests/actors/planner/*)
add_test(NAME kubernetes COMMAND troupe-tests --source-file=*/tests/runtime/kubernetes/*)
add_test(NAME troupe-tests COMMAND troupe-tests
  --source-file-exclude=*/tests/simulation/*,*/tests/system/*,*/tests/reference/*,*/tests/actors/*,*/tests/runtime/kubernetes/*)
add_test(NAME signals COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/commands/signals_test.sh $<TARGET_FILE:troupe>)
add_test(NAME all-addresses
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/http/all_addresses_test.sh $<TARGET_FILE:troupe-tests>)
set_tests_properties(all-addresses PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME cli-flags COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/commands/flags_test.sh $<TARGET_FILE:troupe>)
add_test(NAME what-if-flags
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/commands/what_if_flags_test.sh $<TARGET_FILE:troupe>)
# For the harness's own checks of each result, on real threads and sockets; the figures are not judged.
add_test(NAME workloads COMMAND troupe-bench burst tenants gangs full restart preemption --scale 0.04)
foreach(workload tenants leaf peers preferences devices)
  add_test(NAME in-process-${workload} COMMAND troupe-bench ${workload} --in-process --partitions 2 --scale 0.02)
endforeach()
add_test(NAME in-process-lived-in COMMAND troupe-bench lived-in --in-process --scale 0.1)
add_test(NAME floor COMMAND troupe-bench floor --scale 0.04)

# The fuzzers have a project of their own, for clang. This target is never built: it shows them to clang-tidy.
troupe_sources(sources tests/fuzz)
add_library(troupe_fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(troupe_fuzz_sources PRIVATE troupe_simulation)
