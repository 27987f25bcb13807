#include "bench/openb_trace.hpp"

#include <cstdlib>
#include <fstream>

#include <doctest/doctest.h>
#include <unistd.h>

namespace troupe::bench {
namespace {

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& text) {
    close(mkstemp(path_.data()));
    std::ofstream(path_) << text;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = P_tmpdir "/troupe-trace-XXXXXX";
};

OpenbTrace read_with_pods(const std::string& rows) {
  const TemporaryFile nodes("sn,cpu_milli,memory_mib,gpu,model\nplain,8000,1024,0,\nbig,64000,4096,8,T4\n");
  const TemporaryFile pods("name,cpu_milli,memory_mib,num_gpu,gpu_milli,qos\n" + rows);
  return read_openb_trace(nodes.path(), pods.path());
}

TEST_CASE("a trace gives bytes of memory and thousandths of a GPU") {
  const OpenbTrace trace = read_with_pods("part,500,0,1,250,BE\npair,4000,2048,2,1000,LS\n");
  REQUIRE(trace.nodes.size() == 2);
  CHECK(trace.nodes[0].capacity == Size{.vcore = 8000, .memory = gib});
  CHECK(trace.nodes[1].id == "big");
  CHECK(trace.nodes[1].capacity == Size{.vcore = 64'000, .memory = 4 * gib, .gpu = 8000});
  REQUIRE(trace.pods.size() == 2);
  CHECK(trace.pods[0].key == "part");
  CHECK(trace.pods[0].size == Size{.vcore = 500, .gpu = 250});
  CHECK(trace.pods[1].size == Size{.vcore = 4000, .memory = 2 * gib, .gpu = 2000});
}

TEST_CASE("a trace that no scheduler could take is refused before the run") {
  CHECK_THROWS_WITH(read_with_pods("a,1,1,0,0\na,2,2,0,0\n"),
                    doctest::Contains("line 3, column 1 (name): 'a' is already on line 2"));
  CHECK_THROWS_WITH(read_with_pods("a,0,0,0,0\n"),
                    doctest::Contains("line 2, column 2 (cpu_milli): the pod asks for no"));
  CHECK_THROWS_WITH(read_with_pods("a,1,1,1,1001\n"), doctest::Contains("line 2, column 5 (gpu_milli)"));
  CHECK_THROWS_WITH(read_with_pods("a,1,1,0,0\nTotal,1,1,0,0\n"), doctest::Contains("a row of totals"));
  CHECK_THROWS_WITH(read_with_pods(""), doctest::Contains("no rows below the header"));
}

}  // namespace
}  // namespace troupe::bench
