#include "messages/devices/device_selector.hpp"

#include <fstream>

#include <absl/strings/str_replace.h>
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/messages/cel/sample_device.hpp"

namespace troupe {
namespace {

std::string outcome_of(const std::string& expression, const Device& device = sample_device()) {
  const DeviceSelector selector(expression);
  const DeviceSelector::Result result = selector.test(device);
  if (!result.error.empty()) return (selector.flaw().empty() ? "error: " : "flaw: ") + result.error;
  return result.matches ? "true" : "false";
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

// `a` is `first`, and is then replaced by `next` so many times.
std::string rebound(std::string_view first, std::string_view next, int times, std::string_view body) {
  return fmt::format("cel.bind(a, {}, {}{}{})", first, repeated(fmt::format("cel.bind(a, {}, ", next), times), body,
                     repeated(")", times));
}

TEST_CASE("selectors give what selectors.txt says") {
  std::ifstream file(TROUPE_SOURCE_DIR "/tests/messages/cel/selectors.txt");
  REQUIRE(file.is_open());
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t arrow = line.find(" => ");
    const std::string expected = arrow == std::string::npos ? "true" : line.substr(arrow + 4);
    const std::string outcome =
        outcome_of(absl::StrReplaceAll(line.substr(0, arrow), {{"GPU", R"(device.attributes["gpu.example.com"])"}}));
    const std::size_t space = std::min(expected.find(' '), expected.size());
    INFO(line, " gives ", outcome);
    CHECK(outcome.starts_with(expected.substr(0, space)));
    CHECK(outcome.find(expected.substr(std::min(space + 1, expected.size()))) != std::string::npos);
  }
}

TEST_CASE("a selector reads a name that is published with and without its domain alike in every form") {
  Device device = sample_device();
  device.attributes["gpu.example.com/index"] = std::int64_t{7};
  device.capacity["gpu.example.com/memory"].amount = 0;
  for (const char* domain : {R"("gpu.example.com")", "device.driver"}) {
    CHECK(outcome_of(fmt::format("device.attributes[{0}].index == 7 && sign(device.capacity[{0}].memory) == 0", domain),
                     device) == "true");
  }
}

TEST_CASE("a selector may have 10 KiB") {
  CHECK(outcome_of(repeated("false || ", 1137) + "true   ") == "true");
  CHECK(outcome_of(repeated("false || ", 1137) + "true    ") == "flaw: it is longer than 10240 bytes");
  CHECK(outcome_of("'\xff' == ''") == "flaw: it is not UTF-8");
}

TEST_CASE("a selector may nest 250 levels, in whatever way") {
  CHECK(outcome_of(repeated("(", 249) + "true" + repeated(")", 249)) == "true");
  CHECK(outcome_of("0" + repeated("+1", 248) + "==248") == "true");
  for (const char* level : {"(", "[", "{1:", "f(", "a[", "!(", "1+", "a.", "a?b:", "a.f()."}) {
    INFO(level);
    CHECK(outcome_of(repeated(level, 1500) + "a") == "flaw: it nests deeper than 250 levels");
  }
  for (const char* walk : {"a == a", "'%s'.format([a]) == ''", "a.flatten(999) == []"}) {
    CHECK(outcome_of(rebound("1", "[[[[[[[[[[a]]]]]]]]]]", 100, walk)) == "error: it nests deeper than 250 levels");
  }
}

TEST_CASE("a selector that would take much time or memory ends at the cost limit, which nothing absorbs") {
  CHECK(outcome_of("lists.range(300).all(a, lists.range(300).all(b, a + b >= 0))") == "true");
  for (const std::string& expression : std::initializer_list<std::string>{
           rebound("lists.range(999)", "a", 0, "a.all(x, a.all(y, a.all(z, true)))"),
           rebound("'ab'", "a + a", 60, "a == ''"), rebound("[1]", "a + a", 60, "a == []"),
           rebound("[1]", "[a, a]", 60, "a == a"), rebound("[1]", "[a, a]", 60, "'%s'.format([a]) == ''"),
           rebound("'ab'", "a.replace('', a)", 9, "a == ''"), rebound("'a'", "a + a", 20, "a.matches('(a?){900}b')"),
           "lists.range(9223372036854775807) == []",
           "lists.range(9999).exists(n, 'a'.matches('b{999}' + string(n)))"}) {
    INFO(expression);
    CHECK(outcome_of(expression + " || true") == "error: its cost exceeds the limit of 1000000");
  }
  CHECK(outcome_of(R"(device.driver.matches(r"\pL{1000}"))").ends_with("is too large"));
}

}  // namespace
}  // namespace troupe
