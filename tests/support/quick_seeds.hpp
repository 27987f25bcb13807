#pragma once

#include <cstdint>

namespace troupe {

// The sanitizers make a simulation many times slower, so they get a tenth of its seeds, which need not reach
// everything.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool plays_all_seeds = false;
#else
inline constexpr bool plays_all_seeds = true;
#endif

constexpr std::uint64_t quick_seeds(std::uint64_t all) { return plays_all_seeds ? all : all / 10; }

}  // namespace troupe
