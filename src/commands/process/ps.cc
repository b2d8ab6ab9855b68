#include <functional>

#include "base/tasks/task.h"
#include "commands/process/listing.h"
#include "commands/process/ps_fields.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;
using Words = std::vector<std::string>;
using Processes = std::vector<ProcessInfo>;

struct Args {
  Text style = "pid,tname,time,ucmd";
  Words formats;
  Words pids;
  Words parents;
  Words groups;
  Words names;
  Words users;
  std::string order;
  bool all = false;
  bool has_header = true;
  bool forest = false;
};

struct Column {
  const PsField* field;
  std::string header;
  std::size_t width;
};

// BSD's options have no dash, and other meanings.
void RewriteBsdOptions(Words& words) {
  Words rewritten;
  for (bool is_value = false; std::string & word : words) {
    if (word == "-aux") word.erase(0, 1);
    if (std::exchange(is_value, false) || word.empty()) {
      rewritten.push_back(word);
    } else if (word.front() == '-') {
      is_value =
          word.starts_with("--")
              ? std::ranges::count(
                    Split("--sort --format --pid --ppid --user --cols --columns --width", ' '),
                    word) > 0
              : word.find_first_of("opqCuUg") == word.size() - 1;
      rewritten.push_back(word);
    } else if (IsDigit(word.front())) {
      rewritten.insert(rewritten.end(), {"--bsd", "-p", word});
    } else {
      rewritten.emplace_back(word.contains('u') ? "--usage" : "--bsd");
      for (std::size_t i = 0; i < word.size(); ++i) {
        const char letter = word[i];
        if (Text("opUk").contains(letter)) {
          rewritten.push_back(letter == 'k' ? "--sort" : std::string{'-', letter});
          is_value = i + 1 == word.size();
          if (!is_value) rewritten.push_back(word.substr(i + 1));
          break;
        }
        if (letter != 'u')
          rewritten.push_back(letter == 'f'   ? "--forest"
                              : letter == 'h' ? "--no-headers"
                              : letter == 'e' ? "--environment"
                                              : std::string{'-', letter});
      }
    }
  }
  words = std::move(rewritten);
}

Words ItemsOf(const Words& lists) {
  std::string all = Join(lists, ",");
  std::ranges::replace_if(all, IsSpace, ',');
  Words items;
  for (const Text item : Split(all, ',')) {
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

// Each is NAME, NAME:WIDTH or NAME=HEADER.
std::vector<Column> ParseColumns(const Args& args) {
  std::vector<Column> columns;
  for (const Text item :
       ItemsOf(args.formats.empty() ? Words{std::string(args.style)} : args.formats)) {
    const Text name = item.substr(0, item.find('='));
    const PsField& field = FindPsField(name.substr(0, name.find(':')));
    const Text header = name == item ? field.header : item.substr(name.size() + 1);
    const std::size_t width =
        ParseInteger<std::uint16_t>(name.substr(name.find(':') + 1)).value_or(field.width);
    columns.push_back({&field, std::string(header), std::max(width, header.size())});
  }
  return columns;
}

Processes Select(Context& ctx, const Args& args) {
  const auto lists = [](const Words& given, int number) {
    return std::ranges::any_of(ItemsOf(given), [&](const std::string& item) {
      if (!ParseInteger<int>(item)) Die("process ID list syntax error");
      return number != 0 && ParseInteger<int>(item) == number;
    });
  };
  Processes processes = ProcessesOf(ctx).List();
  const bool narrows = args.pids.size() + args.parents.size() + args.groups.size() +
                           args.names.size() + args.users.size() >
                       0;
  if (args.all || !narrows || NamesUser(Join(args.users, ","))) return processes;
  std::erase_if(processes, [&](const ProcessInfo& process) {
    return !lists(args.pids, process.pid) && !lists(args.pids, process.own_pid) &&
           !lists(args.parents, process.parent_pid) && !lists(args.groups, process.group) &&
           std::ranges::count(ItemsOf(args.names), ShortName(process.name), ShortName) == 0;
  });
  return processes;
}

void Sort(Processes& processes, const Args& args, const TimeZone& zone) {
  const Words keys = ItemsOf({args.order});
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    const bool descends = key->starts_with('-');
    const PsField& field = FindPsField(key->substr(descends || key->starts_with('+') ? 1 : 0));
    const auto precedes = [&](const ProcessInfo& left, const ProcessInfo& right) {
      return field.number != nullptr ? field.number(left) < field.number(right)
                                     : field.text(left, zone) < field.text(right, zone);
    };
    std::ranges::stable_sort(processes, [&](const auto& left, const auto& right) {
      return descends ? precedes(right, left) : precedes(left, right);
    });
  }
}

// Adds the process and those below it, with the branches that lead to each.
void AddTree(const Processes& all, ProcessInfo process, const std::string& stem,
             const std::string& branch, Processes& forest) {
  CheckStack();
  const int pid = process.pid;
  if (!process.words.empty()) process.words.front().insert(0, branch);
  forest.push_back(std::move(process));
  auto left = std::ranges::count(all, pid, &ProcessInfo::parent_pid);
  for (const ProcessInfo& child : all) {
    if (child.parent_pid == pid)
      AddTree(all, child, stem + (--left > 0 ? " |  " : "    "), stem + " \\_ ", forest);
  }
}

void PrintRow(Output& out, const std::vector<Column>& columns,
              const std::function<std::string(const Column&)>& text_of) {
  std::string row;
  std::size_t start = 0;  // A cell that is too wide shifts the next ones only until there is room.
  for (const Column& column : columns) {
    std::string text = text_of(column);
    const bool is_left = column.field->side == PsField::Side::kLeft;
    if (is_left && &column != &columns.back() && text.size() > column.width)
      text.resize(column.width);
    const std::size_t place =
        start + (is_left ? 0 : column.width - std::min(column.width, text.size()));
    row.resize(std::max(place, row.size() + (start > 0 ? 1 : 0)), ' ');
    row += text;
    start += column.width + 1;
  }
  out.WriteLine(row);
}

int Run(Context& ctx, const Args& args) {
  const TimeZone zone(ctx.env.Get("TZ"));
  const std::vector<Column> columns = ParseColumns(args);
  Processes processes = Select(ctx, args);
  Sort(processes, args, zone);
  if (args.forest) {
    const Processes all = std::exchange(processes, {});
    for (const ProcessInfo& process : all) {
      if (std::ranges::count(all, process.parent_pid, &ProcessInfo::pid) == 0)
        AddTree(all, process, "", "", processes);
    }
  }
  if (args.has_header && !std::ranges::all_of(columns, &std::string::empty, &Column::header))
    PrintRow(ctx.out, columns, &Column::header);
  for (const ProcessInfo& process : processes) {
    PrintRow(ctx.out, columns, [&](const Column& column) {
      const PsField& field = *column.field;
      return field.text != nullptr
                 ? field.text(process, zone)
                 : std::to_string(static_cast<std::int64_t>(field.number(process)));
    });
  }
  return processes.empty() ? 1 : 0;
}

}  // namespace

