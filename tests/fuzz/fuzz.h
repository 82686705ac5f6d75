#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

// Each fuzzer defines this. It must survive any input, and may require more of the result.
void fuzz(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}
