// uname, hostname and nproc. Only the number of processors is the host's.
#include <algorithm>
#include <thread>

#include "base/text/text.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr std::string_view kUnknown = "unknown";
constexpr std::array<std::string_view, 8> kFacts = {
    "Linux", kHostName, "6.1.0-shunt", "#1 SMP", "x86_64", kUnknown, kUnknown, "GNU/Linux"};

struct UnameArgs {
  bool all = false;
  unsigned wanted = 0;  // One bit for each of kFacts.
};

template <unsigned kIndex>
void Want(UnameArgs& args) {
  args.wanted |= 1U << kIndex;
}

int RunUname(Context& ctx, const UnameArgs& args) {
  const unsigned wanted = std::max(args.wanted, 1U);
  std::vector<std::string> facts;
  for (std::size_t i = 0; i < kFacts.size(); ++i) {
    if (args.all ? kFacts[i] != kUnknown : (wanted & (1U << i)) != 0) facts.emplace_back(kFacts[i]);
  }
  ctx.out.WriteLine(Join(facts, " "));
  return 0;
}

struct HostnameArgs {
  std::string_view answer = kHostName;
};

int RunHostname(Context& ctx, const HostnameArgs& args) {
  if (!args.answer.empty()) ctx.out.WriteLine(args.answer);
  return 0;
}

struct NprocArgs {
  bool all = false;
  std::uint64_t ignored = 0;
};

// The first of a list, or 0.
std::uint64_t ThreadCount(const Environment& env, std::string_view name) {
  const std::string_view list = env.Get(name).value_or("");
  return ParseCount(TrimSpace(list.substr(0, list.find(',')))).value_or(0);
}

int RunNproc(Context& ctx, const NprocArgs& args) {
  std::uint64_t count = std::thread::hardware_concurrency();
  if (!args.all) {
    if (const std::uint64_t asked = ThreadCount(ctx.env, "OMP_NUM_THREADS")) count = asked;
    if (const std::uint64_t most = ThreadCount(ctx.env, "OMP_THREAD_LIMIT"))
      count = std::min(count, most);
  }
  ctx.out.Print("{}\n", count > args.ignored ? count - args.ignored : 1);
  return 0;
}

}  // namespace

Command Uname() {
  return Spec<UnameArgs>("uname", "[OPTION]...",
                         "Describe the virtual system. The answers are the same on every host.")
      .Flag('a', "all", &UnameArgs::all, "all that is known of the following")
      .Flag('s', "kernel-name", Want<0>, "the kernel's name (the default)")
      .Flag('n', "nodename", Want<1>, "the host name")
      .Flag('r', "kernel-release", Want<2>, "the kernel's release")
      .Flag('v', "kernel-version", Want<3>, "the kernel's version")
      .Flag('m', "machine", Want<4>, "the architecture")
      .Flag('p', "processor", Want<5>, "the type of processor")
      .Flag('i', "hardware-platform", Want<6>, "the hardware platform")
      .Flag('o', "operating-system", Want<7>, "the operating system")
      .Runs(RunUname);
}

Command Hostname() {
  return Spec<HostnameArgs>("hostname", "[OPTION]", "Print the name of the virtual host.")
      .Implied('s', "short", "the name up to its first dot, which is all of it")
      .Implied('f', "fqdn", "the full name, which is the same")
      .Also("long")
      .Flag(
          'd', "domain", [](HostnameArgs& args) { args.answer = {}; }, "the domain, which is empty")
      .Flag(
          'i', "ip-address", [](HostnameArgs& args) { args.answer = "127.0.0.1"; },
          "the loopback address")
      .Operands(
          [](HostnameArgs&, std::string_view) { Die("you must be root to change the host name"); },
          Role::kText)
      .Runs(RunHostname);
}

Command Nproc() {
  return Spec<NprocArgs>("nproc", "[OPTION]...", "Print the number of processors.")
      .Flag(kNoLetter, "all", &NprocArgs::all, "disregard OMP_NUM_THREADS and OMP_THREAD_LIMIT")
      .Value(
          kNoLetter, "ignore", "N",
          [](NprocArgs& args, std::string_view text) {
            args.ignored = ParseCountOrDie(text, "invalid number");
          },
          "leave out N of them, but keep one")
      .Runs(RunNproc);
}

}  // namespace shunt::commands
