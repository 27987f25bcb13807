#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "runtime/base/csv/file.hpp"
#include "runtime/base/csv/table.hpp"

namespace troupe::csv {
namespace {

using namespace std::string_literals;

// "name=size" for each row, or the error.
std::string read(const std::string& bytes) {
  try {
    std::string rows;
    for (const Row& row : parse_table(bytes, "t.csv", {"name", "size"}))
      rows += row.text("name") + "=" + std::to_string(row.whole_number("size", 9000)) + " ";
    return rows;
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_CASE("a table reads the same however a spreadsheet saved it") {
  for (const std::string bytes : {
           "name,size\na,1\nb,20\n",
           "name,size\na,1\nb,20",
           "name,size\r\na,1\r\nb,20\r\n",
           "name,size\ra,1\rb,20\r",
           "\xEF\xBB\xBFname,size\na,1\nb,20\n",
           "name;size\na;1\nb;20\n",
           "sep=;\nname;size\na;1,0\nb;20,00\n",
           "name\tnote\tsize\na\t\t1\nb\tx, y; z\t20\n",
           "\"name\",\"size\"\n\"a\",\"1\"\n\"b\",\"20\"\n",
           "SIZE,note,Name\n1,\"x, \"\"y\"\"\",a\n20,,b\n",
           " name , size \n a , 1.0 \n\" b \", 20\n",
           "\nname,size\n\na,1\n,\n  \nb,20\n,,\n",
           "Sizes of 19\" racks, by name\n\nname;size\na;1\nb;20\n",
           ",name,size,,\n,a,1,,\n,b,20,,\n",
       }) {
    CAPTURE(bytes);
    CHECK(read(bytes) == "a=1 b=20 ");
  }
}

TEST_CASE("UTF-16 is read by its byte order mark") {
  std::string bytes = "\xFF\xFE";
  for (const char letter : "name\tsize\r\n\xE9\t1\r\n"s) bytes += {letter, '\0'};
  CHECK(read(bytes) == "é=1 ");
  CHECK(read(bytes + "x") == "t.csv: malformed UTF-16; save the file as UTF-8");
}

TEST_CASE("a bad row is named by file, line and column") {
  CHECK(read("name,size\na,\n") == "t.csv, line 2, column 2 (size): the value is missing");
  CHECK(read("name,size\na,1\nb,\"2\nc,3\n") == "t.csv, line 3, column 2: the quote is never closed");
  CHECK(read("name,size\na,1,5\n") ==
        "t.csv, line 2, column 3: the header has only 2 columns; quote cells that hold a separator");
}

TEST_CASE("lines are counted through titles, blank rows and cells of several lines") {
  CHECK(read("Title\r\n\r\nsize,name\r\n1,\"a\r\nb\"\r\n\r\n,c\r\n") ==
        "t.csv, line 7, column 1 (size): the value is missing");
}

TEST_CASE("a number that is not plainly whole and in range is refused") {
  for (const std::string number :
       {"x", "-1", "1.5", "1.000", "1,000", "1e-3", "1e4", "9001", "99999999999999999999", ".0"})
    CHECK(read("name;size\na;" + number) ==
          "t.csv, line 2, column 2 (size): '" + number + "' is not a whole number from 0 to 9000");
}

TEST_CASE("a header must name each column once") {
  CHECK(read("name;weight\na;1\n") ==
        "t.csv: the header lacks size (it needs name, size, between commas, semicolons or tabs)");
  CHECK(read("").starts_with("t.csv: the header lacks name, size"));
  CHECK(read("name,size,Size\na,1,2\n") == "t.csv, line 1, column 3: a second column 'size'");
}

TEST_CASE("a file that cannot be read is named") {
  CHECK_THROWS_WITH_AS(read_file("no/such.csv"), "no/such.csv: No such file or directory", Error);
  CHECK_THROWS_WITH_AS(read_file("."), ".: Is a directory", Error);
}

}  // namespace
}  // namespace troupe::csv
