#include "tests/simulation/dice.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Whole gangs with limits come and go, a second at a time. Those that were let ahead may overrun; no other does.
class BatchSystem {
 public:
  explicit BatchSystem(std::uint64_t seed) : dice_(seed), cluster_({}, seed) {
    for (int node = 0; node < 5; ++node)
      cluster_.add_node(std::to_string(node), "memory:" + std::to_string(dice_.between(3, 6)));
  }

  void tick() {
    if (jobs_.size() < 25 && dice_.percent(50)) submit();
    for (Job& job : jobs_) {
      if (job.ends <= cluster_.core.now()) end(job);
    }
    cluster_.run();
    for (int turn = 0; turn < 10 && !cluster_.released.empty(); ++turn) {
      ++overruns;
      cluster_.confirm_releases();
      cluster_.run();
    }
    Time promised = never;  // to the first that waits
    for (Job& job : jobs_) look_at(job, promised);
    cluster_.run(1s);
  }

  bool all_started() const {
    return std::all_of(jobs_.begin(), jobs_.end(), [](const Job& job) { return job.started; });
  }

  int backfills = 0;
  int overruns = 0;

 private:
  struct Job {
    std::string name;
    std::vector<std::string> keys;
    std::chrono::seconds limit;
    bool started = false;
    Time promised = never;
    Time ends = never;
  };

  void submit() {
    Job job{"job" + std::to_string(jobs_.size()), {}, std::chrono::seconds(dice_.between(2, 20))};
    const int size = dice_.between(1, 3);
    const int members = dice_.percent(50) ? 1 : dice_.between(2, 5 * (3 / size));
    cluster_.add_application({.name = job.name,
                              .queue = "root.batch",
                              .user = {"u"},
                              .gang = amounts("memory:" + std::to_string(size * members)),
                              .max_runtime = job.limit});
    for (int member = 0; member < members; ++member) {
      cluster_.put({.key = job.keys.emplace_back(job.name + '-' + std::to_string(member)),
                    .application = job.name,
                    .task_group = "workers",
                    .shape = shape_of("memory:" + std::to_string(size)),
                    .placeholder = true});
    }
    jobs_.push_back(std::move(job));
  }

  void end(Job& job) {
    job.ends = never;
    for (const std::string& key : job.keys) {
      cluster_.released.erase(key);
      if (cluster_.pods.contains(key)) cluster_.release(key);
    }
  }

  void look_at(Job& job, Time& first_promise) {
    if (job.started) return;
    INFO(job.name);
    const Time now = cluster_.core.now();
    const auto placed =
        std::count_if(job.keys.begin(), job.keys.end(), [&](auto& key) { return !cluster_.pods.at(key).node.empty(); });
    REQUIRE((placed == 0 || placed == std::ssize(job.keys)));
    // A second's grace, as an application overruns only once its limit is past.
    REQUIRE(now - 1s <= job.promised);
    if (placed == 0) {
      const auto reasons =
          cluster_.core.query({.partition = "default", .explain = {job.name}}).explanations.at(0).reasons;
      if (first_promise == never)
        first_promise = job.promised = std::min(job.promised, reasons.back().reason->estimated_start);
      return;
    }
    job.started = true;
    const bool was_lent = first_promise != never && now + job.limit <= first_promise;
    backfills += was_lent ? 1 : 0;
    job.ends = now + std::chrono::seconds(dice_.between(1, static_cast<int>(job.limit.count())));
    if (was_lent && !std::exchange(has_overrunner_, true)) job.ends = now + 100s;
  }

  simulation::Dice dice_;
  TypedCluster cluster_;
  std::vector<Job> jobs_;
  bool has_overrunner_ = false;
};

}  // namespace

TEST_CASE("no backfill makes a gang start later than it was told, and every gang starts whole") {
  int backfills = 0;
  int overruns = 0;
  for (std::uint64_t seed = 1; seed <= 15; ++seed) {
    CAPTURE(seed);
    BatchSystem system(seed);
    for (int second = 0; second < 100 || (second < 600 && !system.all_started()); ++second) system.tick();
    CHECK(system.all_started());
    backfills += system.backfills;
    overruns += system.overruns;
  }
  CHECK(backfills > 20);
  CHECK(overruns > 3);
}

}  // namespace troupe
