#include "server/mcp/briefing.h"

#include <fmt/core.h>

namespace shunt::server::mcp {
namespace {

using Words = std::vector<std::string>;

std::string Join(const Words& words, std::string_view separator = ", ") {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += separator;
    text += word;
  }
  return text.empty() ? "none" : text;
}

std::string ListMounts(const SessionDescription& session) {
  Words mounts;
  for (const auto& [path, writable] : session.mounts)
    mounts.push_back(fmt::format("{} ({})", path, writable ? "writable" : "read-only"));
  return Join(mounts);
}

std::string NameCapture(const std::string& capture) {
  if (capture == "*") return "whole lines";
  return capture == "@external" ? "any program that is not built in" : capture;
}

std::string ListRuntimes(const SessionDescription& session) {
  Words runtimes;
  for (const auto& [name, captures, summary] : session.runtimes) {
    Words served;
    for (const std::string& capture : captures) served.push_back(NameCapture(capture));
    runtimes.push_back(fmt::format("{} runs {}{}", name, Join(served),
                                   summary.empty() ? "" : fmt::format(" ({})", summary)));
  }
  return Join(runtimes, "; ");
}

std::string DescribeNetwork(const SessionDescription& session) {
  std::string text = "Network: no host is reachable.";
  if (!session.allowed_hosts.empty() || !session.asked_hosts.empty()) {
    text = fmt::format("Network: curl, wget and programs reach these hosts: {}.",
                       Join(session.allowed_hosts));
    if (!session.asked_hosts.empty())
      text += fmt::format(" With the user's approval: {}.", Join(session.asked_hosts));
    if (!session.denied_hosts.empty())
      text += fmt::format(" Never: {}.", Join(session.denied_hosts));
    for (const auto& [name, hosts] : session.secrets)
      text += fmt::format(" ${} works as a credential in headers to {}.", name, Join(hosts));
  }
  return text + " localhost is this session's own.\n";
}

}  // namespace

// Some clients cut a long description, so the workspace's facts come before the general ones.
std::string BriefModel(const SessionDescription& session) {
  std::string text = fmt::format(
      "Run a bash command line in a virtual workspace, whose files are only those of its mounts.\n"
      "Mounts: {}.\nRuntimes: {}.\n",
      ListMounts(session), ListRuntimes(session));
  text += DescribeNetwork(session);
  if (session.allowed_commands) {
    text += fmt::format("Allowed commands, besides the shell's builtins: {}.\n",
                        Join(*session.allowed_commands));
  } else {
    text +=
        "Allowed commands: all. The usual file and text tools (ls, cat, grep, sed, awk, find, jq "
        "and more) are built in; a program that no runtime runs is not found.\n";
  }
  if (!session.asked_commands.empty())
    text += fmt::format("These need the user's approval: {}.\n", Join(session.asked_commands));
  if (!session.denied_commands.empty())
    text += fmt::format("These are denied: {}.\n", Join(session.denied_commands));
  return text +
         "The directory, variables, functions and background jobs last between calls. stdin is "
         "empty. Output past 32 KiB is cut to its head and tail, with the path of a file that "
         "holds all of it. A policy may refuse a command or a path, and the result then says why.";
}

}  // namespace shunt::server::mcp
