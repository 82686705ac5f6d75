#include "exporter/exposition/gzip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>

namespace exporter {
namespace {

using namespace std::string_literals;

void append_little_endian(std::string& out, std::uint32_t value) {
  for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(value >> shift);
}

}  // namespace

Deflater::Deflater() : stream_{std::make_unique<isal_zstream>()}, tables_(ISAL_DEF_LVL1_SMALL) {}

Deflater::~Deflater() = default;

void Deflater::append(std::string_view text, Segment& out) {
  auto* input = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));  // ISA-L only reads it
  isal_deflate_init(stream_.get());
  stream_->level = 1;
  stream_->level_buf = tables_.data();
  stream_->level_buf_size = static_cast<std::uint32_t>(tables_.size());
  stream_->flush = FULL_FLUSH;
  stream_->next_in = input;
  stream_->avail_in = static_cast<std::uint32_t>(text.size());

  auto piece = std::make_shared<std::string>();
  std::array<char, 16 << 10> block;
  do {
    stream_->next_out = reinterpret_cast<std::uint8_t*>(block.data());
    stream_->avail_out = block.size();
    isal_deflate(stream_.get());
    piece->append(block.data(), block.size() - stream_->avail_out);
  } while (stream_->avail_out == 0);

  out.pieces.push_back(std::move(piece));
  out.crc = crc32_gzip_refl(out.crc, input, text.size());
  out.text_size += text.size();
}

Pieces join_as_gzip(std::span<const Segment> segments) {
  Pieces pieces{
      std::make_shared<std::string>("\x1f\x8b\x08\0\0\0\0\0\0\x03"s)};  // deflate, no name, no time, Unix
  uLong crc = 0;
  std::uint64_t size = 0;
  for (const Segment& segment : segments) {
    pieces.insert(pieces.end(), segment.pieces.begin(), segment.pieces.end());
    crc = crc32_combine(crc, segment.crc, static_cast<z_off_t>(segment.text_size));
    size += segment.text_size;
  }
  auto trailer = std::make_shared<std::string>("\x03\0"s);  // an empty final block
  append_little_endian(*trailer, static_cast<std::uint32_t>(crc));
  append_little_endian(*trailer, static_cast<std::uint32_t>(size));
  pieces.push_back(std::move(trailer));
  return pieces;
}

}  // namespace exporter
