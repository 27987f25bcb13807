#include "runtime/config/load.hpp"
