#include "runtime/client/rest_reader.hpp"
#include "tests/runtime/client/canned_terminal.hpp"

namespace troupe::client {
namespace {

struct ShadowTerminal : CannedTerminal {
  Json report{{"since", 400 * second},
              {"looked", 998 * second},
              {"scheduler", "http://old:9080"},
              {"schedulerProblem", ""},
              {"pods", 12},
              {"differences", Json::array()},
              {"totals", Json::object()}};

  std::string show(bool json = false) {
    replies["/troupe/v1/shadow"] = {200, report.dump()};
    return type({.command = Command::Shadow, .json = json});
  }
};

TEST_CASE_FIXTURE(ShadowTerminal, "shadow command: it says what was compared, also if nothing differs") {
  CHECK(show() == R"(No difference from the scheduler in charge in the last 10m00s.

The latest look, 2s ago, covered 12 pods.
Queues and usage are compared with http://old:9080.
)");
  report["schedulerProblem"] = "connection refused";
  CHECK(show().ends_with("not compared while http://old:9080 cannot be read: connection refused\n"));
  report.update({{"scheduler", ""}, {"schedulerProblem", ""}, {"looked", 0}});
  CHECK(show().starts_with("Troupe has not looked at the cluster yet.\n\nQueues and usage are not compared"));
  CHECK(show().ends_with("--shadow-of URL.\n"));
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(ShadowTerminal, "shadow command: differences are listed by kind, with those that hold first") {
  report["differences"] = {
      {{"kind", "start"},
       {"subject", "ml/early"},
       {"text", "It waited."},
       {"since", 900 * second},
       {"until", 950 * second}},
      {{"kind", "start"}, {"subject", "ml/late"}, {"text", "It waits."}, {"since", 990 * second}},
      {{"kind", "evict"}, {"subject", "ml/batch"}, {"text", "For \x1b[2J."}, {"since", 995 * second}}};
  report["totals"] = {{"start", 40}, {"evict", 1}, {"queue", 0}};
  CHECK(show() == R"(41 differences from the scheduler in charge in the last 10m00s; at least 2 still hold.

Pods that Troupe would evict:
  SUBJECT   SINCE   UNTIL  DIFFERENCE
  ml/batch  5s ago  now    For \x1b[2J.

Pods that Troupe would have started:
  SUBJECT   SINCE      UNTIL    DIFFERENCE
  ml/late   10s ago    now      It waits.
  ml/early  1m40s ago  50s ago  It waited.
  The report lists 2 of 40.

The latest look, 2s ago, covered 12 pods.
Queues and usage are compared with http://old:9080.
)");
  CHECK(Json::parse(show(true)) == report);
}

TEST_CASE_FIXTURE(ShadowTerminal, "shadow command: a scheduler in charge is told from a server that is no scheduler") {
  CHECK(type({.command = Command::Shadow}).starts_with("troupe: This scheduler is not a shadow."));
  CHECK(status == 1);
  replies.clear();
  CHECK(type({.command = Command::Shadow}).find("answers, but not as Troupe") != std::string::npos);
}

}  // namespace
}  // namespace troupe::client
