#pragma once

#include <string>
#include <vector>

namespace troupe {

struct User {
  std::string name;
  std::vector<std::string> groups;
};

}  // namespace troupe
