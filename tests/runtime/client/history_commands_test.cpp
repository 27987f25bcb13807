#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "runtime/simulator/simulate.hpp"
#include "tests/runtime/client/terminal.hpp"
#include "tests/support/test_folder.hpp"

namespace troupe::client {
namespace {

constexpr const char* an_hour_of_work = R"(
register
  partitions: [{queues: [{name: a, submitacl: "*"}]}]
node n1 vcore:16000,memory:68719476736,nvidia.com/gpu:8
app +spark queue=root.a user=007
ask +spark driver vcore:1000,memory:1073741824
ask +spark e{1..4} vcore:2000,memory:1073741824
app train queue=root.a user=@ann gang=vcore:2000,nvidia.com/gpu:8
ask train p{1..2} vcore:1000,nvidia.com/gpu:4 placeholder group=workers
sleep 0.001
ask train w{1..2} vcore:1000,nvidia.com/gpu:4 group=workers
expect
  released train p{1..2} PLACEHOLDER_REPLACED
  ? *
confirm
sleep 1800
release +spark e{1..4}
sleep 1800
release +spark driver
remove-app train
sleep 2
)";

TEST_CASE_FIXTURE(Terminal, "troupe why explains the live successor of a run that is over") {
  play(R"(register
app train tag.namespace=ml
app train@ml tag.namespace=ml
app train@ml@2 tag.namespace=ml
app train@web tag.namespace=web
app pretrain@ml tag.namespace=ml
ask train k1 memory:1 tag.kubernetes.io/meta/namespace=ml tag.kubernetes.io/meta/podName=old
ask train@ml k2 memory:1
ask train@ml@2 k3 memory:1
sleep 1)");
  const auto cancel = [&](const char* name) {
    Request request{.partition = "default", .is_of_shim = false};
    request.inputs.emplace_back(ActOn{name, {Act::Kind::Cancel, "ann", scheduler->core().now()}});
    scheduler->core().submit(std::move(request));
    play("sleep 1");
  };
  const auto why = [&](const char* object) {
    return type({.command = Command::Why, .cluster = {.space = "ml"}, .object = object});
  };
  CHECK(why("train").starts_with("train is waiting"));
  cancel("train");
  cancel("train@ml");
  CHECK(why("train").find("\ntrain@ml@2 is waiting") != std::string::npos);
  CHECK(why("pod/old").starts_with("train is waiting"));
  play("remove-app train\nsleep 1");
  CHECK(why("train").find("\ntrain@ml@2 is waiting") != std::string::npos);
  cancel("train@ml@2");
  CHECK(why("train").starts_with("train ended"));
}

TEST_CASE_FIXTURE(Terminal, "troupe usage gives hours, says since when it counts, and keeps names text in CSV") {
  play(an_hour_of_work);
  CHECK("\n" + type({.command = Command::Usage, .by = "user"}) == R"(
Usage from 2027-01-15T08:00:00Z to 2027-01-15T09:00:02Z.
USER  vcore hours  memory GiB hours  nvidia.com/gpu hours
007          5.00              3.00                     -
@ann         2.00                 -                  8.00
The scheduler has no --history, so it counts only since 2027-01-15T08:00:00Z, and forgets at a restart.
)");
  const std::string csv = type({.command = Command::Usage, .by = "user", .csv = true});
  CHECK(csv.find("\n'007,2027-01-15T08:00:00Z,") != std::string::npos);
  CHECK(csv.find("\n'@ann,") != std::string::npos);
  CHECK(type({.command = Command::Usage, .partition = "none"}).starts_with("troupe: There is no partition none."));
}

TEST_CASE_FIXTURE(Terminal, "troupe why explains a run that is gone, and names the earlier runs of a live ID") {
  play(an_hour_of_work);
  CHECK(type({.command = Command::Why, .object = "train"})
            .starts_with("train ended 2s ago, in root.a, as @ann.\nIt was removed after running for 1h0m0s.\n"));
  play("app train queue=root.a");
  const auto runs = nlohmann::json::parse(fetch("/troupe/v1/partition/default/runs?outcome=removed", {}).body);
  const std::string id = runs.at("items").at(0).at("id").dump();
  CHECK(type({.command = Command::Why, .object = "train"}).find(id + "  train") != std::string::npos);
  CHECK(type({.command = Command::Why, .object = "train", .run = id}).starts_with("train ended"));
  CHECK(type({.command = Command::Why, .object = "+spark", .run = id}).starts_with("troupe: +spark has no run"));
}

TEST_CASE_FIXTURE(Terminal, "troupe export does not make members of a gang's other pods") {
  play(absl::StrReplaceAll(an_hour_of_work, {{"confirm\n", "confirm\nask train helper vcore:500\n"}}));
  type({.command = Command::Export, .folder = "out"});
  CHECK(files.at("out/jobs.csv").find("\ntrain,workers,1800000000,3600,2,,1000,") != std::string::npos);
  CHECK(files.at("out/jobs.csv").find("#others,size#2,1800000000,3600,,1,500,") != std::string::npos);
}

TEST_CASE_FIXTURE(Terminal, "what troupe export writes, the simulator replays with the same use") {
  play(an_hour_of_work);
  type({.command = Command::Export, .folder = "out"});
  REQUIRE(status == 0);
  CHECK(files.at("out/jobs.csv").find("\n'+spark,size#2,1800000000,1800,,4,2000,1024,0,root.a,007,") !=
        std::string::npos);
  const TestFolder folder;
  std::ostringstream out;
  std::ostringstream log;
  REQUIRE(simulator::simulate({.nodes = folder.write("nodes.csv", files.at("out/nodes.csv")),
                               .jobs = folder.write("jobs.csv", files.at("out/jobs.csv")),
                               .json = true},
                              out, log, false) == 0);
  const auto figures = nlohmann::json::parse(out.str());
  CHECK(figures.at("jobs_finished") == 2);
  CHECK(figures.at("cpu_utilisation") == 7.0 / 16);
  CHECK(figures.at("gpu_utilisation") == 1);
}

}  // namespace
}  // namespace troupe::client
