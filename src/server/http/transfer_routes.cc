// A workspace as one file: a state file, whose setting `workspace` has its config.
#include <filesystem>
#include <fstream>

#include "base/formats/digest.h"
#include "base/io/scratch_folder.h"
#include "server/http/routes.h"
#include "shunt/hosting.h"
#include "store/state_file.h"

namespace shunt::server::http {
namespace {

using store::StateFile;

constexpr std::string_view kConfigSetting = "workspace";
constexpr std::string_view kFileType = "application/vnd.sqlite3";

// SQLite needs a folder for its journal.
struct ScratchFile {
  std::string path() const { return folder.path() + "/state.db"; }

  ScratchFolder folder = OrFail(ScratchFolder::Make("shunt-transfer"), 500);
};

// Returns its digest.
std::string ReceiveFile(Exchange& exchange, const std::string& path) {
  Digest digest = OrFail(Digest::Start("SHA256"), 500);
  std::ofstream file(path, std::ios::binary);
  exchange.StreamBody([&](std::string_view bytes) {
    digest.Add(bytes);
    if (!(file << bytes << std::flush))
      throw Failure{507, "there is no room for the file in TMPDIR"};
  });
  if (file.tellp() <= 0) throw Failure{400, "the body must be an exported workspace"};
  return digest.Finish();
}

// The record that says how to configure it.
WorkspaceRecord FindModel(const Request& request, StateFile& file) {
  if (const std::optional<std::string> id = request.exchange.Query("like")) {
    auto found = IsWorkspaceId(*id) ? request.service.store.Find(*id) : std::nullopt;
    if (!found) throw Failure{404, fmt::format("there is no workspace '{}'", *id)};
    return std::move(found->record);
  }
  WorkspaceRecord model{.config = "mode: exec", .directory = std::filesystem::current_path()};
  file.Scan(store::kSettings, {kConfigSetting}, [&](const store::Row& row) {
    model = WorkspaceRecord::Parse(Json::parse(row.Bytes(1)).at("id"), row.Bytes(1));
  });
  return model;
}

}  // namespace

void ExportWorkspace(const Request& request) {
  const WorkspaceRecord& own = request.hosted->record;
  // Without the secret that signs tokens.
  Json model = Json::parse(
      WorkspaceRecord{.config = own.config, .is_sealed = own.is_sealed, .directory = own.directory}
          .ToJson());
  model["id"] = own.id;
  const ScratchFile scratch;
  const auto file = StateFile::Open(scratch.path(), StateFile::Reading::kAtOnce);
  file->Change([&](store::TableWriter& tables) {
    OrFail(Hosting::CopyTo(request.hosted->workspace, tables), 500);
    tables.Put(store::kSettings, {kConfigSetting, Dump(model)});
  });
  file->Close();
  if (std::filesystem::exists(scratch.path() + "-wal"))
    throw Failure{507, "there is no room for the file in TMPDIR"};

  request.exchange.AddHeader("Content-Disposition",
                             fmt::format(R"(attachment; filename="{}.db")", own.id));
  std::ifstream bytes(scratch.path(), std::ios::binary);
  for (bool goes_on = true; goes_on && !bytes.eof();) {
    std::string part(256 << 10, '\0');
    part.resize(bytes.read(part.data(), std::ssize(part)).gcount());
    if (bytes.fail() && !bytes.eof()) throw Failure{500, "cannot read the exported file"};
    goes_on = request.exchange.SendPart(kFileType, std::move(part));
  }
  request.exchange.EndParts();
}

void ImportWorkspace(const Request& given) {
  Request request = given;
  Exchange& exchange = request.exchange;
  const Opener& opener = request.service.opener;
  const std::optional<std::string> lifetime = exchange.Query("idle_lifetime");
  NewWorkspace wanted{.id = exchange.Query("id")};
  if (lifetime)
    wanted.idle_lifetime = ReadSeconds(Json::parse(*lifetime, nullptr, false), "idle_lifetime");

  const ScratchFile scratch;
  const std::string digest = ReceiveFile(exchange, scratch.path());
  if (request.keyed) request.keyed->digest += digest;
  const auto as_the_files_fault = [](const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      if (CurrentFailure().status == 503) throw;
      throw Failure{400, fmt::format("the file cannot be imported: {}", error.what())};
    }
  };
  std::shared_ptr<StateFile> file;
  as_the_files_fault([&] {
    file = StateFile::Open(scratch.path(), StateFile::Reading::kAtOnce);
    const WorkspaceRecord model = FindModel(request, *file);
    wanted.config = opener.ConfigOf(model);
    wanted.directory = model.directory;
  });
  AddWorkspace(request, wanted, [&](WorkspaceRecord record, const LeasePtr& lease) {
    as_the_files_fault([&] {
      lease->Commit([&](store::TableWriter& tables) {
        store::CopyTables(*file, tables, [](const store::Table& table) {
          return &table != &store::kReceipts && &table != &store::kTerms;
        });
        tables.Erase(store::kSettings, {kConfigSetting});
      });
    });
    return opener.Open(std::move(record), lease, /*has_state=*/true);
  });
}

}  // namespace shunt::server::http
