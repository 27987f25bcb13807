#pragma once

#include <string>

#include "runtime/engine/gateway.hpp"
#include "runtime/history/keeper.hpp"

namespace troupe {

// All metrics, in Prometheus's text format. Gauges are read from the partitions now, unless this is a standby.
std::string scrape(const Gateway& gateway, Time process_started, bool leads, const history::Status& history);

}  // namespace troupe
