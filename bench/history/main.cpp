// Fills a history with a month of made-up runs, and times its reads.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <random>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/history/ledger.hpp"
#include "runtime/history/run_reader.hpp"
#include "runtime/history/usage_reader.hpp"
#include "runtime/history/writer.hpp"

namespace troupe::history {
namespace {

using namespace std::chrono_literals;

constexpr Duration month = std::chrono::days(30);
constexpr std::int64_t runs_a_batch = 20'000;
constexpr int queues = 1000;
constexpr int pods_a_run = 2;

void add_run(std::int64_t number, Time start, Time end, std::mt19937& dice, Ledger& ledger, Batch& batch) {
  static const auto size =
      std::make_shared<const Resources>(Resources{{ResourceType::Vcore, 4000},
                                                  {ResourceType::Memory, Amount{16} << 30U},
                                                  {intern_resource_type("nvidia.com/gpu").value(), 1}});
  const auto queue = dice() % queues;
  const Run run{.id = unix_nanos(start) / 1000,
                .partition = "default",
                .application = fmt::format("spark-{:08x}{:08x}", dice(), number),
                .queue = fmt::format("root.org{}.team{}", queue % 10, queue),
                .user = fmt::format("user{}", 2 * queue + dice() % 2),
                .space = fmt::format("team{}", queue),
                .submitted = start,
                .started = start,
                .stopped = end,
                .ended = end,
                .outcome = "completed",
                .pods = pods_a_run,
                .evicted = number % 1000 == 0 ? 1 : 0,
                .timeline = {{start, "Running", "running"}, {end, "Completed", "completed"}},
                .parts = {{"", size, pods_a_run, pods_a_run * in_seconds(end - start)}}};
  batch.add(run);
  for (int pod = 0; pod < pods_a_run; ++pod) {
    batch.add(run.id, {.number = pod,
                       .key = fmt::format("{:036}", number),
                       .name = fmt::format("{}/{}-{}", run.space, run.application, pod),
                       .node = fmt::format("node-{}", dice() % 5000),
                       .charge = size,
                       .asked = start,
                       .started = start,
                       .ended = end,
                       .counted = end,
                       .ending = "ended",
                       .part = 0});
    ledger.count(*ledger.account_of(run), *size, start, end);
  }
}

void fill(Database& database, std::int64_t runs, Time now) {
  Writer writer({});
  Writer::prepare(database, now - month);
  if (writer.take_over(database).last_id != 0) return;  // an earlier call has filled it
  std::mt19937 dice(1);                                 // NOLINT(cert-msc51-cpp): the same history each time
  Ledger ledger({});
  for (std::int64_t first = 0; first < runs; first += runs_a_batch) {
    Batch batch;
    for (std::int64_t number = first; number < std::min(first + runs_a_batch, runs); ++number) {
      const Time start = now - month + month / runs * number;
      add_run(number, start, std::min<Time>(start + 10min, now), dice, ledger, batch);
    }
    ledger.move_to(batch, now);
    writer.write(database, batch);
  }
}

void time_read(const char* name, const std::function<std::size_t()>& read) {
  std::array<double, 5> seconds{};
  std::size_t rows = 0;
  for (double& each : seconds) {
    const auto began = std::chrono::steady_clock::now();
    rows = read();
    each = in_seconds(std::chrono::steady_clock::now() - began);
  }
  std::ranges::sort(seconds);
  fmt::print("{:28} {:6} rows  median {:6.1f} ms  slowest {:6.1f} ms\n", name, rows, seconds[2] * 1000,
             seconds[4] * 1000);
}

void time_reads(Database& database, Time now) {
  const UsageFilter window{.partition = "default", .since = now - month, .until = never};
  time_read("a month's usage", [&] { return UsageReader(database, {}, window, now).totals().size(); });
  time_read("its plot", [&] { return UsageReader(database, {}, window, now).series("vcore").seconds.size(); });
  RunReader reader(database);
  const auto time_page = [&](const char* name, RunFilter filter) {
    filter.partition = "default";
    time_read(name, [&] { return reader.list(filter, 0, 100).runs.size(); });
  };
  time_page("a page of runs", {});
  time_page("of one queue", {.queue = "root.org1.team1"});
  time_page("with a victim", {.evicted = true});
  time_page("a search that finds none", {.search = "nothing"});
  time_read("pods by name", [&] { return reader.find_pods("default", "spark-ab", 100).size(); });
}

}  // namespace
}  // namespace troupe::history

int main(int argc, char** argv) {
  using namespace troupe::history;
  std::int64_t runs = 1'000'000;
  if (argc < 2 || argc > 3 || (argc == 3 && (!absl::SimpleAtoi(argv[2], &runs) || runs < 1))) {
    fmt::print(stderr, "usage: troupe-history-bench NEW_FILE|URL_OF_AN_EMPTY_DATABASE [RUNS]\n");
    return EXIT_FAILURE;
  }
  try {
    Database database(Location::parse(argv[1]));
    const troupe::Time now = std::chrono::system_clock::now();
    fill(database, runs, now);
    time_reads(database, now);
    return EXIT_SUCCESS;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "troupe-history-bench: {}\n", failure.what());
    return EXIT_FAILURE;
  }
}
