#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace troupe::kube {

// Without the white space around it, and without a byte order mark.
std::string_view bare_text(std::string_view text);

// Others' text made fit for a log line or an event: short, valid UTF-8, and free of control characters.
std::string one_line(std::string_view text);

// The content of a file that a login needs. Throws LoginError, in which `what` names the file's purpose.
std::string read_login_file(const std::filesystem::path& path, std::string_view what);

}  // namespace troupe::kube
