#pragma once

#include <infiniband/mad.h>

#include <cstdint>
#include <span>

// libibmad's field tables, made safe for constant data. Nothing else of that library is used: its calls
// block, print and exit.
namespace collectors::umad {

template <class T = std::uint32_t>
[[nodiscard]] T field(std::span<const std::uint8_t> bytes, MAD_FIELDS name) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads
  auto* const data = const_cast<std::uint8_t*>(bytes.data());
  if constexpr (sizeof(T) == sizeof(std::uint64_t)) {
    return mad_get_field64(data, 0, name);
  } else {
    return static_cast<T>(mad_get_field(data, 0, name));
  }
}

}  // namespace collectors::umad
