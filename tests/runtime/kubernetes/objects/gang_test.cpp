#include "tests/runtime/kubernetes/objects/sketch.hpp"

namespace troupe::kube {
namespace {

TEST_CASE_FIXTURE(Sketches, "kube task groups") {
  const Pod read = annotated(
      "'Y/task-groups':'[{`NAME`:`a`,`minmember`:2,`MinResource`:{`cpu`:0.1,`memory`:`1Ki`},`extra`:[]},\\r\\n"
      "{`name`:`b`,`minMember`:3,`minResource`:{`vcore`:500}}]'");
  const Gang& gang = *read.app_info->gang;
  REQUIRE(gang.error == "");
  CHECK(to_string(gang.total) == "memory:2048,pods:5,vcore:1700");
  CHECK(to_string(gang.find("a")->size) == "memory:1024,pods:1,vcore:100");
  CHECK((gang.find("b")->requests == Tags{{"cpu", "500m"}}));
  CHECK(gang.find("c") == nullptr);
}

TEST_CASE_FIXTURE(Sketches, "kube task groups without members are skipped") {
  const std::string idle = "{`minResource`:{`a.io/unused`:`1`},`name`:`gpu`,`minMember`:0},{`name`:`b`,`minMember`:0}";
  const Pod head = annotated("'Y/task-groups':'[" + idle + ",{`minResource`:{},`name`:`head`,`minMember`:1}]'");
  const Gang& gang = *head.app_info->gang;
  CHECK(gang.error == "");
  CHECK(to_string(gang.total) == "pods:1");
  REQUIRE(gang.groups.size() == 1);
  CHECK(to_string(gang.find("head")->size) == "pods:1");

  const Pod alone = annotated("'Y/task-groups':'[" + idle + "]'");
  CHECK(
      (alone.app_info->gang->error.empty() && alone.app_info->gang->groups.empty() && alone.extras->warnings.empty()));
}

TEST_CASE_FIXTURE(Sketches, "kube task groups are void after any error") {
  const std::string good = "{`name`:`g`,`minMember`:1,`minResource`:{}}";
  const auto with = [&](const std::string& member) {
    return "[" + good + ",{`name`:`h`,`minMember`:2,`minResource`:{}," + member + "}]";
  };
  std::string crowd = "[" + good;
  for (std::size_t count = 0; count < max_task_groups; ++count) crowd += "," + good;
  const std::vector<std::pair<std::string, std::string>> rows{
      {"[" + good, "not JSON"},
      {good, "must be a list"},
      {crowd + "]", "more than 256"},
      {std::string(50, '[') + std::string(50, ']'), "too deep"},
      {with("`name`:``"), "no name"},
      {with("`name`:`g`"), "two groups"},
      {with("`minMember`:-1"), "\"h\", minMember must not be negative"},
      {with("`minMember`:null"), "minMember is missing"},
      {with("`minMember`:`2`"), "whole number"},
      {with("`minMember`:1.5"), "whole number"},
      {with("`minMember`:3000000000"), "32-bit"},
      {with("`minMember`:2000000000"), "limit of 100000"},
      {with("`minResource`:null"), "minResource is missing"},
      {with("`minResource`:{`cpu`:-1}"), "negative"},
      {with("`minResource`:{`pods`:1}"), "pods"},
      {with("`minResource`:{`cpu`:1,`vcore`:1}"), "twice"},
      {with("`minResource`:{`memory`:`4Ei`}"), "too large"},
      {with("`labels`:{`a`:1}"), "\"a\" must be a string"},
      {with("`tolerations`:[1]"), "\"tolerations\""},
      {with("`affinity`:{`a`:`\\\\udc00`}"), "not JSON"},
      {with("`affinity`:[]"), "\"affinity\""}};
  for (const auto& [text, cause] : rows) {
    const Pod read = annotated("'Y/task-groups':'" + text + "'");
    check_mentions(read.app_info->gang->error, cause);
    CHECK((read.app_info->gang->groups.empty() && read.app_info->gang->total.empty() &&
           read.extras->blocked_reason.empty()));
  }
}

TEST_CASE("kube gang parameters") {
  const std::vector<std::tuple<std::string, bool, std::int64_t>> rows{
      {"", false, 0},
      {"gangSchedulingStyle=Hard  junk a=b=c\r\nplaceholderTimeoutInSeconds=60\n", true, 60},
      {"gangSchedulingStyle=Firm placeholderTimeoutInSeconds=-1", false, 0},
      {"gangSchedulingStyle=Hard=1 placeholderTimeoutInSeconds=1m", false, 0},
      {"placeholderTimeoutInSeconds=9000000000000000000", false, 9'223'372'036}};
  for (const auto& row : rows) {
    const GangPolicy policy = read_gang_policy(std::get<0>(row));
    CHECK(policy.hard == std::get<1>(row));
    CHECK(policy.timeout.value_or(Duration()) / std::chrono::seconds(1) == std::get<2>(row));
  }
}

TEST_CASE_FIXTURE(Sketches, "kube placeholder markers") {
  const auto marked = [&](const std::string& value, const std::string& group = "g") {
    return annotated("'internal.Y/placeholder':'" + value + "','Y/task-groups':'[]','Y/task-group-name':'" + group +
                     "'");
  };
  for (const char* value : {"true", "1", "t", "T", "True", "TRUE"}) CHECK(marked(value).placeholder);
  CHECK_FALSE(marked("yes").placeholder);
  CHECK_FALSE(marked("true", "").placeholder);
  CHECK(marked("").app_info->task_group == "g");
  options.gangs_disabled = true;
  CHECK((marked("").app_info->task_group.empty() && !marked("").app_info->gang));
  CHECK(marked("true").placeholder);
}

}  // namespace
}  // namespace troupe::kube
