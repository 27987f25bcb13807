#include <cstdlib>
#include <exception>
#include <iostream>

#include "runtime/command_line/command_line.hpp"

int main(int argc, char** argv) {
  try {
    return troupe::run_command_line(argc, argv);
  } catch (const std::exception& failure) {
    std::cerr << "troupe: " << failure.what() << '\n';
    return EXIT_FAILURE;
  }
}
