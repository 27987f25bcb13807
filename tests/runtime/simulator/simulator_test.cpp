#include <fstream>
#include <sstream>
#include <string>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include "runtime/simulator/simulate.hpp"
#include "tests/support/test_folder.hpp"

namespace troupe::simulator {
namespace {

constexpr const char* two_nodes = "name,cpu_milli,memory_mib\nn1,1000,1024\nn2,1000,1024\n";

struct Trial {
  // A row is submit, run, processors and requested time.
  void give_log(int processors, const std::vector<std::array<int, 4>>& jobs) {
    std::string text = fmt::format("; MaxNodes: 1\n; MaxProcs: {}\n", processors);
    for (const auto& [submit, run, size, limit] : jobs) {
      text += fmt::format("7 {} -1 {} {} -1 -1 -1 {} -1 1 1 1 -1 -1 -1 -1 -1\n", submit, run, size, limit);
    }
    options.swf = folder.write("log.swf", text);
  }
  void give_tables(const std::string& nodes, const std::string& jobs) {
    options.nodes = folder.write("nodes.csv", nodes);
    options.jobs = folder.write("jobs.csv", jobs);
  }
  void give_queues(const std::string& root) {
    options.configs.push_back(
        folder.write(fmt::format("{}.yaml", options.configs.size()),
                     "partitions: [{name: default, queues: [{name: root, submitacl: '*', " + root + "}]}]"));
  }
  // The output, or the error.
  std::string text() const {
    std::ostringstream out;
    std::ostringstream log;
    return simulate(options, out, log, false) == 0 ? out.str() : log.str();
  }
  nlohmann::json figures() const {
    const std::string output = text();
    REQUIRE_MESSAGE(output.starts_with('{'), output);
    return nlohmann::json::parse(output);
  }
  void check(const char* expected) const { check(figures(), expected); }
  static void check(const nlohmann::json& figures, const char* expected) {
    const auto wanted = nlohmann::json::parse(expected);
    for (const auto& each : wanted.items()) CHECK_MESSAGE(figures.at(each.key()) == each.value(), each.key());
  }
  bool says(const std::string& words) const { return text().find(words) != std::string::npos; }

