#include "runtime/kubernetes/own_pod.h"

#include <sys/socket.h>

#include <array>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/processes/unreachable.h"
#include "base/random_id.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "runtime/remote/client_program.h"

namespace shunt::runtime::kubernetes {
namespace {

using Json = nlohmann::json;

// It makes the pod, and deletes it when its stdin ends, however shunt ends. It also clears away the
// pods whose keepers died with their machines.
constexpr const char* kKeeper = R"sh(
trap '' HUP INT TERM PIPE
name=$1 manifest=$2; shift 2
if printf %s "$manifest" | "$@" create --validate=false --filename - >/dev/null; then
  echo made
  "$@" delete pod --wait=false --selector app.kubernetes.io/managed-by=shunt \
    --field-selector status.phase!=Pending,status.phase!=Running,status.phase!=Unknown >/dev/null 2>&1
  read -r _
  pauses='1 2 4 8 16 32 64 128 256'
else
  pauses=0
fi
for pause in $pauses; do
  "$@" delete pod "$name" --ignore-not-found --wait=false >/dev/null 2>&1 && exit
  sleep "$pause"
done
)sh";

// The pod's first process. It ends once no helper has been there for a minute.
constexpr const char* kLifeline = R"sh(
trap exit TERM
idle=0
while [ $idle -lt 12 ]; do
  sleep 5 & wait $!
  idle=$((idle + 1))
  for file in /proc/[0-9]*/comm; do
    read -r name <"$file" && [ "$name" = shunt-helper ] && idle=0
  done 2>/dev/null
done
exit 0
)sh";

Json Manifest(const std::string& name, const PodOptions& options) {
  Json container{{"name", "main"},
                 {"image", options.image},
                 {"command", {"/bin/sh", "-c", kLifeline}},
                 {"env", Json::array({{{"name", "HOME"}, {"value", "/tmp"}}})},
                 {"securityContext",
                  {{"allowPrivilegeEscalation", false}, {"capabilities", {{"drop", {"ALL"}}}}}}};
  if (!options.cpu.empty()) container["resources"]["limits"]["cpu"] = options.cpu;
  if (!options.memory.empty()) container["resources"]["limits"]["memory"] = options.memory;
  Json spec{{"restartPolicy", "Never"},
            {"terminationGracePeriodSeconds", 1},
            {"automountServiceAccountToken", false},
            {"enableServiceLinks", false},
            {"securityContext",
             {{"runAsNonRoot", true},
              {"runAsUser", options.user},
              {"runAsGroup", options.user},
              {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
  if (!options.node.empty()) spec["nodeName"] = options.node;
  for (const std::string& folder : options.writable_folders) {
    const std::string volume = fmt::format("folder-{}", spec["volumes"].size());
    spec["volumes"].push_back({{"name", volume}, {"emptyDir", Json::object()}});
    container["volumeMounts"].push_back({{"name", volume}, {"mountPath", folder}});
  }
  spec["containers"].push_back(std::move(container));
  return {{"apiVersion", "v1"},
          {"kind", "Pod"},
          {"metadata", {{"name", name}, {"labels", {{"app.kubernetes.io/managed-by", "shunt"}}}}},
          {"spec", std::move(spec)}};
}

std::unique_ptr<Child> StartOrThrow(const Child::Options& options) {
  Expected<std::unique_ptr<Child>> child = Child::Start(options);
  if (!child) throw Unreachable{"cannot start kubectl: " + child.error().Message()};
  return *std::move(child);
}

// Null if there is no such pod.
Json FetchPod(std::vector<std::string> words, const std::string& name) {
  words.insert(words.end(), {"get", "pod", name, "--ignore-not-found", "--output=json"});
  const std::unique_ptr<Child> child = StartOrThrow(OnHost(words));
  std::string text;
  std::array<char, 16 << 10> buffer{};
  while (const std::size_t count = child->Read(buffer)) text.append(buffer.data(), count);
  const ChildExit exit = child->Finish();
  if (text.empty() && exit.status != 0) throw Unreachable{"kubectl: " + ComplaintOf(exit)};
  return text.empty() ? Json() : Json::parse(text, nullptr, /*allow_exceptions=*/false);
}

std::string TextAt(const Json& object, const char* pointer) {
  const Json::json_pointer place(pointer);
  return object.contains(place) && object[place].is_string() ? object[place].get<std::string>()
                                                             : "";
}

}  // namespace

OwnPod::OwnPod(const PodOptions& options)
    : kubectl_(options.kubectl), name_("shunt-" + RandomHex(6)) {
  std::vector<std::string> words{
      "/bin/sh", "-c",
      kKeeper,   "shunt-pod",
      name_,     Manifest(name_, options).dump(-1, ' ', false, Json::error_handler_t::replace)};
  words.insert(words.end(), kubectl_.begin(), kubectl_.end());
  Child::Options keeper = OnHost(words);
  keeper.ends_by_itself = true;
  keeper_ = StartOrThrow(keeper);
}

// The keeper may need minutes if the cluster is out of reach, and must not be killed meanwhile.
OwnPod::~OwnPod() {
  const Deadline until = After(std::chrono::seconds(5));
  shutdown(keeper_->socket(), SHUT_WR);
  while (keeper_->IsRunning() && Clock::now() < until)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (!keeper_->IsRunning()) return;
  std::thread([keeper = std::move(keeper_)] {
    while (keeper->IsRunning()) std::this_thread::sleep_for(std::chrono::seconds(1));
  }).detach();
}

bool OwnPod::AwaitRunning() {
  constexpr std::chrono::minutes kLongestStart{5};
  constexpr std::chrono::seconds kLongestUnscheduled{60};
  const Deadline start = Clock::now();
  if (std::array<char, 16> word{}; !is_made_ && keeper_->Read(word) == 0) {
    while (keeper_->IsRunning()) SleepUntil(After(std::chrono::milliseconds(10)));
    throw Unreachable{"cannot make a pod: " + ComplaintOf(keeper_->Finish())};
  }
  is_made_ = true;
  for (;; SleepUntil(After(std::chrono::milliseconds(200)))) {
    const Json pod = FetchPod(kubectl_, name_);
    const std::string phase = TextAt(pod, "/status/phase");
    if (phase == "Running") return TextAt(pod, "/metadata/deletionTimestamp").empty();
    if (phase != "Pending") {
      ending_ = TextAt(pod, "/status/containerStatuses/0/state/terminated/message") +
                TextAt(pod, "/status/message");
      return false;
    }
    const std::string reason = TextAt(pod, "/status/containerStatuses/0/state/waiting/reason");
    const bool is_scheduled = !TextAt(pod, "/spec/nodeName").empty();
    if (reason.contains("Err") || reason.ends_with("BackOff") || reason.starts_with("Invalid")) {
      throw Unreachable{
          fmt::format("the pod cannot start: {}: {}", reason,
                      TextAt(pod, "/status/containerStatuses/0/state/waiting/message"))};
    }
    if (Clock::now() - start > (is_scheduled ? kLongestStart : kLongestUnscheduled)) {
      throw Unreachable{is_scheduled ? "the pod has not started in five minutes: " + reason
                                     : "the pod has got no node in a minute: " +
                                           TextAt(pod, "/status/conditions/0/message")};
    }
  }
}

}  // namespace shunt::runtime::kubernetes
