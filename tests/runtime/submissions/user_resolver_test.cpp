#include "runtime/submissions/user_resolver.hpp"

#include <doctest/doctest.h>

namespace troupe {

TEST_CASE("an application without groups") {
  using namespace std::chrono_literals;
  using Groups = std::vector<std::string>;
  int lookups = 0;
  UserResolver resolver([&](const std::string& user) {
    ++lookups;
    return user == "ann" ? std::optional(Groups{"ops"}) : std::nullopt;
  });
  const auto resolved = [&](ApplicationSpec spec, Duration after) {
    resolver.resolve(spec, Time(after));
    return spec;
  };

  SUBCASE("gets those last seen for its user, for 300 s") {
    resolved({.user = {"ann", {"dev"}}}, 0s);
    CHECK(resolved({.user = {"ann"}}, 299s).user.groups == Groups{"dev"});
    CHECK(resolved({.user = {"ann"}}, 300s).user.groups == Groups{"ops"});
  }
  SUBCASE("is refused if the system does not know its user, which is remembered for 30 s") {
    CHECK(resolved({.user = {"bo"}}, 0s).refusal == "the system does not know the user \"bo\"");
    CHECK(resolved({.user = {"bo"}, .forced = true}, 29s).user.groups == Groups{"nogroup"});
    CHECK(lookups == 1);
    resolved({.user = {"bo"}}, 30s);
    CHECK(lookups == 2);
  }
}

TEST_CASE("a source of groups that times out is not waited for again for 30 s") {
  using namespace std::chrono_literals;
  int lookups = 0;
  UserResolver resolver([&](const std::string& /*user*/) -> std::nullopt_t {
    ++lookups;
    throw LookupFailure("silence", true);
  });
  for (const char* user : {"ann", "bo"}) CHECK(resolver.groups_of(user, Time(1s)).failure == "silence");
  CHECK(lookups == 1);
  resolver.groups_of("cy", Time(31s));
  CHECK(lookups == 2);
}

TEST_CASE("the cache of groups has a bound") {
  int lookups = 0;
  UserResolver resolver([&](const std::string& user) {
    ++lookups;
    return std::vector{user};
  });
  for (std::size_t user = 0; user < UserResolver::most_cached_users; ++user)
    resolver.groups_of(std::to_string(user), {});
  lookups = 0;
  resolver.groups_of("0", {});
  CHECK(lookups == 0);
  resolver.groups_of("one more", {});
  resolver.groups_of("0", {});
  CHECK(lookups == 2);
}

TEST_CASE("the system's databases are asked") {
  CHECK(groups_from_os("root").value().at(0) == "root");
  CHECK_FALSE(groups_from_os("no-such-user-anywhere"));
}

}  // namespace troupe