Command Ps() {
  return Spec<Args>("ps", "[OPTION]...", "List the session's shells, jobs and commands.")
      .Flag('e', kNoName, &Args::all, "take all, even beside the next five")
      .Also('A')
      .Also('a')
      .Also('x')
      .Value('p', "pid", "PIDS", &Args::pids, "take these")
      .Also('q')
      .Value(kNoLetter, "ppid", "PIDS", &Args::parents, "take the children of these")
      .Value('g', kNoName, "GROUPS", &Args::groups, "take the members of these")
      .Value('C', kNoName, "NAMES", &Args::names, "take those with these names")
      .Value('u', "user", "USERS", &Args::users, "take those of these users")
      .Also('U')
      .Flag(
          'f', kNoName, [](Args& a) { a.style = "user=UID,pid,ppid,c,stime,tname,time,cmd"; },
          "show parents and command lines")
      .Flag(
          kNoLetter, "bsd", [](Args& a) { a.style = "pid,tname,stat,bsdtime,args"; },
          "the columns of `ps ax`")
      .Flag(
          kNoLetter, "usage",
          [](Args& a) {
            a.style = "user,pid,pcpu,pmem,vsz,rss,tname,stat,start_time,bsdtime,args";
          },
          "the columns of `ps aux`")
      .Value('o', "format", "FIELDS", &Args::formats, "show these, each as NAME or NAME=HEADER")
      .Value(kNoLetter, "sort", "FIELDS", &Args::order, "order by these; -NAME descends")
      .Flag(kNoLetter, "forest", &Args::forest, "draw each below its parent")
      .Flag(kNoLetter, "no-headers", &Args::has_header, false, "print no header")
      .Also("no-heading")
      .Also("no-header")
      .Implied('w', kNoName, "cut no line short, as always")
      .Rewrite(RewriteBsdOptions)
      .HasNoRealTwin()
      .Details(
          "BSD's a, x, u, w, f, h, k, o, p and U work without a dash. The fields are pid, ppid, "
          "pgid, sid, uid, gid, user, group, "
          "args, cmd, comm, tty, stat, state, nice, pcpu, pmem, vsz, rss, etime, etimes, time, "
          "start, stime and lstart. "
          "Only a real program has memory and processor time.")
      .Runs(Run);
}

}  // namespace shunt::commands
