#include <sstream>
#include <vector>

#include "runtime/config/check_command.hpp"
#include "tests/runtime/config/examples.hpp"

namespace troupe::examples {
namespace {

// The fenced blocks in one language; none if the page does not exist.
std::vector<std::string> blocks_of(const std::string& page, const std::string& language) {
  std::ifstream stream(std::filesystem::path(TROUPE_SOURCE_DIR) / "docs" / page);
  std::vector<std::string> blocks;
  for (std::string line; std::getline(stream, line);) {
    if (!line.ends_with("```" + language)) continue;
    std::string& block = blocks.emplace_back();
    while (std::getline(stream, line) && !line.ends_with("```")) block += line + '\n';
  }
  return blocks;
}

}  // namespace

TEST_CASE("every YAML example in the manuals loads") {
  REQUIRE_FALSE(blocks_of("queues.md", "yaml").empty());
  for (const char* page : {"queues.md", "scheduling.md"}) {
    for (const std::string& block : blocks_of(page, "yaml")) {
      const std::string errors = errors_of(block);
      CHECK_MESSAGE(errors.empty(), block, errors);
    }
  }
}

TEST_CASE("the manual shows what check-config prints for its first example") {
  std::ostringstream shown;
  shown << "$ troupe check-config queues.yaml\n";
  check_config(TemporaryFile(blocks_of("queues.md", "yaml").at(0)).path(), shown, shown);
  CHECK(shown.str() == blocks_of("queues.md", "console").at(0));
}

}  // namespace troupe::examples
