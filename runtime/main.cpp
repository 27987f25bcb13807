#include <cstdlib>
#include <exception>
#include <iostream>

#include <mimalloc.h>

#include "runtime/commands/flags/dispatch.hpp"

int main(int argc, char** argv) {
#ifndef __SANITIZE_ADDRESS__
  // What a round has freed is kept for 250 ms instead of 25, so that the next round of a burst need not fault it in.
  mi_option_set_default(mi_option_decommit_delay, 250);
#endif
  try {
    return troupe::run_command_line(argc, argv);
  } catch (const std::exception& failure) {
    std::cerr << "troupe: " << failure.what() << '\n';
    return EXIT_FAILURE;
  }
}
