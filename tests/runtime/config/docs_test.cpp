#include <sstream>

#include "runtime/config/check_command.hpp"
#include "tests/runtime/config/examples.hpp"
#include "tests/support/manual.hpp"

namespace troupe::examples {

TEST_CASE("every YAML example in the manual loads") {
  REQUIRE_FALSE(blocks_of("queues.md", "yaml").empty());
  for (const std::string& block : blocks_of("queues.md", "yaml")) {
    const std::string errors = errors_of(block);
    CHECK_MESSAGE(errors.empty(), block, errors);
  }
}

TEST_CASE("the manual shows what check-config prints for its first example") {
  std::ostringstream shown;
  shown << "$ troupe check-config queues.yaml\n";
  check_config(TemporaryFile(blocks_of("queues.md", "yaml").at(0)).path(), shown, shown);
  CHECK(shown.str() == blocks_of("queues.md", "console").at(0));
}

}  // namespace troupe::examples
