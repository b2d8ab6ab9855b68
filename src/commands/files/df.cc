#include <algorithm>
#include <cmath>

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/files/dialogue.h"
#include "commands/files/size_format.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;
using Row = std::vector<std::string>;

struct Args {
  std::optional<SizeFormat> size;
  std::optional<std::string> output;
  bool portable = false;
  bool shows_type = false;
  bool adds_total = false;
  std::vector<std::string> types;
  std::vector<std::string> excluded;
  std::vector<std::string> paths;
};

struct Field {
  Text name;
  std::string header;
  std::size_t width;
  bool is_left = false;
};

std::vector<Field> ChooseFields(const Args& args, const SizeFormat& size) {
  const bool is_human = size.base != 0;
  const bool is_portable = args.portable && !is_human;
  std::string unit =
      is_portable ? std::to_string(size.unit) : SizeFormat::Human().Format(size.unit);
  if (const std::size_t zero = unit.find(".0"); zero != Text::npos) unit.erase(zero, 2);
  if (size.unit < 1024 && !is_portable) unit += 'B';
  const std::vector<Field> all{{"source", "Filesystem", 14, true},
                               {"fstype", "Type", 4, true},
                               {"size", is_human ? "Size" : unit + "-blocks", 5},
                               {"used", "Used", 5},
                               {"avail", is_human || args.output ? "Avail" : "Available", 5},
                               {"pcent", is_portable ? "Capacity" : "Use%", 4},
                               {"target", "Mounted on", 0, true}};
  std::vector<Field> chosen;
  if (args.output.value_or("").empty()) {
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Field& field) {
      return field.name != "fstype" || args.shows_type || args.output;
    });
    return chosen;
  }
  for (const Text name : Split(*args.output, ',')) {
    const auto field = std::ranges::find(all, name, &Field::name);
    if (field == all.end()) DieWithUsage("option --output: field {} unknown", QuoteValue(name));
    chosen.push_back(*field);
  }
  return chosen;
}

std::string Cell(Text field, const MountSpace& mount, const SizeFormat& size) {
  const Space& space = mount.space;
  if (field == "source") return std::string(space.type);
  if (field == "fstype") return mount.path == "-" ? "-" : std::string(space.type);
  if (field == "target") return mount.path;
  if (field != "pcent")
    return size.Format(field == "size"   ? space.size
                       : field == "used" ? space.used
                                         : space.available);
  const double usable = static_cast<double>(space.used) + static_cast<double>(space.available);
  return usable == 0
             ? "-"
             : fmt::format("{}%", std::ceil(100 * static_cast<double>(space.used) / usable));
}

// In the order of the operands.
std::vector<MountSpace> FindMounts(Context& ctx, const Args& args, int& status) {
  std::vector<MountSpace> all = ctx.files.file_system().ListMounts();
  if (args.paths.empty()) return all;
  std::vector<MountSpace> found;
  status = ForEachOperand(args.paths, [&](const std::string& path) {
    const Expected<std::string> real = ctx.files.RealPath(path);
    if (!real) return ComplainOfPath(ctx, path, real.error());
    const auto holder = std::find_if(all.rbegin(), all.rend(), [&](const MountSpace& mount) {
      return IsWithin(*real, mount.path);
    });
    if (holder != all.rend()) found.push_back(*holder);
    return true;
  });
  return found;
}

int Run(Context& ctx, const Args& args) {
  const SizeFormat size = args.size.value_or(
      SizeFormat::FromEnvironment(ctx.env, "DF_BLOCK_SIZE").value_or(SizeFormat::Blocks(ctx.env)));
  std::vector<Field> fields = ChooseFields(args, size);
  int status = 0;
  std::vector<MountSpace> mounts = FindMounts(ctx, args, status);
  std::erase_if(mounts, [&](const MountSpace& mount) {
    return std::ranges::count(args.excluded, mount.space.type) > 0 ||
           (!args.types.empty() && std::ranges::count(args.types, mount.space.type) == 0);
  });
  if (mounts.empty() && status == 0) Die("no file systems processed");
  if (mounts.empty()) return status;
  Space total{"total"};
  for (const auto& [path, space] : mounts)
    total = {total.type, total.size + space.size, total.used + space.used,
             total.available + space.available};
  if (args.adds_total) mounts.push_back({"-", total});

  std::vector<Row> rows(mounts.size() + 1);
  for (Field& field : fields) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].push_back(i == 0 ? field.header : Cell(field.name, mounts[i - 1], size));
      field.width = std::max(field.width, rows[i].back().size());
    }
  }
  for (Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!fields[i].is_left) row[i].insert(0, fields[i].width - row[i].size(), ' ');
      if (i + 1 < row.size()) row[i].resize(fields[i].width, ' ');
    }
    ctx.out.WriteLine(Join(row, " "));
  }
  return status;
}

}  // namespace

Command Df() {
  return Spec<Args>("df", "[OPTION]... [FILE]...",
                    "Print the space on each mount, or on those that hold the FILEs.")
      .Flag(
          'h', "human-readable", [](Args& a) { a.size = SizeFormat::Human(); },
          "print sizes such as 1.5M")
      .Flag(
          'H', "si", [](Args& a) { a.size = SizeFormat::Si(); }, "the same, in powers of 1000")
      .Flag(
          'k', kNoName, [](Args& a) { a.size = {.unit = 1 << 10}; }, "count in KiB, the default")
      .Flag(
          'm', kNoName, [](Args& a) { a.size = {.unit = 1 << 20}; }, "count in MiB")
      .Value(
          'B', "block-size", "SIZE",
          [](Args& a, Text text) { a.size = SizeFormat::ParseOrDie(text, "-B"); },
          "count in units of SIZE")
      .Flag('P', "portability", &Args::portable, "use POSIX's headers")
      .Flag('T', "print-type", &Args::shows_type, "print each mount's type")
      .Flag(kNoLetter, "total", &Args::adds_total, "add a line of sums")
      .Value('t', "type", "TYPE", &Args::types, "list only mounts of TYPE")
      .Value('x', "exclude-type", "TYPE", &Args::excluded, "leave out mounts of TYPE")
      .OptionalValue(
          kNoLetter, "output", "FIELDS",
          [](Args& a, std::optional<Text> list) { a.output = list.value_or(""); },
          "print some of source, fstype, size, used, avail, pcent and target")
      .Implied('a', "all", "list every mount, as always")
      .Operands(&Args::paths, Role::kRead)
      .HasNoRealTwin()
      .Details("The sizes are what the limits allow. A store that does not tell has 0.")
      .Runs(Run);
}

}  // namespace shunt::commands
