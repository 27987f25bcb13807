#pragma once

#include <string>
#include <utility>
#include <vector>

namespace troupe::simulator {

// Lines on axes that start at zero. The labels are the program's own, and are not escaped.
struct Plot {
  using Line = std::vector<std::pair<double, double>>;

  std::string title;
  std::string across;
  std::vector<Line> lines;  // drawn with the classes run0, run1 and so on
};

std::string as_svg(const Plot& plot);

}  // namespace troupe::simulator
