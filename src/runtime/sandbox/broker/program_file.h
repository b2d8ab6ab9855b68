#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/io/stream.h"
#include "base/io/unique_fd.h"
#include "runtime/sandbox/broker/memory.h"

// The formats of what execve loads, and of what it leaves on the stack.

namespace shunt::runtime::sandbox {

// As much of a file as Linux looks at.
inline constexpr std::size_t kProgramHeadSize = 256;

// The interpreter of a #! line, and its one argument if any. Empty if there is none.
std::vector<std::string> ParseInterpreterLine(std::string_view head);
bool IsElf(std::string_view head);

// A copy that nobody can change, and that the kernel may execute. Throws StreamError.
Expected<UniqueFd> MakeSealedCopy(Stream& program);
// The dynamic loader that an ELF file names. Empty for a static one.
Expected<std::string> ReadLoaderPath(int fd);

// Gives a process that has just been loaded other words, another path for itself, and the session's
// user. Unless `preload` is empty or LD_PRELOAD is set, that is set to it. Returns the new stack
// pointer.
Expected<Address> ReplaceWords(const Memory& memory, Address stack,
                               const std::vector<std::string>& words, std::string_view path,
                               std::string_view preload);

}  // namespace shunt::runtime::sandbox
