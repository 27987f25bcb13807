#include <filesystem>

#include <fmt/format.h>

#include "runtime/history/usage_reader.hpp"
#include "tests/runtime/history/history_rig.hpp"
#include "tests/support/project_files.hpp"

namespace troupe::history {
namespace {

constexpr const char* fill_the_disk =
    "create trigger full before update on troupe_writer begin select raise(abort, 'disk is full'); end";

struct FailingStore : HistoryRig {
  void run_jobs(int count) {
    for (int number = 0; number < count; ++number) {
      play(fmt::format("app a{0} queue=root.batch\nask a{0} k memory:1\nsleep 2\nremove-app a{0}", number));
      pass(1);
    }
  }
};

TEST_CASE_FIXTURE(FailingStore, "store: while it takes no writes, changes wait, and the answers say so") {
  pass(1);
  tamper(fill_the_disk);
  run_jobs(5);
  CHECK(get("/runs").at("history").at("error").get<std::string>().ends_with("disk is full"));
  CHECK(scheduler->get("/ws/v1/metrics").body.find("troupe_history_failing 1") != std::string::npos);
  tamper("drop trigger full");
  const auto runs = get("/runs");
  CHECK(runs.at("total") == 5);
  CHECK(runs.at("history") == nlohmann::json{{"store", "sqlite"}, {"since", unix_nanos(origin)}, {"lost", 0}});
  CHECK(used() == 10);
}

TEST_CASE_FIXTURE(FailingStore, "store: what the buffer cannot hold is counted as lost, but its usage is not lost") {
  options.buffer = 4;
  start();
  pass(1);
  tamper(fill_the_disk);
  run_jobs(6);
  CHECK(get("/runs").at("history").at("lost") == 6);
  tamper("drop trigger full");
  CHECK(used() == 12);
  start();
  const auto runs = get("/runs");
  CHECK(column(runs.at("items"), "applicationID") == "a5 a4 a0");
  CHECK(runs.at("history").at("lost") == 6);
}

TEST_CASE("store: a batch whose answer was lost is not applied twice, and a displaced writer applies none") {
  Database database({});
  Writer writer({});
  const Time now{std::chrono::days(20'000)};
  Writer::prepare(database, now);
  writer.take_over(database);
  Batch batch;
  batch.add_usage(grains[0], 20'000 * grains[0], batch.add(Batch::Series{"p", "q", "u", "", "gpu"}), 5);
  const auto total = [&] { return UsageReader(database, {}, {"p", {}, now, never}, now).totals()["q"]["gpu"]; };
  Writer(writer).write(database, batch);
  writer.write(database, batch);
  CHECK(total() == 5);
  writer.write(database, batch);
  CHECK(total() == 10);
  Writer({}).take_over(database);
  CHECK_THROWS_AS(writer.write(database, batch), Displaced);
  CHECK(total() == 10);
}

TEST_CASE_FIXTURE(FailingStore, "store: a process with no shim does not take it over") {
  pass(1);
  Keeper idle(options);
  idle.begin([this] { return scheduler->core().now(); });
  idle.write();
  run_jobs(1);
  CHECK(scheduler->history().status().error == "");
  idle.name_shim("rm");
  idle.write();
  run_jobs(1);
  CHECK(scheduler->history().status().error.find("taken it over") != std::string::npos);
}

TEST_CASE_FIXTURE(FailingStore, "store: while its file is away, changes wait") {
  pass(1);
  const std::string away = options.location.target + ".away";
  std::filesystem::rename(options.location.target, away);
  run_jobs(1);
  CHECK(scheduler->history().status().error.starts_with("its file has been moved or deleted"));
  std::filesystem::rename(away, options.location.target);
  CHECK(get("/runs").at("total") == 1);
  CHECK(scheduler->history().status().error == "");
}

TEST_CASE_FIXTURE(HistoryRig, "store: a second restart does not move the end of an interrupted run") {
  play("app gone queue=root.batch\nask gone k memory:1");
  pass(6);
  const Time killed = scheduler->core().now();
  start(std::chrono::seconds(10));
  pass(20);
  start(std::chrono::seconds(10));
  pass(65);
  CHECK(run_of("gone").at("outcome") == "interrupted");
  CHECK(run_of("gone").at("finishedTime") <= unix_nanos(killed));
}

TEST_CASE_FIXTURE(HistoryRig, "store: one of a later version is left alone, and scheduling goes on") {
  pass(1);
  tamper("insert into troupe_migrations values (99)");
  start();
  play("app a queue=root.batch\nask a k memory:1\nexpect\n  allocated a k n1\n  ? *");
  pass(1);
  CHECK(scheduler->history().status().error.starts_with("it has version 99, from a newer Troupe"));
  CHECK(Database(options.location).number({"select count(*) from troupe_runs"}) == 0);
}

// The file was left by a demo that was killed after 25 s.
TEST_CASE_FIXTURE(HistoryRig, "store: a database of version 1 opens whole") {
  std::filesystem::copy_file(project_path("tests/runtime/history/version-1.db"), options.location.target);
  CHECK(get("/runs").at("total") == 18);
  const auto run = run_of("spark-cohorts-1");
  CHECK(run.at("podList").at("total") == 48);
  CHECK(run.at("evictions").at(0).at("for").at("applicationID") == "spark-clickstream-1");
  CHECK(used("user=automl", "nvidia.com/gpu") == 156);
  pass(65);
  CHECK(run_of("spark-dashboards").at("outcome") == "interrupted");
}

// The file was left by a demo in which one application was held and promoted, and another cancelled.
TEST_CASE_FIXTURE(HistoryRig, "store: a database of version 2 opens whole") {
  std::filesystem::copy_file(project_path("tests/runtime/history/version-2.db"), options.location.target);
  CHECK(column(run_of("train-vision-1").at("acts"), "act") == "hold promote");
  CHECK(run_of("spark-clickstream-1").at("cause") == "root cancelled it");
}

TEST_CASE("store: a NUL, which PostgreSQL would refuse for ever, is replaced, and its escaped spelling is not") {
  Batch batch;
  batch.add(Batch::Series{"p", "q", std::string_view("a\0b", 3), R"(\u0000)", "t"});
  CHECK(batch.series.texts().at(0).ends_with(R"("a\uFFFDb","\\u0000","t"]])"));
}

TEST_CASE("store: an address is a file or a URL, and no message repeats a password") {
  CHECK(Location::parse("PostgreSQL://ann:s3cret@db:5433/jobs?sslmode=require\n").shown == "postgres://db:5433/jobs");
  for (const char* text : {"postgres://ann:s3cret@[db/jobs", "postgres://ann:s3cret@x@db/jobs",
                           "postgres://ann:s3cret/x@db/jobs", "mysql://ann:s3cret@db", "host=db password=s3cret"}) {
    try {
      FAIL_CHECK(text, " is taken for ", Location::parse(text).shown);
    } catch (const std::invalid_argument& failure) {
      CHECK(std::string(failure.what()).find("s3cret") == std::string::npos);
    }
  }
  const TestFolder folder;
  CHECK_THROWS_WITH(check_file(Location::parse(folder.write("notes", std::string(500, 'x')))),
                    "it is not a SQLite database");
  CHECK_THROWS_WITH(check_file(Location::parse(folder.path() + "/none/history.db")), "No such file or directory");
}

}  // namespace
}  // namespace troupe::history
