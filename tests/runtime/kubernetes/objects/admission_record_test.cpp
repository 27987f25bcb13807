#include "runtime/kubernetes/objects/admission_record.hpp"

#include <array>

#include <absl/strings/ascii.h>

#include "runtime/kubernetes/objects/json_text.hpp"
#include "tests/runtime/kubernetes/objects/sketch.hpp"
#include "tests/support/amounts.hpp"
#include "tests/support/project_files.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

struct RecordedPods : Sketches {
  Pod carrying(const std::string& text, const std::string& metadata = "", const std::string& spec = "'nodeName':'n1'") {
    return pod(metadata + "'annotations':{'troupe/admission':" + Json(text).dump() + "}", spec);
  }
  std::optional<AdmissionRecord> read(const Pod& pod) {
    REQUIRE(pod.admission_record);
    return read_admission_record(pod, options, interners, problem);
  }

  std::string saved{
      absl::StripAsciiWhitespace(text_of(project_path("tests/runtime/kubernetes/objects/admission_record_v1.json")))};
  std::string problem;
};

TEST_CASE_FIXTURE(RecordedPods, "admission record: one that was saved in version 1 opens whole") {
  const Pod pod = carrying(saved);
  const std::optional<AdmissionRecord> record = read(pod);
  REQUIRE(problem == "");
  CHECK(record->application == "train@ns");
  const Admission admission{.queue = "root.team.ann",
                            .levels = {{.quota = {amounts("vcore:16000,nvidia.com/gpu:0"), amounts("vcore:8000"), 5},
                                        .properties = {{"gang.placement", "whole"}}},
                                       {.dynamic = true}},
                            .group = "ml"};
  CHECK((*record->admission == admission));
  CHECK(record->ns == "ns");
  CHECK((record->originator == ObjectName{"driver", "u0"}));
  CHECK(record->owner == "u9");
  CHECK((record->created == Time(24h)));
  CHECK((record->started == Time(24h + 1min)));
  CHECK(record->backfilled);
  CHECK(record->task_group == "workers");
  const ApplicationInfo& terms = *record->terms;
  REQUIRE(terms.gang);
  CHECK(terms.gang->total == amounts("vcore:2000,pods:2"));
  CHECK((terms == ApplicationInfo{.application = "train",
                                  .has_id = false,
                                  .workload = "controller/u9",
                                  .queue = "team.ann",
                                  .has_group_queue = true,
                                  .user = "ann",
                                  .groups = {"ml", "staff"},
                                  .gang = terms.gang,
                                  .policy_parameters = "gangSchedulingStyle=Hard",
                                  .max_runtime = "1h",
                                  .topology = "rack",
                                  .preferred_topology = "host,row",
                                  .min_members = 2,
                                  .disruption = false}));
  CHECK(write_admission_record(*record, pod, "workers") == saved);
}

TEST_CASE_FIXTURE(RecordedPods, "admission record: one that was saved with the resolver's groups gives them back") {
  const std::string text(absl::StripAsciiWhitespace(
      text_of(project_path("tests/runtime/kubernetes/objects/admission_record_v1_resolved.json"))));
  const Pod pod = carrying(text);
  const AdmissionRecord record = read(pod).value();
  CHECK(record.resolved_groups == std::vector<std::string>{"ann", "ml"});
  CHECK(record.terms->groups.empty());
  CHECK(write_admission_record(record, pod, "workers") == text);
}

TEST_CASE_FIXTURE(RecordedPods, "admission record: it counts only on its own pod, and once that has a node") {
  CHECK(carrying(saved).admission_record);
  CHECK_FALSE(carrying(saved, "'uid':'u2',").admission_record);
  CHECK_FALSE(carrying(saved, "", "").admission_record);
  CHECK_FALSE(carrying(absl::StrReplaceAll(saved, {{"yunikorn", "other"}})).admission_record);
  CHECK_FALSE(carrying(" " + saved).admission_record);
}

TEST_CASE_FIXTURE(RecordedPods, "admission record: a damaged one is refused with its cause") {
  const std::vector<std::array<std::string, 3>> cases{
      {R"("version":1})", R"("version":2})", "version 2"},
      {R"("version":1})", "", "not JSON"},
      {"root.team.ann", "root.team", "levels"},
      {"root.team.ann", "root.@recovery@.x", "levels"},
      {"root.team.ann", "ROOT.team.ann", "levels"},
      {"root.team.ann", "root..ann", "levels"},
      {"16000", "-1", "vcore"},
      {"16000", "1e30", "vcore"},
      {"86460", "null", "started"},
      {"train@ns", "", "application"},
      {R"("user":"ann")", R"("user":7)", "user"},
  };
  for (const auto& [before, after, cause] : cases) {
    CHECK_FALSE(read(carrying(absl::StrReplaceAll(saved, {{before, after}}))));
    check_mentions(problem, cause);
  }
}

TEST_CASE_FIXTURE(RecordedPods, "admission record: it stays small, and never overfills a pod's annotations") {
  const AdmissionRecord record = *read(carrying(saved));
  const Pod same_gang = annotated("'Y/task-groups':" + Json(record.terms->gang->text).dump());
  const std::string short_form = write_admission_record(record, same_gang, "");
  CHECK(short_form.find("minResource") == std::string::npos);
  Pod bound = carrying(short_form);
  bound.app_info = same_gang.app_info;
  CHECK(read(bound)->terms->gang == record.terms->gang);

  const std::size_t room = (std::size_t{256} * 1024) - saved.size() - std::string_view("troupe/admissionk").size();
  CHECK(write_admission_record(record, annotated("'k':'" + std::string(room, 'x') + "'"), "workers") == saved);
  CHECK(write_admission_record(record, annotated("'k':'" + std::string(room + 1, 'x') + "'"), "workers") == "");
}

}  // namespace
}  // namespace troupe::kube
