#include "tests/fuzz/seeds.hpp"

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "tests/support/case_script.hpp"

namespace troupe::fuzz {
namespace {

using Seeds = std::map<std::string, std::set<std::string>, std::less<>>;

std::vector<std::string> texts_below(const char* folder, const char* extension) {
  std::vector<std::string> texts;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(std::filesystem::path(TROUPE_SOURCE_DIR) / folder)) {
    if (entry.path().extension() != extension) continue;
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    texts.push_back(text.str());
  }
  return texts;
}

void add_matches(const std::string& text, const RE2& pattern, std::set<std::string>& into) {
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) into.insert(match);
}

void add_steps(const std::string& text, Seeds& seeds) {
  for (const CaseStep& step : parse_case(text)) {
    if (!step.block.empty()) seeds["config"].insert(step.block);
    if (const auto request = request_of(step)) {
      const std::string bytes = std::visit([](const auto& each) { return each.SerializeAsString(); }, *request);
      seeds["request"].insert(static_cast<char>(request->index()) + bytes);
    }
  }
}

constexpr const char* pod_seed = R"({"metadata":{"uid":"u","name":"p","labels":{"a":"b"},"annotations":{
"yunikorn.apache.org/user.info":"{\"user\":\"u\",\"groups\":[\"g\"]}",
"yunikorn.apache.org/task-groups":"[{\"name\":\"g\",\"minMember\":2,\"minResource\":{\"cpu\":0.5}}]"}},
"spec":{"schedulerName":"yunikorn","tolerations":[{"operator":"Exists"}],"volumes":[{"rbd":{"monitors":["m"]}}],
"containers":[{"resources":{"requests":{"memory":"1.5Gi"}},"ports":[{"hostPort":1}]}],
"topologySpreadConstraints":[{"maxSkew":1,"labelSelector":{},"matchLabelKeys":["a"]}]}})";

}  // namespace

void write_seeds(std::string_view target, const std::filesystem::path& folder) {
  Seeds seeds{
      {"csv", {"name,count\na,1\n", "note\nCount;Name\r\n2;\"b\n\"\"c\"\r\n", std::string("\xFF\xFEn\0\t\0", 6)}},
      {"address", {"[::1]:80", "[::ffff:127.0.0.1]:0", "localhost:1"}},
      {"pod",
       {pod_seed, R"({"spec":{"minMember":2,"minTaskMember":{"a":1},"queue":"q"},"status":{"phase":"Inqueue"}})"}},
      {"acl", {"*", " admins", "ann,bob dev,ops"}}};
  std::vector<std::string> texts = texts_below("tests/cases", ".case");
  for (const std::string& text : texts) add_steps(text, seeds);
  for (std::string& page : texts_below("docs", ".md")) texts.push_back(std::move(page));
  const std::map<std::string, std::string> patterns{{"config", "(?s)```yaml\n(.*?)```"},
                                                    {"quantity", R"(\b(\d+(?:[kmMGTPE]i?|Ki))\b)"},
                                                    {"duration", R"(\b((?:[\d.]+(?:h|ms|m|s))+)\b)"},
                                                    {"acl", R"((?i)acl: *["']?([^"'\n}]*))"},
                                                    {"address", R"(([\d.]+:\d+))"}};
  for (const auto& [name, pattern] : patterns) {
    const RE2 compiled(pattern);
    for (const std::string& text : texts) add_matches(text, compiled, seeds[name]);
  }
  for (const std::string& text : texts_below("tests/messages/cel", ".txt")) {
    add_matches(absl::StrReplaceAll(text, {{"GPU", "device.attributes['gpu.example.com']"}}),
                RE2("(?m)^([^#\n].*?)(?: => .*)?$"), seeds["selector"]);
  }
  for (const std::string& config : seeds["config"]) {
    seeds["manifest"].insert("kind: ConfigMap\ndata:\n  queues.yaml: |\n    " +
                             absl::StrReplaceAll(config, {{"\n", "\n    "}}));
  }
  seeds["manifest"].insert(
      "kind: List\nitems:\n- kind: ConfigMap\n  metadata: {name: yunikorn-defaults}\n"
      "  data: {service.policyGroup: a}\n  binaryData: {a.yaml.gz: b}\n---\nkind: ConfigMap\n");

  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& seed : seeds[std::string(target)]) {
    std::ofstream(folder / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
  }
}

}  // namespace troupe::fuzz
