#pragma once

#include <cstdint>
#include <string>

#include "collectors/core/result.h"
#include "collectors/sources/umad/mad.h"
#include "config/settings.h"

namespace collectors::umad {

// The port of this host through which the fabric is reached.
struct LocalPort {
  config::PortName name;
  bool virtual_function = false;
  Lid lid = 0;
  Lid sm_lid = 0;
  std::uint16_t p_key_index = 0;
  bool full_member = true;  // two limited members of a partition cannot talk to each other

  bool operator==(const LocalPort&) const = default;
};

// The first active InfiniBand port that fits `wanted`, physical functions before virtual ones. If there is
// none, the error tells what the best one lacks.
[[nodiscard]] Result<LocalPort> find_local_port(const config::Settings& settings,
                                                const config::PortName& wanted);

}  // namespace collectors::umad
