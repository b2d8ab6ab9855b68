#include "runtime/sandbox/broker/program_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "base/tasks/budget.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

std::string_view TrimBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// The words of a stack, upwards.
class StackReader {
 public:
  StackReader(const Memory& memory, Address start)
      : memory_(memory), start_(start), position_(start) {}

  Address position() const { return position_; }

  Expected<Address> Next() {
    if (next_ == count_) {
      if (position_ - start_ > kLongestTable) return Fail(E2BIG);
      next_ = 0;
      count_ = memory_.ReadSome(position_, reinterpret_cast<char*>(words_.data()), sizeof words_) /
               sizeof(Address);
      if (count_ == 0) return Fail(EFAULT);
    }
    position_ += sizeof(Address);
    return words_[next_++];
  }

 private:
  static constexpr Address kLongestTable = 8 << 20;  // The kernel builds none as long.

  const Memory& memory_;
  Address start_;
  Address position_;
  std::array<Address, 256> words_;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<std::string> ParseInterpreterLine(std::string_view head) {
  if (!head.starts_with("#!")) return {};
  head.remove_prefix(2);
  const std::string_view line = TrimBlanks(head.substr(0, head.find_first_of({"\n\0", 2})));
  const std::size_t blank = std::min(line.find_first_of(" \t"), line.size());
  std::vector<std::string> words;
  for (const std::string_view word : {line.substr(0, blank), TrimBlanks(line.substr(blank))}) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

bool IsElf(std::string_view head) { return head.starts_with(ELFMAG); }

Expected<UniqueFd> MakeSealedCopy(Stream& program) {
  constexpr unsigned kFlags = MFD_CLOEXEC | MFD_ALLOW_SEALING;
  constexpr unsigned kExecutable = 0x10;  // Since Linux 6.3.
  UniqueFd copy(memfd_create("program", kFlags | kExecutable));
  if (!copy) copy = UniqueFd(memfd_create("program", kFlags));
  if (!copy) return Fail(errno);
  SHUNT_TRY(program.Seek(0, Stream::Whence::kStart));
  MemoryCharge charge;
  for (Chunk chunk;
       !(chunk = program.Read(Stream::kAnySize, Stream::kNoDelimiter)).bytes.empty();) {
    charge.Add(chunk.bytes.size());
    if (write(copy.get(), chunk.bytes.data(), chunk.bytes.size()) != std::ssize(chunk.bytes))
      return Fail(ENOMEM);
  }
  SHUNT_TRY(Checked(
      fcntl(copy.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL)));
  return copy;
}

Expected<std::string> ReadLoaderPath(int fd) {
  const Memory file(fd);
  const Expected<Elf64_Ehdr> header = file.Load<Elf64_Ehdr>(0);
  if (!header || header->e_ident[EI_CLASS] != ELFCLASS64 ||
      header->e_phentsize != sizeof(Elf64_Phdr))
    return Fail(ENOEXEC);
  for (std::size_t i = 0; i < header->e_phnum; ++i) {
    const Expected<Elf64_Phdr> segment =
        file.Load<Elf64_Phdr>(header->e_phoff + i * sizeof(Elf64_Phdr));
    if (!segment) return Fail(ENOEXEC);
    if (segment->p_type != PT_INTERP) continue;
    Expected<std::string> path = file.ReadPath(segment->p_offset);
    if (!path || path->empty()) return Fail(ENOEXEC);
    return path;
  }
  return "";
}

// The stack holds the number of words, then pointers to the words and to the variables, each list
// with a null after it, then pairs of facts. The new ones end where the old ones did.
Expected<Address> ReplaceWords(const Memory& memory, Address stack,
                               const std::vector<std::string>& words, std::string_view path,
                               std::string_view preload) {
  StackReader old(memory, stack);
  for (Address left = SHUNT_TRY(old.Next()) + 1; left > 0; --left) SHUNT_TRY(old.Next());
  std::vector<Address> table(1 + words.size() + 1);
  do {
    table.push_back(SHUNT_TRY(old.Next()));
  } while (table.back() != 0);
  constexpr std::string_view kPreload = "LD_PRELOAD=";
  const bool preloads =
      !preload.empty() &&
      std::none_of(table.begin() + std::ssize(words) + 2, table.end() - 1, [&](Address variable) {
        return memory.Read(variable, kPreload.size()) == kPreload;
      });
  if (preloads) table.push_back(0);
  const std::size_t first_fact = table.size();
  do {
    for (int i = 0; i < 2; ++i) table.push_back(SHUNT_TRY(old.Next()));
  } while (table[table.size() - 2] != AT_NULL);

  std::string strings;
  for (const std::string& word : words) strings.append(word).push_back('\0');
  strings.append(path).push_back('\0');
  if (preloads) {
    const std::size_t before = strings.size();
    strings.append(kPreload).append(preload).push_back('\0');
    table[first_fact - 2] = old.position() - (strings.size() - before);
  }
  Address next = old.position() - strings.size();
  constexpr Address kAlignment = 16;
  const Address start = (next - table.size() * sizeof(Address)) & ~(kAlignment - 1);
  const std::size_t strings_offset = next - start;
  table[0] = words.size();
  for (std::size_t i = 0; i < words.size(); ++i)
    table[1 + i] = std::exchange(next, next + words[i].size() + 1);
  for (std::size_t i = first_fact; i < table.size(); i += 2) {
    if (table[i] == AT_EXECFN) table[i + 1] = next;
    if (table[i] >= AT_UID && table[i] <= AT_EGID) table[i + 1] = kUserId;
  }
  std::string block(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(Address));
  block.resize(strings_offset);
  SHUNT_TRY(memory.Write(start, block + strings));
  return start;
}

}  // namespace shunt::runtime::sandbox
