#include <doctest/doctest.h>

#include "runtime/records/series.hpp"
#include "runtime/rest/metrics/exposition.hpp"

namespace troupe {

TEST_CASE("a series fills in the samples between changes, and keeps the latest") {
  using std::chrono::seconds;
  using Samples = Series<int>::Samples;
  const auto at = [](int second) { return Time(seconds(second)); };
  Series<int> series(at(100), seconds(10), 3);
  series.set(at(101), 4);
  series.set(at(102), 5);
  CHECK(series.samples(at(109)).empty());
  series.set(at(120), 6);
  CHECK(series.samples(at(120)) == Samples{{at(110), 5}, {at(120), 5}});
  CHECK(series.samples(at(145)) == Samples{{at(120), 5}, {at(130), 6}, {at(140), 6}});
  series.set(at(1'000'005), 7);
  CHECK(series.samples(at(1'000'010), at(999'990)) == Samples{{at(1'000'000), 6}, {at(1'000'010), 7}});
  CHECK(series.samples(at(1'000'010), never).empty());
}

TEST_CASE("names that differ only in invalid characters make one series, and labels are escaped") {
  Exposition exposition;
  exposition.gauge("q_root.a-b", "Help.").add({{"resource", "x\"\\\n"}}, 1);
  exposition.gauge("q_root.a.b", "Help.").add({{"resource", "x\"\\\n"}}, 2);
  exposition.counter("unused", "Help.");
  CHECK(std::move(exposition).text() ==
        "# HELP q_root_a_b Help.\n# TYPE q_root_a_b gauge\nq_root_a_b{resource=\"x\\\"\\\\\\n\"} 3\n");
}

TEST_CASE("a family of many series has one heading, and is ordered by its labels") {
  Exposition exposition;
  std::string expected = "# HELP q Help.\n# TYPE q gauge\nq 7\n";
  for (int queue = 1000; queue < 2024; ++queue) {
    exposition.gauge("q", "Help.").add({{"queue", std::to_string(3023 - queue)}, {"state", "new"}}, 1);
    exposition.gauge("q", "Help.").add({{"queue", std::to_string(queue)}, {"state", "new"}}, 2);
    expected += "q{queue=\"" + std::to_string(queue) + "\",state=\"new\"} 3\n";
  }
  exposition.gauge("q", "Help.").add({}, 7);
  CHECK(std::move(exposition).text() == expected);
}

}  // namespace troupe
