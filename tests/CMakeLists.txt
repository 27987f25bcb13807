troupe_sources(sources tests)
list(FILTER sources EXCLUDE REGEX "/tests/bench/")
add_library(troupe_test_main OBJECT main.cpp)
target_link_libraries(troupe_test_main PUBLIC doctest::doctest)

add_executable(troupe-tests ${sources})
troupe_group_by_folder(troupe-tests)
target_compile_definitions(troupe-tests PRIVATE TROUPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the libraries, and compile twice as fast unoptimised.
target_compile_options(troupe-tests PRIVATE -O0)
target_link_libraries(troupe-tests PRIVATE troupe_test_main troupe_runtime rapidcheck)
add_test(NAME troupe-tests COMMAND troupe-tests)
add_test(NAME signals COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime/signals_test.sh $<TARGET_FILE:troupe>)
# For the harness's own checks of each result, on real threads and sockets; the figures are not judged.
add_test(NAME workloads COMMAND troupe-bench burst tenants gangs full restart preemption --scale 0.04)
