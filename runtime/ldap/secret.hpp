#pragma once

#include <filesystem>
#include <string>

namespace troupe::ldap {

// How to reach a directory, and where it keeps a user's groups.
struct Secret {
  std::string url;
  std::string bind_user;
  std::string bind_password;
  std::string base;
  std::string filter;  // with %s for the user's name
  std::string group_attribute;
  bool verifies = true;   // the server's certificate, under TLS
  std::string authority;  // a PEM file; empty: the authorities of OpenLDAP's ldap.conf
};

// Reads a folder with a file for each key, as Kubernetes mounts a Secret. Throws LookupFailure.
Secret read_secret(const std::filesystem::path& folder);

}  // namespace troupe::ldap
