#include "runtime/kubernetes/objects/act_record.hpp"

#include <absl/strings/str_replace.h>
#include <doctest/doctest.h>

#include "tests/support/project_files.hpp"

namespace troupe::kube {
namespace {

std::string saved_act_record() { return text_of(project_path("tests/runtime/kubernetes/objects/act_record_v1.json")); }

TEST_CASE("acts: a record of version 1 is read, and written the same") {
  const ActRecord record = read_act_record(saved_act_record());
  const Time time(std::chrono::milliseconds(1'799'055'000'250));
  CHECK(record == ActRecord{{Act::Kind::Promote, "ann", time}, "ml", "train", {"uid-1", "uid-2"}, {"uid-of-job"}});
  CHECK(write_act_record(record) + '\n' == saved_act_record());
}

TEST_CASE("acts: a record that cannot be used is refused with its cause") {
  const auto read_with = [](const char* from, const std::string& to) {
    return read_act_record(absl::StrReplaceAll(saved_act_record(), {{from, to}}));
  };
  CHECK_THROWS_WITH(read_with(R"("version":1)", R"("version":2)"), "it has version 2, and this Troupe knows version 1");
  CHECK_THROWS_WITH(read_with("promote", "boost"), doctest::Contains("boost"));
  CHECK_THROWS_WITH(read_with("ann", ""), "it does not say who acted, and when");
  CHECK_THROWS_WITH(read_with("uid-2", std::string(20'000, 'x')), "it is over 16384 bytes");
}

TEST_CASE("acts: an annotation counts only on the pod that it names, and never promotes") {
  const std::string hold = absl::StrReplaceAll(saved_act_record(), {{"promote", "hold"}});
  CHECK(read_own_act(hold, {.uid = "uid-1"})->by == "ann");
  CHECK(read_own_act(hold, {.uid = "copy"}) == nullptr);
  CHECK_THROWS_WITH(read_own_act(saved_act_record(), {.uid = "uid-1"}), "only an operator can promote an application");
}

}  // namespace
}  // namespace troupe::kube
