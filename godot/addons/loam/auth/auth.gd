@icon("../icons/LoamAuth.svg")
class_name LoamAuth
extends Node
## Signs a player in through their browser, with an OpenID Connect provider or with Supabase.
##
## It uses OAuth 2's code flow with PKCE. Tokens stay in memory, and are refreshed before they expire. Make it
## an autoload to keep them across scenes.

## Emitted when [method get_mode] changes, or another account signs in.
signal mode_changed(mode: Mode)
## Emitted when [method is_waiting] changes.
signal waiting_changed
## Emitted when a sign-in fails or expires. [param reason] can be shown to the player.
signal failed(reason: String)

enum Mode { SIGNED_OUT, GUEST, ACCOUNT }
enum Protocol { OPEN_ID_CONNECT, SUPABASE }

const _SERVICE := preload("service.gd")
const _OPEN_ID := preload("open_id.gd")
const _SUPABASE := preload("supabase.gd")
const _LISTENER := preload("redirect_listener.gd")
## The share of a token's life after which it is refreshed.
const _REFRESH_SHARE := 0.5
const _RETRY_SECONDS := 10.0

## How the service is spoken to.
@export var protocol := Protocol.OPEN_ID_CONNECT
## The provider's issuer, or the Supabase project's URL. It must be HTTPS, or on this machine.
@export var url := ""
## The id of a public client, or Supabase's publishable key.
@export var client_id := ""
## Only for a provider that gives one to native apps, as Google does. Anybody who has the game can read it.
@export var client_secret := ""
## The names of the providers to offer through Supabase, such as [code]discord[/code].
@export var providers: PackedStringArray = []
## Scopes to ask for, with spaces between. If it is empty, OpenID Connect asks for [code]profile[/code].
@export var scopes := ""
## Empty for any free port. It can be [code]http://127.0.0.1:PORT/callback[/code], or have the game's own URL
## scheme. With a scheme no port is opened, and the game must call [method handle_redirect].
@export var redirect_uri := ""
## How long the player has to finish in the browser.
@export_range(1.0, 900.0, 1.0, "suffix:s") var timeout := 300.0
## A client whose [member LoamClient.token] is kept up to date.
@export var client: LoamClient:
	set(value):
		client = value
		if client and get_token():
			client.token = get_token()

## Opens an address in a browser, and returns an [enum Error].
var open_browser: Callable = OS.shell_open

var _mode := Mode.SIGNED_OUT
var _has_signed_in := false
## These are objects, so that what stores or prints a node's variables gets no secret.
var _session: _Session
var _attempt: _Attempt


class _Session:
	var service: _SERVICE
	var tokens := {}
	var refresh_at := INF
	var expires_at := INF
	var is_refreshing := false


class _Attempt:
	var service: _SERVICE
	var listener := _LISTENER.new()
	var redirect_uri := ""
	var deadline := INF
	var verifier := _SERVICE.base64url(Crypto.new().generate_random_bytes(32))
	## It is empty once the answer has come.
	var state := _SERVICE.base64url(Crypto.new().generate_random_bytes(16))


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		process_mode = Node.PROCESS_MODE_ALWAYS
		set_process(true)
	elif what == NOTIFICATION_EXIT_TREE:
		cancel()
	elif what == NOTIFICATION_PROCESS:
		_watch_attempt()
		_watch_session()


## Opens the browser. [signal mode_changed] or [signal failed] follows. Supabase needs a [param provider].
func sign_in(provider := "") -> void:
	cancel()
	if not _SERVICE.is_secure(url.strip_edges()) or client_id.is_empty() or not is_inside_tree():
		push_error("LoamAuth: it needs a url that begins with https://, a client_id, and to be in the tree.")
		failed.emit("Sign-in is not set up.")
		return
	var attempt := _Attempt.new()
	attempt.service = _new_service()
	attempt.redirect_uri = attempt.listener.open(redirect_uri.strip_edges())
	attempt.deadline = _now() + timeout
	_attempt = attempt
	waiting_changed.emit()
	var fields := {
		"redirect_uri": attempt.redirect_uri,
		"state": attempt.state,
		"code_challenge": _SERVICE.base64url(attempt.verifier.sha256_buffer()),
		"code_challenge_method": "S256",
	}
	var page := await attempt.service.begin(fields, provider, scopes)
	if _attempt != attempt:
		return
	if page.has(&"_failure"):
		_fail(str(page._failure))
	elif not attempt.redirect_uri or not _SERVICE.is_secure(str(page.url)) or open_browser.call(page.url):
		_fail("The sign-in page cannot be opened.")


## Takes the address that the system opened the game with. Returns true if it answers the sign-in under way.
func handle_redirect(address: String) -> bool:
	var answer := {}
	for field in address.get_slice("#", 0).substr(address.find("?") + 1).split("&"):
		answer[field.get_slice("=", 0)] = field.substr(field.find("=") + 1).uri_decode()
	if not _attempt or not _attempt.state or answer.get("state") != _attempt.state:
		return false
	_attempt.state = ""
	_finish.call_deferred(_attempt, answer)
	return true


