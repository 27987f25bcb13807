#include "bench/report.hpp"

#include <sstream>

#include <doctest/doctest.h>

#include "bench/latencies.hpp"
#include "bench/progress.hpp"

namespace troupe::bench {
namespace {

using namespace std::chrono_literals;

Result passed() {
  return {.workload = "burst",
          .measurement = Measurement{.units = 50'000,
                                     .elapsed = 400ms,
                                     .server_cpu = 312ms,
                                     .latency = Percentiles{250us, 1500us, 20ms, 1234567us},
                                     .figures = {{"share", 1.0 / 3}, {"sizes", std::vector<std::int64_t>{7, 8}}}},
          .peak_mib = 96};
}

Result failed() { return {.workload = "preemption", .error = "n1 is overfilled by a"}; }

TEST_CASE("percentiles go by nearest rank") {
  Latencies latencies;
  for (int sample = 200; sample >= 1; --sample) latencies.add(sample * 1us);
  const Percentiles percentiles = latencies.percentiles();
  CHECK(percentiles.p50.count() == 100);
  CHECK(percentiles.p90.count() == 180);
  CHECK(percentiles.p99.count() == 198);
  CHECK(percentiles.max.count() == 200);
}

TEST_CASE("percentiles keep three digits, and the maximum all of them") {
  Latencies latencies;
  CHECK(latencies.percentiles().p99.count() == 0);
  latencies.add(1'234'567us);
  CHECK(latencies.percentiles().p50.count() == 1'230'000);
  CHECK(latencies.percentiles().max.count() == 1'234'567);
}

TEST_CASE("a result is one line of JSON") {
  CHECK(format_json(passed()) ==
        R"({"workload":"burst","units":50000,"seconds":0.4,"per_s":125000,"p50_us":250,"p90_us":1500,"p99_us":20000,)"
        R"("max_us":1234567,"cpu_us":6.2,"share":0.3333,"sizes":[7,8],"peak_mib":96})");
  CHECK(format_json(failed()) == R"({"workload":"preemption","error":"n1 is overfilled by a"})");
}

TEST_CASE("the table is aligned, and shows what is unknown and what failed") {
  Result remote = passed();
  remote.peak_mib.reset();
  remote.measurement->server_cpu.reset();
  remote.measurement->figures.clear();
  CHECK(format_table({passed(), remote, failed()}) ==
        "workload     units  units/s  p50 ms  p90 ms  p99 ms    max ms  CPU us/unit  peak MiB\n"
        "burst        50000   125000   0.250   1.500  20.000  1234.567          6.2        96\n"
        "burst        50000   125000   0.250   1.500  20.000  1234.567            -         -\n"
        "preemption  failed        -       -       -       -         -            -         -\n"
        "\n"
        "burst: share = 0.3333\n"
        "burst: sizes = [7,8]\n"
        "preemption: n1 is overfilled by a\n");
}

std::string progress_shown(bool is_terminal) {
  std::ostringstream out;
  Progress progress(out, is_terminal);
  const Clock::time_point start;
  progress.start("burst", start);
  progress.update("pods", 1, 9, start + 1ms);
  progress.update("pods", 2, 9, start + 1s);
  progress.update("pods", 3, 9, start + 6s);
  progress.note("passed");
  return out.str();
}

TEST_CASE("progress rewrites one line on a terminal, and adds few plain lines to a log") {
  CHECK(progress_shown(true) ==
        "burst: starting\r\033[Kburst: 2 of 9 pods\r\033[Kburst: 3 of 9 pods\r\033[Kburst: passed\n");
  CHECK(progress_shown(false) == "burst: starting\nburst: 3 of 9 pods\nburst: passed\n");
}

}  // namespace
}  // namespace troupe::bench
