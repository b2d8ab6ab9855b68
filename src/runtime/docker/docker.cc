#include "runtime/docker/docker.h"

#include <cstdlib>

#include "runtime/docker/mounted.h"
#include "runtime/docker/own_container.h"
#include "runtime/docker/plain_exec.h"
#include "vfs/ram/ram.h"
#include "vfs/view.h"

namespace shunt::runtime {
namespace docker {
namespace {

std::string_view HostVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class ExecTransport final : public remote::Transport {
 public:
  ExecTransport(Container container, const std::string& script)
      : container_(std::move(container)), exec_(container_.Start({"/bin/sh", "-c", script}, {})) {}

  int fd() const override { return exec_.fd(); }
  bool HasBuffered() const override { return exec_.HasBuffered(); }

  std::optional<std::string_view> Receive() override {
    const std::optional<Exec::Piece> piece = exec_.NextOutput();
    if (!piece) return std::nullopt;
    return piece->is_stderr ? std::string_view() : piece->bytes;
  }

  std::string ExplainEnd() override {
    try {
      RequireSurvived(container_);
      return {};
    } catch (const Unreachable& failure) {
      return failure.cause;
    }
  }

 private:
  const Container container_;
  Exec exec_;
};

std::string NameOf(const DockerOptions& options) {
  return options.image.empty() ? fmt::format("container '{}'", options.container)
                               : fmt::format("the container of image '{}'", options.image);
}

class Docker final : public Runtime {
 public:
  Docker(DockerOptions options, remote::Options common)
      : options_(std::move(options)),
        far_side_(NameOf(options_), std::move(common), [this](const std::string& script) {
          return std::make_unique<ExecTransport>(FindContainer(), script);
        }) {
    if (!options_.host.empty()) return;
    options_.host = HostVariable("DOCKER_HOST");
    wants_tls_ = options_.host.starts_with("tcp://") &&
                 !(HostVariable("DOCKER_TLS_VERIFY").empty() && HostVariable("DOCKER_TLS").empty());
    if (options_.host.empty()) options_.host = "unix:///var/run/docker.sock";
  }

  std::vector<std::string> DefaultCaptures() const override { return {"@external"}; }
  bool has_own_files() const override { return !options_.mounts_workspace; }

  bool holds_own_machine() const override { return has_launched_; }

  int Run(Context& ctx, const Call& call) override { return Execute(ctx, ctx.process.argv, call); }

  int RunLine(Context& ctx, std::string_view line, const Call& /*call*/) override {
    return Execute(ctx, remote::ShellWords(line), {});
  }

  Expected<std::string> Probe() override {
    try {
      if (options_.mounts_workspace) return ProbeMount();
      const auto link = Connect();
      const Container container = FindContainer();
      if (!link) RequireWorking(container);
      return fmt::format(
          "{} is running (Engine API {}), {}", far_side_.name(), container.api_version(),
          link ? "with the resident helper"
               : "but each command takes a slow exec of its own, as " + link.error().message);
    } catch (const Unreachable& failure) {
      return Fail("{}", failure.cause);
    }
  }

 private:
  void RefuseTls() const {
    if (!wants_tls_) return;
    throw Unreachable{"DOCKER_TLS_VERIFY or DOCKER_TLS asks for TLS, which is not supported"};
  }

  std::string ProbeMount() const {
    RefuseTls();
    const MountTable mounts(
        {{"/", MakeRamBackend(std::make_shared<StorageAccount>(CurrentLimits().storage))}});
    View view(mounts);
    WithMountedContainer(options_, {view, {}}, RequireWorking);
    return fmt::format("each command gets a container of image '{}', on the workspace through FUSE",
                       options_.image);
  }

  Container FindContainer() {
    RefuseTls();
    if (options_.image.empty()) return Container(options_.host, options_.container);
    const std::lock_guard lock(launching_);
    if (!own_ || !own_->IsRunning()) own_.emplace(options_.host, options_.image, options_.network);
    has_launched_ = true;
    return own_->container();
  }

  Expected<std::shared_ptr<remote::Link>> Connect() {
    auto link = far_side_.Connect();
    if (!link && far_side_.syncs())
      throw Unreachable{"`files: sync` is not possible, as " + link.error().message};
    return link;
  }

  int Execute(Context& ctx, const std::vector<std::string>& argv, const Call& call) {
    if (options_.mounts_workspace) {
      RefuseTls();
      int status = 0;
      WithMountedContainer(options_, ctx.files, [&](const Container& container) {
        status = RunByExec(container, far_side_, ctx, argv);
      });
      return status;
    }
    if (const auto link = Connect()) return far_side_.Run(*link, ctx, argv, call.for_policy);
    return RunByExec(FindContainer(), far_side_, ctx, argv);
  }

  DockerOptions options_;
  bool wants_tls_ = false;
  TaskMutex launching_;
  std::atomic<bool> has_launched_{false};
  std::optional<OwnContainer> own_;
  remote::FarSide far_side_;
};

Expected<RuntimePtr> MakeDocker(const Settings& settings, const RuntimeSetup& setup) {
  DockerOptions options{.container = TextOf(settings, "container"),
                        .image = TextOf(settings, "image"),
                        .network = FindSetting<std::string>(settings, "network").value_or("none"),
                        .host = TextOf(settings, "host")};
  const bool has_image = !options.image.empty();
  if (has_image != options.container.empty()) {
    return has_image ? Fail("give 'container' or 'image', not both")
                     : Fail("the key 'container' is missing, or else 'image'");
  }
  if (!has_image && settings.contains("network"))
    return Fail("'network' is only for a container that shunt starts from 'image'");
  remote::Options common =
      SHUNT_TRY(remote::Options::Read(settings, setup, /*can_mount=*/has_image));
  options.mounts_workspace = common.mounts_workspace;
  return std::make_shared<Docker>(std::move(options), std::move(common));
}

}  // namespace
}  // namespace docker

RuntimeType DockerRuntimeType() {
  return {"docker", remote::Options::KeysWith({{"container"}, {"image"}, {"network"}, {"host"}}),
          docker::MakeDocker};
}

}  // namespace shunt::runtime
