// A stand-in for Steam's library. It is compiled against the SDK's own headers, so each signature and each layout is the real one.
//
// The processes that share the folder $STAND_IN_FOLDER are players, whose ids are those of the processes. Each has a file of mail.
// Without that variable there is no client. With $STAND_IN_SHARED it also plays another addon that has started Steam first.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "steam/steam_api_flat.h"

namespace fs = std::filesystem;
using std::string;
using std::to_string;

// The SDK names this class as its callbacks' friend.
class CCallbackMgr {
public:
  static void enrol(CCallbackBase *callback, int number) {
    callback->m_nCallbackFlags |= CCallbackBase::k_ECallbackFlagsRegistered;
    callback->m_iCallback = number;
  }
};

namespace {
enum Kind : uint32 { MEMBERS, INVITE, CONNECT, ACCEPT, DATA, CLOSE };

struct Mail {
  Kind kind;
  uint32 size;
  uint64 from, subject;
};

struct Connection {
  uint64 remote;
  HSteamListenSocket listener;
  ESteamNetworkingConnectionState state;
  std::deque<string> inbox;
  size_t buffered;
  bool has_sent = false;
};

struct Message : SteamNetworkingMessage_t {
  string bytes;
};

struct State {
  bool is_running = false;
  int token = 0;
  off_t read = 0;
  HSteamListenSocket listener = 0;
  std::vector<CCallbackBase *> callbacks;
  std::vector<std::pair<int, string>> results;
  // Both ends know a connection by one number.
  std::map<HSteamNetConnection, Connection> connections;
  std::map<string, bool> achievements = {{"WIN", false}};
  std::map<string, int32> integers = {{"kills", 0}};
  std::map<string, float> reals = {{"metres", 0}};
} &state = *new State;

uint64 me() { return 76561197960265728 + getpid(); }
fs::path file(const string &name) { return fs::path(getenv("STAND_IN_FOLDER")) / name; }
fs::path lobby_folder(uint64 lobby) { return file("lobby" + to_string(lobby)); }
void note(const string &line) { std::ofstream(file("calls"), std::ios::app) << line << "\n"; }

void post(uint64 to, Kind kind, uint64 subject, const string &bytes = "") {
  Mail mail{kind, uint32(bytes.size()), me(), subject};
  string whole = string((char *)&mail, sizeof mail) + bytes;
  int out = open(file("mail" + to_string(to)).c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (write(out, whole.data(), whole.size()) != ssize_t(whole.size())) abort();
  close(out);
}

template <class T> void announce(T data) {
  for (auto *callback : std::vector(state.callbacks)) {
    if (callback->GetICallback() != T::k_iCallback) continue;
    if (callback->GetCallbackSizeBytes() != sizeof data) abort();
    callback->Run(&data);
  }
}

template <class T> SteamAPICall_t answer(T data) {
  state.results.emplace_back(T::k_iCallback, string((char *)&data, sizeof data));
  return state.results.size();
}

template <class T> bool get(const std::map<string, T> &all, const char *name, T *out) {
  return all.count(name) && (*out = all.at(name), true);
}

template <class T> bool set(std::map<string, T> &all, const char *name, T value) {
  return all.count(name) && (all[name] = value, true);
}

std::vector<uint64> members(uint64 lobby) {
  std::vector<uint64> all;
  std::error_code missing;
  for (auto &entry : fs::directory_iterator(lobby_folder(lobby), missing)) all.push_back(std::stoull(entry.path().filename()));
  std::sort(all.begin(), all.end());
  return all;
}

void set_member(uint64 lobby, bool is_in) {
  auto path = lobby_folder(lobby) / to_string(me());
  is_in ? void(std::ofstream(path)) : void(fs::remove(path));
  for (uint64 member : members(lobby))
    if (member != me()) post(member, MEMBERS, lobby);
}

void change(HSteamNetConnection connection, ESteamNetworkingConnectionState to) {
  if (!state.connections.count(connection)) return;
  state.connections[connection].state = to;
  SteamNetConnectionStatusChangedCallback_t news{};
  news.m_hConn = connection;
  announce(news);
}

void take(const Mail &mail, const string &bytes) {
  if (mail.kind == MEMBERS) announce(LobbyChatUpdate_t{mail.subject, mail.from, mail.from, 0});
  if (mail.kind == INVITE) announce(GameLobbyJoinRequested_t{CSteamID(mail.subject), CSteamID(mail.from)});
  if (mail.kind == CONNECT && !state.listener) post(mail.from, CLOSE, mail.subject);
  if (mail.kind == CONNECT && state.listener) {
    state.connections[mail.subject] = {mail.from, state.listener, {}, {}, 0};
    change(mail.subject, k_ESteamNetworkingConnectionState_Connecting);
  }
  if (mail.kind == ACCEPT) change(mail.subject, k_ESteamNetworkingConnectionState_Connected);
  if (mail.kind == CLOSE) change(mail.subject, k_ESteamNetworkingConnectionState_ClosedByPeer);
  if (mail.kind == DATA && state.connections.count(mail.subject)) state.connections[mail.subject].inbox.push_back(bytes);
}

struct OtherAddon {
  STEAM_CALLBACK(OtherAddon, on_overlay, GameOverlayActivated_t);
};

void OtherAddon::on_overlay(GameOverlayActivated_t *) { note("the other addon heard"); }

const bool is_shared = getenv("STAND_IN_SHARED") && (state.is_running = true, new OtherAddon);
} // namespace

ESteamAPIInitResult SteamAPI_InitFlat(SteamErrMsg *message) {
  if (!getenv("STAND_IN_FOLDER")) return strcpy(*message, "No client is running."), k_ESteamAPIInitResult_NoSteamClient;
  note(string("init ") + (getenv("SteamAppId") ?: ""));
  return state.is_running = true, k_ESteamAPIInitResult_OK;
}
void SteamAPI_Shutdown() { note("shutdown"); }
HSteamUser SteamAPI_GetHSteamUser() { return state.is_running; }
void SteamAPI_RegisterCallback(CCallbackBase *callback, int number) {
  CCallbackMgr::enrol(callback, number);
  state.callbacks.push_back(callback);
}
void SteamAPI_UnregisterCallback(CCallbackBase *callback) { std::erase(state.callbacks, callback); }

// A test opens and closes the overlay by making one of two files.
void SteamAPI_RunCallbacks() {
  for (auto &[_, connection] : state.connections) connection.buffered = 0;
  for (bool is_open : {true, false})
    if (fs::remove(file(is_open ? "open" : "close"))) announce(GameOverlayActivated_t{is_open, true, 480, 0});
  int in = open(file("mail" + to_string(me())).c_str(), O_RDONLY);
  for (Mail mail; pread(in, &mail, sizeof mail, state.read) == sizeof mail;) {
    string bytes(mail.size, 0);
    if (pread(in, bytes.data(), mail.size, state.read + sizeof mail) != mail.size) break;
    state.read += sizeof mail + mail.size;
    take(mail, bytes);
  }
  close(in);
}

#define INTERFACE(type, accessor) \
  type *accessor() { return state.is_running ? (type *)&state.token : nullptr; }
INTERFACE(ISteamUser, SteamAPI_SteamUser_v023)
INTERFACE(ISteamFriends, SteamAPI_SteamFriends_v018)
INTERFACE(ISteamUtils, SteamAPI_SteamUtils_v010)
INTERFACE(ISteamUserStats, SteamAPI_SteamUserStats_v013)
INTERFACE(ISteamMatchmaking, SteamAPI_SteamMatchmaking_v009)
INTERFACE(ISteamNetworkingSockets, SteamAPI_SteamNetworkingSockets_SteamAPI_v012)
INTERFACE(ISteamNetworkingUtils, SteamAPI_SteamNetworkingUtils_SteamAPI_v004)

uint64_steamid SteamAPI_ISteamUser_GetSteamID(ISteamUser *) { return me(); }
const char *SteamAPI_ISteamFriends_GetPersonaName(ISteamFriends *) { return "Åse"; }
const char *SteamAPI_ISteamFriends_GetFriendPersonaName(ISteamFriends *, uint64_steamid) { return "A friend"; }
void SteamAPI_ISteamFriends_ActivateGameOverlayInviteDialog(ISteamFriends *, uint64_steamid) { note("invite dialog"); }
bool SteamAPI_ISteamFriends_SetRichPresence(ISteamFriends *, const char *key, const char *value) {
  return strlen(value) < k_cchMaxRichPresenceValueLength && (note(string(key) + "=" + value), true);
}
void SteamAPI_ISteamFriends_ClearRichPresence(ISteamFriends *) { note("no presence"); }

bool SteamAPI_ISteamUtils_IsAPICallCompleted(ISteamUtils *, SteamAPICall_t, bool *failed) { return *failed = false, true; }
bool SteamAPI_ISteamUtils_GetAPICallResult(ISteamUtils *, SteamAPICall_t call, void *out, int size, int number, bool *) {
  auto &[kind, bytes] = state.results.at(call - 1);
  return kind == number && int(bytes.size()) == size && memcpy(out, bytes.data(), size);
}

bool SteamAPI_ISteamUserStats_GetAchievement(ISteamUserStats *, const char *name, bool *out) { return get(state.achievements, name, out); }
bool SteamAPI_ISteamUserStats_SetAchievement(ISteamUserStats *, const char *name) { return set(state.achievements, name, true); }
bool SteamAPI_ISteamUserStats_ClearAchievement(ISteamUserStats *, const char *name) { return set(state.achievements, name, false); }
bool SteamAPI_ISteamUserStats_GetStatInt32(ISteamUserStats *, const char *name, int32 *out) { return get(state.integers, name, out); }
bool SteamAPI_ISteamUserStats_GetStatFloat(ISteamUserStats *, const char *name, float *out) { return get(state.reals, name, out); }
bool SteamAPI_ISteamUserStats_SetStatInt32(ISteamUserStats *, const char *name, int32 value) { return set(state.integers, name, value); }
bool SteamAPI_ISteamUserStats_SetStatFloat(ISteamUserStats *, const char *name, float value) { return set(state.reals, name, value); }
bool SteamAPI_ISteamUserStats_StoreStats(ISteamUserStats *) {
  return note("stored " + to_string(state.achievements["WIN"]) + " " + to_string(state.integers["kills"])), true;
}

// A lobby's id holds its owner's and its size.
SteamAPICall_t SteamAPI_ISteamMatchmaking_CreateLobby(ISteamMatchmaking *, ELobbyType, int most) {
  uint64 lobby = uint64(getpid()) << 32 | state.results.size() << 8 | most;
  fs::create_directory(lobby_folder(lobby));
  set_member(lobby, true);
  return answer(LobbyCreated_t{k_EResultOK, lobby});
}
SteamAPICall_t SteamAPI_ISteamMatchmaking_JoinLobby(ISteamMatchmaking *, uint64_steamid lobby) {
  size_t count = members(lobby).size();
  auto response = !count ? k_EChatRoomEnterResponseDoesntExist : count < (lobby & 255) ? k_EChatRoomEnterResponseSuccess : k_EChatRoomEnterResponseFull;
  if (response == k_EChatRoomEnterResponseSuccess) set_member(lobby, true);
  return answer(LobbyEnter_t{lobby, 0, false, response});
}
void SteamAPI_ISteamMatchmaking_LeaveLobby(ISteamMatchmaking *, uint64_steamid lobby) { set_member(lobby, false); }
bool SteamAPI_ISteamMatchmaking_InviteUserToLobby(ISteamMatchmaking *, uint64_steamid lobby, uint64_steamid to) { return post(to, INVITE, lobby), true; }
int SteamAPI_ISteamMatchmaking_GetNumLobbyMembers(ISteamMatchmaking *, uint64_steamid lobby) { return members(lobby).size(); }
uint64_steamid SteamAPI_ISteamMatchmaking_GetLobbyMemberByIndex(ISteamMatchmaking *, uint64_steamid lobby, int index) {
  auto all = members(lobby);
  return size_t(index) < all.size() ? all[index] : 0;
}
uint64_steamid SteamAPI_ISteamMatchmaking_GetLobbyOwner(ISteamMatchmaking *, uint64_steamid lobby) { return me() - getpid() + (lobby >> 32); }

void SteamAPI_ISteamNetworkingUtils_InitRelayNetworkAccess(ISteamNetworkingUtils *) {}
HSteamListenSocket SteamAPI_ISteamNetworkingSockets_CreateListenSocketP2P(ISteamNetworkingSockets *, int, int, const SteamNetworkingConfigValue_t *) {
  return state.listener = ++state.token;
}
bool SteamAPI_ISteamNetworkingSockets_CloseListenSocket(ISteamNetworkingSockets *, HSteamListenSocket) { return note("stopped listening"), state.listener = 0, true; }
HSteamNetConnection SteamAPI_ISteamNetworkingSockets_ConnectP2P(ISteamNetworkingSockets *, const SteamNetworkingIdentity &remote, int, int,
                                                                const SteamNetworkingConfigValue_t *) {
  HSteamNetConnection connection = getpid() << 8 | (++state.token & 255);
  state.connections[connection] = {remote.GetSteamID64(), 0, k_ESteamNetworkingConnectionState_Connecting, {}, 0};
  return post(remote.GetSteamID64(), CONNECT, connection), connection;
}
EResult SteamAPI_ISteamNetworkingSockets_AcceptConnection(ISteamNetworkingSockets *, HSteamNetConnection connection) {
  state.connections.at(connection).state = k_ESteamNetworkingConnectionState_Connected;
  return post(state.connections[connection].remote, ACCEPT, connection), k_EResultOK;
}
bool SteamAPI_ISteamNetworkingSockets_CloseConnection(ISteamNetworkingSockets *, HSteamNetConnection connection, int, const char *, bool) {
  post(state.connections.at(connection).remote, CLOSE, connection);
  return state.connections.erase(connection);
}
bool SteamAPI_ISteamNetworkingSockets_GetConnectionInfo(ISteamNetworkingSockets *, HSteamNetConnection connection, SteamNetConnectionInfo_t *info) {
  if (!state.connections.count(connection)) return false;
  *info = {};
  info->m_identityRemote.SetSteamID64(state.connections[connection].remote);
  info->m_hListenSocket = state.connections[connection].listener;
  info->m_eState = state.connections[connection].state;
  static_assert(sizeof *info == 696, "rust/loam-steam has this size");
  return true;
}
// Its buffer empties once a frame.
EResult SteamAPI_ISteamNetworkingSockets_SendMessageToConnection(ISteamNetworkingSockets *, HSteamNetConnection connection, const void *data, uint32 size,
                                                                 int, int64 *) {
  auto &own = state.connections.at(connection);
  if (own.buffered + size > k_cbMaxSteamNetworkingSocketsMessageSizeSend) return k_EResultLimitExceeded;
  own.buffered += size;
  // The worst that a network may do: an unreliable message comes before the first reliable one.
  if (!std::exchange(own.has_sent, true)) post(own.remote, DATA, connection, string(4, 0));
  return post(own.remote, DATA, connection, string((const char *)data, size)), k_EResultOK;
}
int SteamAPI_ISteamNetworkingSockets_ReceiveMessagesOnConnection(ISteamNetworkingSockets *, HSteamNetConnection connection, SteamNetworkingMessage_t **out, int) {
  auto &inbox = state.connections.at(connection).inbox;
  if (inbox.empty()) return 0;
  auto *message = new Message;
  message->bytes = inbox.front();
  message->m_pData = message->bytes.data();
  message->m_cbSize = message->bytes.size();
  inbox.pop_front();
  return *out = message, 1;
}
void SteamAPI_SteamNetworkingMessage_t_Release(SteamNetworkingMessage_t *message) { delete static_cast<Message *>(message); }
