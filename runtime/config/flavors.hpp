#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/config/document.hpp"
#include "runtime/config/fields.hpp"

// A partition's `flavors`, and the quotas that name them.
namespace troupe::config {

std::vector<WrittenFlavor> read_flavors(const Fields& partition);

// The plain types that are counted by flavor: the usual GPUs, and each one that a quota names with a flavor.
std::vector<std::string> types_counted_by_flavor(const WrittenPartition& partition);
std::string flavored_name(std::string_view type, std::string_view flavor);

// Checks that the flavors which quotas name exist. In a partition without flavors, `@` is a letter like any other.
void check_flavors(const WrittenPartition& partition, ErrorList& errors);

// Warns of flavors that select every node, and of flavored amounts that cannot take effect.
void warn_of_flavors(const WrittenPartition& partition, Platform platform, ErrorList& warnings);

}  // namespace troupe::config
