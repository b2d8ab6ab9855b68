// Stands in for a worker, or for ssh and the helper behind it, and says what the file `script`
// beside it holds.
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>

#include "runtime/remote/protocol.h"

namespace {

using namespace shunt::runtime::remote;

// Each part of the script, between bytes 0xff, is sent on the next channel that shunt opens.
void ActAsHelper(std::string_view command, std::istream& script) {
  command.remove_prefix(command.find('"') + 1);
  std::cout << command.substr(0, command.find(' ')) << " ready" << std::endl;
  for (Header header{}; std::cin.read(reinterpret_cast<char*>(&header), sizeof header);) {
    std::string payload(header.size, '\0');
    std::cin.read(payload.data(), header.size);
    std::string frames;
    if (header.kind == Kind::kPing || header.kind == Kind::kClose)
      Append(frames, header.kind, header.channel, {});
    if (header.kind == Kind::kOpen) {
      std::string part;
      std::getline(script, part, '\xff');
      // A part that starts with this byte is frames, not the messages inside them.
      if (part.starts_with('\xfe')) {
        frames = part.substr(1);
      } else {
        Append(frames, Kind::kBytes, header.channel, part);
      }
      Append(frames, Kind::kClose, header.channel, {});
    }
    std::cout << frames << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  std::ifstream script(self.parent_path() / "script", std::ios::binary);
  if (self.filename() == "ssh") {
    ActAsHelper(argv[argc - 1], script);
    return 0;
  }
  std::cout << script.rdbuf() << std::flush;
  shutdown(STDOUT_FILENO, SHUT_WR);
  std::cin.ignore(std::numeric_limits<std::streamsize>::max());
}
