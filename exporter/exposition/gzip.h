#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct isal_zstream;  // NOLINT(readability-identifier-naming)

namespace exporter {

// Bytes to send, in pieces that responses share.
using Pieces = std::vector<std::shared_ptr<const std::string>>;

// A stretch of a body. Deflated, it ends on a byte boundary and refers to nothing before it, so that it can
// be cached and joined to others.
struct Segment {
  Pieces pieces;
  std::uint32_t crc = 0;
  std::uint64_t text_size = 0;
};

// Keep it between uses: its tables are large.
class Deflater {
 public:
  Deflater();
  ~Deflater();
  void append(std::string_view text, Segment& out);

 private:
  std::unique_ptr<isal_zstream> stream_;
  std::vector<std::uint8_t> tables_;
};

// One gzip member, because curl stops after the first.
[[nodiscard]] Pieces join_as_gzip(std::span<const Segment> segments);

}  // namespace exporter
