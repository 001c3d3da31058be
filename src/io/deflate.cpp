#include "io/deflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "argand/core/check.h"

namespace argand::io {
namespace {

constexpr int64_t buffer_bytes = int64_t{1} << 16;

int window_bits(Wrapper wrapper) {
  return wrapper == Wrapper::none ? -MAX_WBITS : MAX_WBITS + (wrapper == Wrapper::gzip ? 16 : 0);
}

}  // namespace

Inflater::Inflater(const Bytes& file, int64_t position, int64_t end, Wrapper wrapper, int64_t size)
    : file_(file),
      position_(position),
      end_(end),
      wrapper_(wrapper),
      remaining_(size),
      stream_(std::make_unique<z_stream>()) {
  if (inflateInit2(stream_.get(), window_bits(wrapper)) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

void Inflater::read(void* destination, int64_t bytes) {
  ARGAND_CHECK(read_some(destination, bytes) == bytes, IoError, "its compressed data is damaged: it ends early");
}

int64_t Inflater::read_some(void* destination, int64_t bytes) {
  z_stream& stream = *stream_;
  int64_t done = 0;
  while (done < bytes) {
    if (stream.avail_in == 0) {
      // Little at first, since a header may be all that is wanted.
      packed_ = file_.read(position_, std::min(packed_.empty() ? 512 : buffer_bytes, end_ - position_));
      position_ += std::ssize(packed_);
      stream.next_in = reinterpret_cast<const Bytef*>(packed_.data());
      stream.avail_in = static_cast<uInt>(packed_.size());
    }
    if (has_ended_) {  // A gzip file may be several, end to end.
      if (wrapper_ != Wrapper::gzip || stream.avail_in == 0 || *stream.next_in != 0x1f) break;
      inflateReset(&stream);
    }
    const int64_t wanted = std::min(bytes - done, int64_t{1} << 30);
    stream.next_out = static_cast<Bytef*>(destination) + done;
    stream.avail_out = static_cast<uInt>(wanted);
    const int status = inflate(&stream, Z_NO_FLUSH);
    ARGAND_CHECK(status == Z_OK || status == Z_STREAM_END, IoError, "its compressed data is damaged: {}",
                 stream.msg ? stream.msg : "it ends early");
    has_ended_ = status == Z_STREAM_END;
    done += wanted - stream.avail_out;
  }
  remaining_ -= done;
  return done;
}

Deflater::Deflater(Sink& sink, Wrapper wrapper)
    : sink_(sink), packed_(buffer_bytes, '\0'), stream_(std::make_unique<z_stream>()) {
  if (deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(wrapper), 8, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
}

Deflater::~Deflater() { deflateEnd(stream_.get()); }

void Deflater::write(const void* data, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += buffer_bytes) {
    stream_->next_in = static_cast<const Bytef*>(data) + done;
    stream_->avail_in = static_cast<uInt>(std::min(buffer_bytes, bytes - done));
    pack(Z_NO_FLUSH);
  }
}

void Deflater::finish() { pack(Z_FINISH); }

void Deflater::pack(int flush) {
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(packed_.data());
    stream_->avail_out = buffer_bytes;
    deflate(stream_.get(), flush);
    sink_.write(packed_.data(), buffer_bytes - stream_->avail_out);
  } while (stream_->avail_out == 0);
}

int64_t checksum(int64_t so_far, const void* data, int64_t bytes) {
  if (bytes == 0) return so_far;  // For a null pointer zlib would start anew.
  return static_cast<int64_t>(
      crc32_z(static_cast<uLong>(so_far), static_cast<const Bytef*>(data), static_cast<z_size_t>(bytes)));
}

}  // namespace argand::io
