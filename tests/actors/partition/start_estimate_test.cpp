#include "messages/start_estimate.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/simulation/dice.hpp"
#include "tests/support/typed_cluster.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Jobs that run exactly to their limits.
class PunctualCluster {
 public:
  struct Job {
    std::string name;
    std::string queue = "root.a";
    std::string user = "ann";
    int size = 1;
    int pods = 1;  // more than one make a gang
    std::int32_t priority = 0;
    Duration limit{};
    Constraints rules;
  };

  explicit PunctualCluster(const std::string& queues, const SchedulerOptions& options = {})
      : cluster(options), began_(cluster.core.now()) {
    cluster.core.start_over(
        load_config("partitions: [{name: default, queues: [{name: root, submitacl: '*', " + queues + "}]}]")
            .configuration);
    story = fmt::format("{}, reservations {}\n", queues, options.reservations);
    cluster.before_placing = [this](const Ask& ask, const std::string& node) {
      story += fmt::format("  {} starts on {} at {}\n", ask.key, node, (cluster.core.now() - began_) / 1s);
      starts.try_emplace(ask.application, cluster.core.now());
    };
  }

  void add_node(const std::string& name, int slots) {
    story += fmt::format("{}: {} slots\n", name, slots);
    cluster.add_node(name, fmt::format("slots:{}", slots));
  }
  void submit(const Job& job) {
    ApplicationSpec spec{.name = job.name, .queue = job.queue, .user = {job.user}, .max_runtime = job.limit};
    if (job.pods > 1) spec.gang_rules = std::make_shared<const GangRules>(GangRules{.minimum = {job.pods}});
    cluster.add_application(std::move(spec));
    const auto traits = std::make_shared<const Traits>(Traits{std::make_shared<const Constraints>(job.rules)});
    for (int pod = 0; pod < job.pods; ++pod) {
      cluster.put({.key = fmt::format("{}-{}", job.name, pod),
                   .application = job.name,
                   .shape = shape_of(fmt::format("slots:{}", job.size)),
                   .traits = traits,
                   .priority = job.priority});
    }
    live_[job.name] = job;
    story += fmt::format("{}: {} {} {}x{} for {}s, priority {}, {} ports\n", job.name, job.queue, job.user, job.pods,
                         job.size, job.limit / 1s, job.priority, job.rules.ports.size());
    cluster.run();
  }
  std::shared_ptr<const StartEstimate> estimate(const std::string& job) {
    return cluster.core.query({.partition = "default", .explain = {job}, .in_depth = true}).explanations.at(0).start;
  }
  // In seconds from the beginning, or else the job that keeps it unknown.
  std::string told(const std::string& job) {
    const auto start = estimate(job);
    if (!start) return "";
    return start->time == never ? start->application : std::to_string((start->time - began_) / 1s);
  }
  // Moves on to the next end, and returns false if there is none.
  bool end_next_jobs() {
    const auto end_of_job = [&](const Job& job) {
      return starts.contains(job.name) && job.limit > 0s ? starts.at(job.name) + job.limit : never;
    };
    Time next = never;
    for (const auto& [name, job] : live_) next = std::min(next, end_of_job(job));
    if (next == never) return false;
    cluster.core.advance(next - cluster.core.now());
    std::erase_if(live_, [&](const auto& each) {
      if (end_of_job(each.second) > next) return false;
      for (int pod = 0; pod < each.second.pods; ++pod) cluster.release(fmt::format("{}-{}", each.first, pod));
      return true;
    });
    cluster.run();
    return true;
  }

  std::string in_seconds(const std::map<std::string, Time>& times) const {
    std::string text;
    for (const auto& [job, time] : times) text += fmt::format("{}={} ", job, time == never ? -1 : (time - began_) / 1s);
    return text;
  }

  TypedCluster cluster;
  std::string story;  // for a failure's message
  std::map<std::string, Time> starts;

 private:
  Time began_;
  std::map<std::string, Job> live_;
};

std::string random_queues(simulation::Dice& dice) {
  const auto leaf = [&](const char* name) {
    const std::string keys = dice.one_of(
        {"", "", "resources: {max: {slots: 6}}", "maxapplications: 2", "resources: {guaranteed: {slots: 3}}",
         "limits: [{users: ['*'], maxresources: {slots: 5}}]", "limits: [{users: ['*'], maxapplications: 1}]"});
    return fmt::format("{{name: {}, {}}}", name, keys);
  };
  const std::string backfill = dice.one_of({"enabled", "disabled"});
  const std::string first = leaf("a");
  return fmt::format("properties: {{backfill: {}}}, queues: [{}, {}]", backfill, first, leaf("b"));
}

