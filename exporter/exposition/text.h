#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "collectors/core/snapshot.h"

namespace exporter {

// Writes snapshots in Prometheus's text format, merged by family, and hands the text to `sink` in pieces.
// Of two identical series the one from the earlier snapshot is written.
void write_text(std::span<const collectors::Snapshot* const> snapshots,
                const std::function<void(std::string_view)>& sink);

}  // namespace exporter
