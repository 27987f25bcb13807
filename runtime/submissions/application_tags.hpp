#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/requests.hpp"

namespace troupe {

inline constexpr const char* topology_tag = "troupe/topology";
inline constexpr const char* preferred_topology_tag = "troupe/preferredTopology";
inline constexpr const char* min_members_tag = "troupe/minMembers";
inline constexpr const char* disruption_tag = "troupe/disruption";
inline constexpr const char* max_runtime_tag = "troupe/maxRuntime";

// Whether it is one of the spellings of true that Go's ParseBool takes.
bool is_true(std::string_view text);

// Unix seconds, as the creation time tags give them. Empty if it is no number.
std::optional<Time> read_unix_seconds(const std::string& text);

// A Go duration, or a number of seconds. Empty unless it is positive.
std::optional<Duration> read_max_runtime(const std::string& text);
std::string max_runtime_complaint(const std::string& text);

// These read the gang's tags and annotations. Each is empty if the text is invalid, and the complaint then says why.
std::optional<std::int64_t> read_min_members(std::string_view text);
std::string min_members_complaint(const std::string& text);
// Whether the gang is indivisible.
std::optional<bool> read_disruption(std::string_view text);
std::string disruption_complaint(const std::string& text);
// A list of label keys, with commas between them.
std::optional<std::vector<std::string>> read_preferred_topology(std::string_view text);
std::string preferred_topology_complaint(const std::string& text);

bool is_forced(const Tags& tags);

// Fills in what the well-known tags say. One of Troupe's own that cannot be read refuses the application.
// Any other such tag counts as not given, and so do the quotas of an application that is refused already.
void read_application_tags(ApplicationSpec& spec);

}  // namespace troupe