## Gives up a sign-in that is under way.
func cancel() -> void:
	if _attempt:
		_attempt.listener.close()
		_attempt = null
		waiting_changed.emit()


## Signs out, and changes the mode to guest.
func play_as_guest() -> void:
	_change(Mode.GUEST, null)


## Forgets the tokens, and asks the service to revoke them. A client that has joined stays connected.
func sign_out() -> void:
	_change(Mode.SIGNED_OUT, null)


## Returns whether the player is signed out, a guest, or signed in to an account.
func get_mode() -> Mode:
	return _mode


## Returns true while a sign-in is under way.
func is_waiting() -> bool:
	return _attempt != null


## Returns the token for a game server: the ID token, or Supabase's access token. It is empty with no account.
func get_token() -> String:
	return str(_session.tokens.get("token", "")) if _session else ""


## Returns the token for the service's own APIs.
func get_access_token() -> String:
	return str(_session.tokens.get("access_token", "")) if _session else ""


## Returns the claims of [method get_token], such as [code]sub[/code].
func get_claims() -> Dictionary:
	return _SERVICE.claims_of(get_token())


## Returns the account's handle or name, but never an email address. It is empty if the service gave none.
func get_display_name() -> String:
	var claims := get_claims()
	for key: String in ["preferred_username", "nickname", "user_name", "full_name", "name"]:
		for source: Variant in [claims, claims.get("user_metadata")]:
			if source is Dictionary and key in source and source[key] is String:
				if source[key] and "@" not in source[key]:
					return source[key]
	return ""


## Returns [member providers], less those that the service says are off. Use [code]await[/code].
func get_available_providers() -> PackedStringArray:
	var service := _new_service()
	var states := await service.provider_states()
	return Array(providers).filter(func(it: String) -> bool: return not is_same(states.get(it), false))


func _new_service() -> _SERVICE:
	var service: _SERVICE = _SUPABASE.new() if protocol == Protocol.SUPABASE else _OPEN_ID.new()
	service.url = url.strip_edges().trim_suffix("/").trim_suffix("/.well-known/openid-configuration")
	service.client_id = client_id.strip_edges()
	service.client_secret = client_secret.strip_edges()
	service.asks_again = _has_signed_in
	service.node = self
	return service


## By the wall clock, which goes on while the machine sleeps.
func _now() -> float:
	return Time.get_unix_time_from_system()


func _watch_attempt() -> void:
	if _attempt and _now() > _attempt.deadline:
		_fail("The sign-in took too long.")
	elif _attempt:
		_attempt.listener.poll(handle_redirect)


func _finish(attempt: _Attempt, answer: Dictionary) -> void:
	var tokens := _SERVICE.failure(
		"The sign-in was refused: %s." % str(answer.get("error", "no code")).left(64)
	)
	if answer.has("code") and _attempt == attempt:
		tokens = await attempt.service.exchange(answer, attempt.redirect_uri, attempt.verifier)
	if _attempt != attempt:
		_revoke(attempt.service, tokens)
		return
	if tokens.has(&"_failure"):
		_fail(str(tokens._failure))
		return
	var session := _Session.new()
	session.service = attempt.service
	_keep(session, tokens)
	_has_signed_in = true
	_change(Mode.ACCOUNT, session)


## A token's life is counted from now, since this machine's clock may be wrong.
func _keep(session: _Session, tokens: Dictionary) -> void:
	session.tokens.merge(tokens, true)
	var claims := _SERVICE.claims_of(str(tokens.token))
	var life := str(tokens.get("expires_in", 3600)).to_float()
	if claims.get("exp") is float and claims.get("iat") is float:
		life = minf(life, str(claims.exp - claims.iat).to_float())
	session.expires_at = _now() + life
	session.refresh_at = (
		_now() + maxf(life * _REFRESH_SHARE, 1.0) if session.tokens.has("refresh_token") else INF
	)


func _watch_session() -> void:
	var session := _session
	if not session or session.is_refreshing:
		return
	var is_over := session.refresh_at == INF and _now() > session.expires_at
	if _now() > session.refresh_at:
		session.is_refreshing = true
		var tokens := await session.service.refresh(str(session.tokens.refresh_token))
		session.is_refreshing = false
		if session != _session:
			_revoke(session.service, tokens)
		elif not tokens.has(&"_failure"):
			_keep(session, tokens)
			_tell_client()
		elif tokens._is_final:
			is_over = true
		else:
			session.refresh_at = _now() + _RETRY_SECONDS
	if is_over and session == _session:
		sign_out()
		failed.emit("The sign-in has expired.")


func _tell_client() -> void:
	if is_instance_valid(client):
		client.token = get_token()


func _change(mode: Mode, session: _Session) -> void:
	var is_new := mode != _mode or session != null
	if _session and not session:
		_revoke(_session.service, _session.tokens)
	_mode = mode
	_session = session
	_tell_client()
	cancel()
	if is_new:
		mode_changed.emit(mode)


func _revoke(service: _SERVICE, tokens: Dictionary) -> void:
	if tokens.has("token") and is_inside_tree():
		await service.revoke(tokens)


func _fail(reason: String) -> void:
	cancel()
	failed.emit(reason)
