#include "base/text/text.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> words;
};

int Run(Context& ctx, const Args& args) {
  constexpr std::size_t kBlockSize = 32 << 10;
  std::string lines = (args.words.empty() ? "y" : Join(args.words, " ")) + '\n';
  const MemoryCharge charge(lines.size());
  while (lines.size() < kBlockSize) lines += lines;
  const Chunk block = Chunk::Own(std::move(lines));
  while (true) {
    CheckBudget();
    ctx.out.Forward(block);
  }
}

}  // namespace

Command Yes() {
  return Spec<Args>("yes", "[STRING]...", "Print a line of the STRINGs, or 'y', until stopped.")
      .Operands(&Args::words, Role::kText)
      .Runs(Run);
}

}  // namespace shunt::commands
