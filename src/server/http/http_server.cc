#include "server/http/http_server.h"

#include <filesystem>
#include <thread>

#include "server/http/dispatch.h"

namespace shunt::server::http {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr const char* kDefaultId = "default";

// A server that listens on every address is at least reached from its own machine.
std::string OwnUrl(std::string bound) {
  for (const auto& [any, own] :
       {std::pair{"//0.0.0.0:", "//127.0.0.1:"}, {"//[::]:", "//[::1]:"}}) {
    if (const std::size_t at = bound.find(any); at != std::string::npos)
      bound.replace(at, std::string_view(any).size(), own);
  }
  return bound;
}

}  // namespace

HttpServer::HttpServer(Options options)
    : options_(std::move(options)),
      log_(options_.log_format == "json"),
      listener_(options_, log_,
                [this](Exchange& exchange) { return Dispatch(*service_, exchange); }) {}

HttpServer::~HttpServer() {
  upkeep_.reset();
  if (service_) service_->registry.CloseAll();
}

Expected<std::string> HttpServer::Start() try {
  const std::string url = SHUNT_TRY(listener_.Bind());
  store_ = OpenServerStore(options_.state, std::bind_front(&Log::Warn, &log_));
  if (Membership* const membership = store_->membership()) {
    Join(*membership, url);
  } else if (options_.advertised_url) {
    return Fail("--advertise is for servers that share PostgreSQL");
  }
  service_.emplace(options_, log_, listener_, *store_);
  if (options_.webhook) webhook_.emplace(options_, store_->catalog(), log_);
  OpenFirstWorkspaces();
  upkeep_.emplace(milliseconds(250),
                  [this](const std::stop_token& /*stop*/) { service_->registry.Tend(); });
  listener_.Start();
  log_.Note("started", {{"url", url}});
  return url;
} catch (const Failure& failure) {
  return Fail("{}", failure.detail);
} catch (const std::exception& error) {
  return Fail("{}", error.what());
}

void HttpServer::Join(Membership& membership, const std::string& url) {
  std::string advertised = options_.advertised_url.value_or(OwnUrl(url));
  if (advertised.ends_with('/')) advertised.pop_back();
  const std::string scheme = url.substr(0, url.find("//") + 2);
  if (!advertised.starts_with(scheme) || advertised.size() == scheme.size() ||
      advertised.find_first_of("/?#@ ", scheme.size()) != std::string::npos)
    throw std::runtime_error(fmt::format("--advertise must be {}HOST:PORT", scheme));
  const std::string authority = advertised.substr(scheme.size());
  options_.allowed_hosts.push_back(authority.substr(0, authority.find(':')));
  membership.Join(advertised, listener_.key_pin());
}

void HttpServer::OpenFirstWorkspaces() {
  Registry& registry = service_->registry;
  const Opener& opener = service_->opener;
  if (options_.workspace_file) {
    const WorkspaceRecord record =
        opener.NewRecord(kDefaultId, std::nullopt, std::filesystem::current_path());
    opener.Configure(record);
    registry.Create(kDefaultId, [&](const LeasePtr& lease) { return opener.Open(record, lease); });
    if (const auto stored = store_->Find(kDefaultId); stored && stored->record.config)
      throw std::runtime_error("the state has a workspace 'default' that is not from -f");
    if (store_->membership() == nullptr) registry.Open(kDefaultId);
  }
  // Until then, nothing is known of their mounts or their asks.
  for (const std::string& id : store_->catalog().UndescribedWorkspaces()) {
    try {
      registry.Open(id);
    } catch (const Failure&) {
      // It has been logged.
    }
    if (store_->is_durable() && registry.open_count() > 64) registry.CloseUnused();
  }
}

void HttpServer::HandOver(Membership& membership, Deadline until) {
  // A load balancer takes a while to notice, and peers to hear of it.
  constexpr seconds kQuiet{1};
  constexpr seconds kLongestLingering{10};
  const Deadline start = Clock::now();
  while (membership.NextPeer() && service_->registry.CloseUnused() && Clock::now() < until)
    std::this_thread::sleep_for(milliseconds(20));
  const Deadline leave_at = std::min(start + kLongestLingering, until);
  while (membership.NextPeer() && Clock::now() < leave_at &&
         Clock::now() < std::max(start, service_->last_request.load()) + kQuiet)
    std::this_thread::sleep_for(milliseconds(20));
}

void HttpServer::Stop() {
  constexpr seconds kTimeToAnswer{2};
  Membership* const membership = store_->membership();
  const Deadline until = After(
      std::chrono::duration<double>(options_.grace.value_or(membership != nullptr ? 600 : 5)));
  service_->is_stopping = true;
  log_.Note("stopping", Json::object());
  if (membership != nullptr) {
    membership->StartLeaving();
    HandOver(*membership, until);
  }
  listener_.StopAccepting();
  // A client that has just connected has yet to be heard.
  if (membership != nullptr) std::this_thread::sleep_for(milliseconds(250));
  listener_.Refuse();
  listener_.AwaitRequests(until);
  upkeep_.reset();
  service_->registry.CloseAll();
  listener_.AwaitRequests(After(kTimeToAnswer));
  listener_.Close();
}

}  // namespace shunt::server::http