  TestFolder folder;
  Options options{.json = true};
};

TEST_CASE_FIXTURE(Trial, "the simulator gives the waits of first come first served, and of EASY backfill") {
  // The wide job can start at 100. The third would run past that, and the fourth would not.
  give_log(2, {{1000, 100, 1, -1}, {1010, 50, 2, -1}, {1020, 200, 1, -1}, {1030, 60, 1, -1}});
  check(R"({"jobs_finished": 4, "mean_wait_s": 85, "median_wait_s": 90, "max_wait_s": 130, "makespan_s": 350,
            "mean_slowdown": 2.1125, "cpu_utilisation": 0.6571, "placeholder_idle_s": 0, "notes": []})");
  options.backfill = true;
  check(R"({"mean_wait_s": 55, "max_wait_s": 130, "overruns": 0})");
  CHECK(says("4 of 4 jobs have no requested time"));
  options.arrival_scale = 20;
  check(R"({"max_wait_s": 0, "makespan_s": 660})");
}

TEST_CASE_FIXTURE(Trial, "in the simulator, a gang of several sizes starts together, and other pods by themselves") {
  const std::string header = "name,task_group,submit_s,run_s,members,pods,cpu_milli,memory_mib\nfirst,,0,50,,,1000,1\n";
  give_tables(two_nodes, header + "job,head,0,100,1,,1000,1\njob,workers,,100,2,,500,1\n");
  check(R"({"jobs_finished": 2, "max_wait_s": 50, "makespan_s": 150})");
  give_tables(two_nodes, header + "job,driver,0,100,,1,1000,1\njob,executors,0,20,,4,500,1\n");
  check(R"({"jobs_finished": 2, "max_wait_s": 0, "makespan_s": 100, "cpu_utilisation": 0.95})");
  give_tables(two_nodes, header + "job,driver,0,100,,1,1000,1\njob,executors,5,20,,4,500,1\n");
  CHECK(says("line 4, column 3 (submit_s): it differs from the job's first row, on line 3"));
  give_tables(two_nodes, header + "first,more,0,100,,1,1000,1\n");
  CHECK(says("each row of a job with several rows needs one"));
}

TEST_CASE_FIXTURE(Trial, "the simulator reads numbers with an exponent, and a log with extra fields") {
  give_tables("name,cpu_milli,memory_mib\nn1,6.4E+04,1024\n",
              "name;submit_s;run_s;cpu_milli;memory_mib\nj;0;1e2;3,2E+04;1\n");
  check(R"({"makespan_s": 100, "cpu_utilisation": 0.5})");
  give_tables(two_nodes, "name,submit_s,run_s,cpu_milli,memory_mib\nj,0,1.25E+01,1,1\n");
  CHECK(says("'1.25E+01' is not a whole number"));
  options = {
      .swf = folder.write("log.swf", "; MaxProcs: 1\n1 0 0 6.4E+04 1 -1 -1 1 -1 -1 1 1 1 -1 -1 -1 -1 -1 gpu 3.5\n"),
      .json = true};
  check(R"({"makespan_s": 64000})");
  CHECK(says("The fields after the 18th are not used."));
}

TEST_CASE_FIXTURE(Trial, "the simulator compares a run with fair shares to one without") {
  give_tables(two_nodes,
              "name,submit_s,run_s,cpu_milli,memory_mib,members,user\n"
              "a,0,100,1000,1,2,hog\nb,1,100,1000,1,2,hog\nc,2,100,1000,1,2,hog\nd,3,100,1000,1,2,modest\n");
  options.half_life = std::chrono::hours(1);
  const nlohmann::json runs = figures().at("runs");
  check(runs.at(0).at("users").at("modest"), R"({"mean_wait_s": 297})");
  check(runs.at(1).at("users").at("modest"), R"({"mean_wait_s": 97})");
}

TEST_CASE_FIXTURE(Trial, "in the simulator, a job that requests no time has its queue's limit") {
  // The first job's limit ends at 150, so the last, which has the same, is not backfilled at 30.
  give_log(2, {{1000, 100, 1, -1}, {1010, 50, 2, -1}, {1030, 60, 1, -1}});
  options.backfill = true;
  SUBCASE("the default") { give_queues("properties: {runtime.default: 150s}, queues: [{name: default}]"); }
  SUBCASE("the maximum") { give_queues("properties: {runtime.max: 150s}, queues: [{name: default}]"); }
  check(R"({"max_wait_s": 120, "overruns": 0})");
  CHECK(!says("no requested time"));
  give_log(2, {{1000, 100, 1, -1}, {1010, 50, 2, -1}, {1030, 60, 1, 60}});
  check(R"({"max_wait_s": 90, "overruns": 0})");
}

TEST_CASE_FIXTURE(Trial, "the simulator reads cpu as vcore, and notes a file's warnings") {
  give_tables(two_nodes, "name,submit_s,run_s,cpu_milli,memory_mib\na,0,10,1000,1\nb,0,10,1000,1\n");
  give_queues("queues: [{name: default, resources: {max: {cpu: 1}}, properties: {backfil: enabled}}]");
  check(R"({"max_wait_s": 10})");
  CHECK(says("did you mean backfill?"));
}

TEST_CASE_FIXTURE(Trial, "a simulated job that overruns its loan is stopped, and runs again") {
  give_log(2, {{0, 100, 1, 100}, {10, 50, 2, 50}, {20, 500, 1, 30}});
  options.backfill = true;
  check(R"({"jobs_finished": 3, "overruns": 1, "max_wait_s": 130, "makespan_s": 650, "notes": []})");
}

TEST_CASE_FIXTURE(Trial, "the simulator compares configurations, and counts the room that partial gangs hold") {
  give_log(2, {{0, 1000, 1, -1}, {0, 50, 2, -1}});
  give_queues("queues: [{name: batch}]");
  CHECK(says("Added to the root queue: gang.placement: whole"));
  give_queues("properties: {gang.placement: whole}, queues: [{name: batch}]");
  const nlohmann::json runs = figures().at("runs");
  check(runs[0], R"({"placeholder_idle_s": 1000, "gang_timeouts": 1, "max_wait_s": 1000, "jobs_finished": 2})");
  check(runs[1]["queues"]["root.batch"], R"({"placeholder_idle_s": 0, "gang_timeouts": 0, "max_wait_s": 1000})");
  options.gangs = {std::chrono::seconds(300), true};
  check(figures().at("runs")[0], R"({"placeholder_idle_s": 1000, "gang_timeouts": 3, "jobs_finished": 2})");
}

TEST_CASE_FIXTURE(Trial, "the simulator preempts, rejects, and gives up on what cannot start") {
  give_tables(two_nodes,
              "name,queue,submit_s,run_s,members,cpu_milli,memory_mib\n"
              "wide,root.low,0,1000,2,1000,1\nurgent,root.high,100,10,,1000,1\nlost,root.no,100,1,,1,1\nhuge,root.low,"
              "0,1,,9000,1");
  give_queues("queues: [{name: low}, {name: high, resources: {guaranteed: {vcore: 1, gpu: 1}}}]");
  check(R"({"jobs_finished": 2, "jobs_rejected": 1, "jobs_unfinished": 1, "preemptions": 1})");
  check(figures()["queues"]["root.high"], R"({"max_wait_s": 30})");
  CHECK(says("The first job to be rejected was \\\"lost\\\""));
  CHECK(says("the first being \\\"huge\\\""));
  CHECK(says("The quotas name \\\"gpu\\\", which no node has"));

  options.configs.clear();
  give_tables(two_nodes, "name,queue,submit_s,run_s,cpu_milli,memory_mib\nfits,root.a,0,1,1,1\nhuge,root.b,0,1,9000,1");
  check(figures()["queues"]["root.b"], R"({"mean_wait_s": null, "mean_slowdown": null, "jobs_unfinished": 1})");
}

TEST_CASE_FIXTURE(Trial,
                  "a simulated Soft gang keeps its other pods when one is preempted, and a Hard gang goes whole") {
  give_tables(two_nodes,
              "name,queue,submit_s,run_s,members,cpu_milli,memory_mib\n"
              "wide,root.low,0,1000,2,1000,1\nurgent,root.high,100,10,,1000,1\n");
  for (const std::string placement : {"partial", "whole"}) {
    CAPTURE(placement);
    options.configs.clear();
    give_queues("queues: [{name: low, properties: {gang.placement: " + placement +
                "}}, {name: high, resources: {guaranteed: {vcore: 1}}}]");
    // The urgent pod preempts at 130, and ends at 140.
    options.gangs.hard = false;
    check(R"({"preemptions": 1, "placeholder_idle_s": 10, "max_wait_s": 140, "makespan_s": 1140})");
    options.gangs.hard = true;
    check(R"({"preemptions": 2, "max_wait_s": 140, "makespan_s": 1140})");
    CHECK(figures().at("placeholder_idle_s") == (placement == "whole" ? 0 : 10));
  }
}

TEST_CASE_FIXTURE(Trial, "a simulated victim gets its notice, and is spared if room turns up meanwhile") {
  give_queues(
      "queues: [{name: low, properties: {preemption.notice: 1m}}, "
      "{name: high, resources: {guaranteed: {vcore: 1}}}]");
  const auto give_jobs = [&](int first_ends) {
    give_tables(two_nodes, fmt::format("name,queue,submit_s,run_s,cpu_milli,memory_mib\na,root.low,0,{},1000,1\n"
                                       "b,root.low,1,1000,1000,1\nurgent,root.high,100,10,1000,1\n",
                                       first_ends));
  };
  // The urgent pod chooses its victim at 130.
  give_jobs(1000);
  check(R"({"preemptions": 1})");
  check(figures()["queues"]["root.high"], R"({"max_wait_s": 90})");
  give_jobs(150);
  check(R"({"preemptions": 0, "max_wait_s": 50, "makespan_s": 1001})");
}

TEST_CASE_FIXTURE(Trial, "evictions stop among guarantees of different types") {
  const auto preemptions_of = [&](const std::string& jobs) {
    give_tables("name,cpu_milli,memory_mib,gpu\nn,8000,8192,8\n",
                "name,queue,submit_s,run_s,cpu_milli,memory_mib,gpu,priority\n" + jobs);
    return figures()["preemptions"].get<int>();
  };
  give_queues(
      "queues: [{name: plain}, {name: cpus, resources: {guaranteed: {vcore: 1}}}, "
      "{name: gpus, resources: {guaranteed: {nvidia.com/gpu: 2, memory: 2Gi}}, "
      "properties: {preemption.withinQueue: lowerPriority, priority.policy: fence}}]");
  SUBCASE("the smaller of two victims could evict back once both have gone") {
    CHECK(preemptions_of("four,root.gpus,0,5000,1000,1,4,0\ntwo,root.gpus,1,5000,1000,1,2,0\n"
                         "whole,root.cpus,2,5000,1000,1,8,0\n") == 0);
  }
  SUBCASE("three jobs evict each other in a ring, for a few rounds") {
    const int preemptions = preemptions_of(
        "a,root.gpus,0,20000,5000,4096,1,1\nb,root.plain,13,20000,3000,4096,0,0\n"
        "c,root.gpus,211,5000,1000,2048,1,0\nd,root.cpus,266,5000,1000,2048,8,0\n");
    CHECK(preemptions > 3);
    CHECK(preemptions < 30);
  }
}

TEST_CASE_FIXTURE(Trial, "the simulator reads Alibaba's columns, with shared GPUs, models and quotas of whole GPUs") {
  give_tables(
      "sn,cpu_milli,memory_mib,gpu,model\na,9000,900,2,T4\nb,9000,900,1,V100\n",
      "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time\n"
      "p1,1,1,1,500,V100|A10,0,110,10\np2,1,1,1,500,V100,0,100,\np3,1,1,1,500,V100,0,40,\np4,1,1,1,1000,,1,31,\n");
  check(R"({"mean_wait_s": 25, "makespan_s": 140, "gpu_utilisation": 0.3571})");
  give_queues("queues: [{name: default, resources: {max: {nvidia.com/gpu: 1}}}]");
  check(R"({"max_wait_s": 139, "makespan_s": 170})");
}

TEST_CASE_FIXTURE(Trial, "the simulator keeps to a quota of whole GPUs on one model") {
  give_tables("name,cpu_milli,memory_mib,gpu,model\na,9000,900,1,T4\nb,9000,900,4,V100\n",
              "name,submit_s,run_s,cpu_milli,memory_mib,num_gpu\np,0,10,1,1,1\nq,0,10,1,1,1\nr,0,10,1,1,1\n");
  options.configs.push_back(folder.write(
      "flavors.yaml",
      "partitions: [{flavors: [{name: v, nodeSelector: {model: V100}}], queues: [{name: root, submitacl: '*', "
      "queues: [{name: default, resources: {max: {nvidia.com/gpu@v: 1}}}]}]}]"));
  check(R"({"max_wait_s": 10, "makespan_s": 20})");
  CHECK_FALSE(says("which no node has"));
}

TEST_CASE_FIXTURE(Trial, "the simulator's input reads the same however it was saved") {
  give_tables(two_nodes, "name,submit_s,run_s,cpu_milli,memory_mib\na,0,10,1000,1\nb,0,20,1000,1\nc,5,5,1000,1\n");
  const std::string clean = text();
  give_tables(two_nodes,
              "\xEF\xBB\xBFJobs;;\r\n\r\nName;Submit S;RUN_S;cpu_milli;memory_mib\r\nc;5;5,0;1000;1\r\n;;;;\r\n"
              "\"a\";0;10;1000;1\r\nb; 0 ;20;1000;1;\r\n");
  CHECK(text() == clean);
  check(R"({"max_wait_s": 5})");

  options = {.json = true};
  give_log(2, {{0, 10, 2, -1}, {1, -1, 1, -1}, {5, 10, 1, -1}});
  const std::string plain = text();
  CHECK(says("a run time or a size: 1 jobs"));
  gzFile packed = gzopen(options.swf.c_str(), "wb");
  gzputs(packed,
         "\xEF\xBB\xBF;maxprocs:2\r\n\r\n1\t0 0 10.0 -1 0.5 0 2 0 0 1 1 1 0 -1 0 0 0\r\n"
         "2 1 0 -1 1 0 0 0 0 0 5 1 1 0 -1 0 0 0\r\n3 5 0 4 1 0 0 0 0 0 2 1 1 0 -1 0 0 0\r\n3 5 0 10 1 0 0 0 0 0 1 1 1 "
         "0 -1 0 0 0");
  gzclose(packed);
  CHECK(text() == plain);
  std::filesystem::resize_file(options.swf, 40);
  CHECK(says("log.swf: unexpected end of file"));
}

TEST_CASE_FIXTURE(Trial, "the simulator names the file, line and column of bad input") {
  const std::string header = "name,creation_time,deletion_time,cpu_milli,memory_mib,members,user\n";
  for (const auto& each : std::vector<std::pair<std::string, std::string>>{
           {header + "a,0,1,1,1\nb,soon,1,1,1", "jobs.csv, line 3, column 2 (creation_time): 'soon' is not"},
           {header + "a,5,4,1,1", "line 2, column 3 (deletion_time): '4' is not a whole number from 5 to"},
           {header + "a,0,1,0,0", "line 2, column 4 (cpu_milli): the job asks for no"},
           {header + "a,0,1,1,1,0", "line 2, column 6 (members)"},
           {header + "a,0,1,1,1,1,\x1b[2J", "line 2, column 7 (user)"},
           {header + "a,0,1,1,1\nb,999999999,999999999,1,1", "span more than ten years"},
           {header + "a,0,1,5000,1", "no job finished"},
           {"name,submit_s,run_s,cpu_milli,memory_mib,members,topology\na,0,1,1,1,1,rak",
            "(topology): no node has the label"},
           {"name,submit_s,cpu_milli,memory_mib\na,0,1,1", "jobs.csv: the header lacks run_s"}}) {
    give_tables(two_nodes, each.first);
    CHECK_MESSAGE(says(each.second), text());
    CHECK_FALSE(says("\x1b"));
  }
  options.swf = folder.write("log.swf", "; MaxProcs: 2\n1 0 0 ten 1 0 0 0 0 0 1 1 1 0 0 0 0 0\n");
  CHECK(says("log.swf, line 2, column 4: \"ten\" is not a number"));
  folder.write("log.swf", "\n1 0 0 10 1\n");
  CHECK(says("log.swf, line 2, column 6: a job has 18 fields"));
  give_log(0, {{0, 1, 1, 1}});
  CHECK(says("the header needs a line '; MaxProcs: N'"));
  give_log(1, {{0, 1, 1, 1}});
  options.report = options.swf;
  CHECK(says("would overwrite the input"));
}

TEST_CASE_FIXTURE(Trial, "the example gives the same report each time, in which names stay text") {
  const std::string example = TROUPE_SOURCE_DIR "/docs/examples/simulation/";
  options = {.nodes = example + "nodes.csv", .jobs = example + "jobs.csv", .report = folder.write("r.html", "old")};
  options.configs = {example + "backfill.yaml", folder.write("<b>.yaml", "")};
  const auto page = [&] {
    CHECK(says("root.research"));
    std::ostringstream html;
    html << std::ifstream(options.report).rdbuf();
    return html.str();
  };
  const std::string first = page();
  CHECK(first.starts_with("<!doctype html>"));
  CHECK(first.find("<polyline class=\"run1\"") != std::string::npos);
  CHECK(first.find("&lt;b&gt;.yaml") != std::string::npos);
  CHECK(first.find("<b>") == std::string::npos);
  CHECK(page() == first);
}

}  // namespace
}  // namespace troupe::simulator
