#include "actors/partition/placement.hpp"
