// Runs commands in a pod, through the host's kubectl.
#include <atomic>

#include "base/text/text.h"
#include "runtime/kubernetes/own_pod.h"
#include "runtime/remote/client_program.h"
#include "runtime/remote/helper_runtime.h"
#include "runtime/runtime_types.h"

namespace shunt::runtime {
namespace {

using kubernetes::OwnPod;
using kubernetes::PodOptions;

// Where commands run: a named pod, or one that is started for the first of them.
class PodDialer {
 public:
  PodDialer(PodOptions options, std::string pod, std::string container)
      : options_(std::move(options)), pod_(std::move(pod)), container_(std::move(container)) {}

  // One task calls it at a time.
  std::unique_ptr<remote::Transport> Dial(const std::string& script) {
    const std::string pod = pod_.empty() ? RequireOwnPod() : pod_;
    std::vector<std::string> words = options_.kubectl;
    words.insert(words.end(), {"exec", "--stdin", "--quiet", "pod/" + pod});
    if (!container_.empty()) words.push_back("--container=" + container_);
    words.insert(words.end(), {"--", "/bin/sh", "-c", script});
    return remote::StartClient(words, fmt::format("kubectl exec in pod '{}'", pod));
  }

  bool has_own_pod() const { return has_own_pod_; }

 private:
  // A line that is stopped meanwhile leaves the pod to the next.
  std::string RequireOwnPod() {
    if (has_run_ && own_->AwaitRunning()) return own_->name();
    if (std::exchange(has_run_, false)) own_.reset();
    if (!own_) own_.emplace(options_);
    has_own_pod_ = true;
    try {
      if (!own_->AwaitRunning())
        throw Unreachable{"the pod has ended at once, as without /bin/sh: " + own_->ending()};
    } catch (const Unreachable&) {
      own_.reset();
      has_own_pod_ = false;
      throw;
    }
    has_run_ = true;
    return own_->name();
  }

  const PodOptions options_;
  const std::string pod_;
  const std::string container_;
  std::optional<OwnPod> own_;
  bool has_run_ = false;
  std::atomic<bool> has_own_pod_{false};
};

class Kubernetes final : public remote::HelperRuntime {
 public:
  Kubernetes(std::string name, remote::Options common, const std::shared_ptr<PodDialer>& dialer)
      : HelperRuntime(std::move(name), std::move(common),
                      std::bind_front(&PodDialer::Dial, dialer)),
        dialer_(dialer) {}

  bool holds_own_machine() const override { return dialer_->has_own_pod(); }

 private:
  const std::shared_ptr<PodDialer> dialer_;
};

Expected<RuntimePtr> MakeKubernetes(const Settings& settings, const RuntimeSetup& setup) {
  remote::Options common = SHUNT_TRY(remote::Options::Read(settings, setup, /*can_mount=*/false));
  const std::string pod = TextOf(settings, "pod");
  PodOptions options{
      {"kubectl"},
      TextOf(settings, "image"),
      TextOf(settings, "node"),
      TextOf(settings, "cpu"),
      TextOf(settings, "memory"),
      ParseInteger<std::int32_t>(FindSetting<std::string>(settings, "user").value_or("1000"))
          .value_or(0),
      common.synced_folders};
  if (pod.empty() == options.image.empty()) return Fail("give either 'pod' or 'image'");
  for (const char* key : {"node", "cpu", "memory", "user"}) {
    if (!pod.empty() && settings.contains(key)) return Fail("'{}' goes with 'image'", key);
  }
  if (pod.empty() && settings.contains("container")) return Fail("'container' goes with 'pod'");
  if (options.user <= 0) return Fail("'user' must be a number above 0");
  for (const char* key : {"kubeconfig", "context", "namespace"}) {
    if (settings.contains(key))
      options.kubectl.push_back(fmt::format("--{}={}", key, TextOf(settings, key)));
  }
  std::string name = pod.empty() ? fmt::format("the pod of image '{}'", options.image)
                                 : fmt::format("pod '{}'", pod);
  return std::make_shared<Kubernetes>(
      std::move(name), std::move(common),
      std::make_shared<PodDialer>(std::move(options), pod, TextOf(settings, "container")));
}

}  // namespace

RuntimeType KubernetesRuntimeType() {
  return {"kubernetes",
          remote::Options::KeysWith({{"pod"},
                                     {"container"},
                                     {"image"},
                                     {"node"},
                                     {"user"},
                                     {"cpu"},
                                     {"memory"},
                                     {"namespace"},
                                     {"context"},
                                     {"kubeconfig", SettingKey::Kind::kFile}}),
          MakeKubernetes};
}

}  // namespace shunt::runtime