void submit_random_job(PunctualCluster& world, const std::string& name, simulation::Dice& dice) {
  world.submit({.name = name,
                .queue = dice.one_of({"root.a", "root.b"}),
                .user = dice.one_of({"ann", "bo"}),
                .size = dice.between(1, 3),
                .pods = dice.percent(30) ? dice.between(2, 3) : 1,
                .priority = dice.percent(15) ? 1 : 0,
                .limit = dice.between(1, 9) * 100s,
                .rules = dice.percent(15) ? Constraints{.ports = {{"TCP", "", 80}}} : Constraints()});
}

}  // namespace

TEST_CASE("estimate: it is the true start, if all jobs run to their limits") {
  int estimates = 0;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    CAPTURE(seed);
    simulation::Dice dice(seed);
    PunctualCluster world(random_queues(dice), {.reservations = dice.percent(80)});
    for (int node = dice.between(1, 4); node > 0; --node) world.add_node(fmt::format("n{}", node), dice.between(2, 4));
    std::vector<std::string> jobs;
    for (int count = dice.between(4, 14); count > 0; --count) {
      submit_random_job(world, jobs.emplace_back(fmt::format("j{}", jobs.size())), dice);
      world.cluster.run(3s);
    }
    std::map<std::string, Time> told;
    for (const std::string& job : jobs) {
      if (world.starts.contains(job)) continue;
      const auto estimate = world.estimate(job);
      told[job] = estimate ? estimate->time : never;
    }
    while (world.end_next_jobs()) {
    }
    std::map<std::string, Time> came;
    for (const auto& [job, time] : told) {
      came[job] = world.starts.contains(job) ? world.starts.at(job) : never;
      estimates += time == never ? 0 : 1;
    }
    INFO(world.story);
    CHECK(world.in_seconds(told) == world.in_seconds(came));
  }
  CHECK(estimates > 500);
}

TEST_CASE("estimate: it names the job that keeps the start unknown") {
  PunctualCluster world("queues: [{name: a}, {name: b, maxapplications: 1}, {name: c, resources: {max: {slots: 1}}}]");
  world.add_node("n1", 5);
  world.submit({.name = "in-b", .queue = "root.b"});
  world.submit({.name = "in-c", .queue = "root.c"});
  world.submit({.name = "timed", .size = 3, .limit = 100s});
  world.submit({.name = "for-slot", .queue = "root.b", .limit = 10s});
  world.submit({.name = "for-quota", .queue = "root.c", .limit = 10s});
  world.submit({.name = "endless", .size = 3});
  world.submit({.name = "behind", .size = 3, .limit = 10s});
  world.submit({.name = "huge", .size = 6});
  world.submit({.name = "over-quota", .queue = "root.c", .size = 2});
  CHECK(world.told("for-slot") == "in-b");
  CHECK(world.told("for-quota") == "in-c");
  CHECK(world.told("endless") == "100");
  CHECK(world.told("behind") == "endless");
  CHECK(world.estimate("behind")->others == 2);
  CHECK(world.told("huge") == "");
  CHECK(world.told("over-quota") == "");
  CHECK(world.told("timed") == "");
  world.cluster.run(101s);
  CHECK(world.told("endless") == "timed");
  CHECK(world.estimate("endless")->unknown == StartEstimate::Unknown::PastLimit);
}

TEST_CASE("estimate: a job behind the first gang is told whom that gang waits for") {
  PunctualCluster world("queues: [{name: a}]");
  world.add_node("n1", 1);
  world.submit({.name = "endless"});
  world.add_node("n2", 2);
  world.submit({.name = "gang", .pods = 3, .limit = 10s});
  world.cluster.run(1s);
  world.submit({.name = "behind", .size = 2, .limit = 10s});
  CHECK(world.told("behind") == "endless");
}

TEST_CASE("estimate: its cost is bounded, and the head of a long line still gets one") {
  PunctualCluster world("queues: [{name: a}]");
  world.add_node("n1", 1);
  constexpr int jobs = 2000;
  for (int job = 0; job < jobs; ++job) {
    const std::string name = std::to_string(job);
    world.cluster.add_application({.name = name, .queue = "root.a", .user = {"ann"}, .max_runtime = 10s});
    world.cluster.put({.key = name, .application = name, .shape = shape_of("slots:1")});
  }
  world.cluster.run();
  CHECK(world.told("50") == "500");
  CHECK(world.estimate(std::to_string(jobs - 1))->unknown == StartEstimate::Unknown::TooFar);
}

}  // namespace troupe
