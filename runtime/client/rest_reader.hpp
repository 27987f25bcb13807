#pragma once

#include <map>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "runtime/client/subcommands.hpp"

namespace troupe::client {

using Json = nlohmann::json;
using Query = std::map<std::string, std::string>;  // empty values are left out

// Reads the REST API, and turns its refusals into a Failure that says what to do.
class RestReader {
 public:
  RestReader(Fetch fetch, const Options& options);

  Json get(const std::string& path, const Query& query = {}) const;
  // Empty for a 404.
  std::optional<Json> find(const std::string& path, const Query& query) const;
  Json post(const std::string& path, const Json& body) const;
  Json get_in_partition(const std::string& path, const Query& query = {}) const;
  // Empty if the partition lacks what the path or the query names.
  std::optional<Json> find_in_partition(const std::string& path, const Query& query) const;
  // Empty if the partition has no such application. `suffix` follows the ID in the path.
  std::optional<Json> find_application(const std::string& id, const std::string& suffix = {},
                                       Query query = {{"limit", "1"}}) const;
  // The nodes in detail.
  Json get_all_nodes() const;
  // Throws unless the scheduler is ready and has the partition.
  void require_partition() const;
  Failure not_troupe() const;

 private:
  // Empty for a 404.
  std::optional<Json> content_of(const Reply& reply) const;
  std::string partition_path() const;
  void require_ready() const;

  Fetch fetch_;
  std::string server_;
  std::string partition_;
};

}  // namespace troupe::client
