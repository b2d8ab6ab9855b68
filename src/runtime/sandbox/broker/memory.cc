#include "runtime/sandbox/broker/memory.h"

#include <unistd.h>

#include <array>

#include "base/tasks/budget.h"
#include "vfs/resolve.h"

namespace shunt::runtime::sandbox {

std::size_t Memory::ReadSome(Address address, char* buffer, std::size_t size) const {
  return std::max<ssize_t>(pread(fd_, buffer, size, static_cast<off_t>(address)), 0);
}

Expected<std::string> Memory::Read(Address address, std::size_t size) const {
  std::string bytes(size, '\0');
  if (ReadSome(address, bytes.data(), size) < size) return Fail(EFAULT);
  return bytes;
}

Expected<void> Memory::Write(Address address, std::string_view bytes) const {
  if (pwrite(fd_, bytes.data(), bytes.size(), static_cast<off_t>(address)) != std::ssize(bytes))
    return Fail(EFAULT);
  return {};
}

Expected<std::string> Memory::ReadString(Address address, std::size_t longest, int too_long) const {
  std::string text;
  std::array<char, 256> piece;
  while (text.size() <= longest) {
    const std::string_view got(piece.data(),
                               ReadSome(address + text.size(), piece.data(), piece.size()));
    if (got.empty()) return Fail(EFAULT);
    const std::size_t end = got.find('\0');
    text += got.substr(0, end);
    if (end != std::string_view::npos && text.size() <= longest) return text;
  }
  return Fail(too_long);
}

Expected<std::string> Memory::ReadPath(Address address) const {
  return ReadString(address, kLongestPath, ENAMETOOLONG);
}

Expected<std::vector<std::string>> Memory::ReadWords(Address array) const {
  // The most that Linux takes.
  constexpr std::size_t kLongestWord = 128 << 10;
  constexpr std::size_t kMostBytes = 6 << 20;
  std::vector<std::string> words;
  for (std::size_t bytes = 0; array != 0; array += sizeof(Address)) {
    CheckBudget();
    const Address word = SHUNT_TRY(Load<Address>(array));
    if (word == 0) break;
    words.push_back(SHUNT_TRY(ReadString(word, kLongestWord, E2BIG)));
    bytes += words.back().size() + 1 + sizeof word;
    if (bytes > kMostBytes) return Fail(E2BIG);
  }
  return words;
}

}  // namespace shunt::runtime::sandbox
