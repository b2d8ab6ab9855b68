#include "runtime/fuse/server.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <array>
#include <memory>

#include "base/processes/unreachable.h"
#include "base/tasks/wait.h"
#include "runtime/fuse/message.h"
#include "runtime/fuse/operations.h"

namespace shunt::runtime::fuse {
namespace {

constexpr std::uint32_t kLargestTransfer = 256 << 10;
constexpr std::uint32_t kPageSize = 4 << 10;
constexpr std::size_t kLargestRequest = kLargestTransfer + kPageSize;
// Later versions of the protocol only add what is not used here.
constexpr std::uint32_t kMinorVersion = 31;

// Locks are not asked for, so the kernel keeps them itself.
std::string Greet(Request& request) {
  constexpr std::uint32_t kWanted =
      FUSE_ATOMIC_O_TRUNC | FUSE_BIG_WRITES | FUSE_AUTO_INVAL_DATA | FUSE_MAX_PAGES;
  const auto offer = request.Take<fuse_init_in>();
  return BytesOf(fuse_init_out{.major = FUSE_KERNEL_VERSION,
                               .minor = kMinorVersion,
                               .max_readahead = offer.max_readahead,
                               .flags = offer.flags & kWanted,
                               .max_write = kLargestTransfer,
                               .time_gran = 1,
                               .max_pages = kLargestTransfer / kPageSize});
}

// Requests are answered in turn, so one that is interrupted has had its answer already.
bool NeedsAnswer(std::uint32_t opcode) {
  return opcode != FUSE_FORGET && opcode != FUSE_BATCH_FORGET && opcode != FUSE_INTERRUPT;
}

Answer Perform(Operations& operations, Request& request) {
  if (request.header().opcode == FUSE_INIT) return Greet(request);
  try {
    return operations.Perform(request);
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

void Send(int device, std::uint64_t unique, Answer answer) {
  std::string body = answer ? std::move(*answer) : std::string();
  fuse_out_header header{.len = static_cast<std::uint32_t>(sizeof header + body.size()),
                         .error = answer ? 0 : -answer.error().code,
                         .unique = unique};
  if (!answer && header.error == 0) header.error = -EIO;
  const std::array parts{iovec{&header, sizeof header}, iovec{body.data(), body.size()}};
  // If it fails, whoever asked is gone, or gets EIO from the kernel.
  std::ignore = writev(device, parts.data(), parts.size());
}

}  // namespace

void Serve(UniqueFd device, const Files& files, const Options& options) {
  fcntl(device.get(), F_SETFL, O_NONBLOCK);
  Operations operations(files, options);
  const auto buffer = std::make_unique_for_overwrite<char[]>(kLargestRequest);
  while (true) {
    CheckBudgetNow();
    const ssize_t size = read(device.get(), buffer.get(), kLargestRequest);
    if (size >= 0) {
      Request request({buffer.get(), static_cast<std::size_t>(size)});
      Answer answer = Perform(operations, request);
      if (NeedsAnswer(request.header().opcode)) {
        Send(device.get(), request.header().unique, std::move(answer));
      }
    } else if (errno == ENODEV || errno == ECONNABORTED) {
      break;
    } else if (errno == EAGAIN) {
      WaitForFd(device.get(), POLLIN);
    } else if (errno != EINTR && errno != ENOENT) {
      throw Unreachable{"cannot read from /dev/fuse: " + ErrorText(errno)};
    }
  }
  operations.Finish();
}

}  // namespace shunt::runtime::fuse
