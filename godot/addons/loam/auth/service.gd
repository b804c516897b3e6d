@abstract
extends RefCounted
## What sign-in services have in common. A subclass makes one protocol's requests.

const _TIMEOUT_SECONDS := 15.0
const _MAX_BYTES := 1 << 20

var url: String
var client_id: String
var client_secret: String
## Whether to ask who the player is, though the browser may remember.
var asks_again: bool
## The parent of its requests.
var node: Node


## Codes and tokens may travel only over TLS, or within this machine.
static func is_secure(address: String) -> bool:
	var pattern := RegEx.create_from_string(r"^(https://\S+|http://(127\.0\.0\.1|localhost)(:\d+)?(/\S*)?)$")
	return pattern.search(address) != null


static func base64url(bytes: PackedByteArray) -> String:
	return Marshalls.raw_to_base64(bytes).replace("+", "-").replace("/", "_").replace("=", "")


## A JSON Web Token's claims, unverified. It is empty for other text.
static func claims_of(token: String) -> Dictionary:
	var found := RegEx.create_from_string(r"^[\w-]+\.((?:[\w-]{4})+(?:[\w-]{2,3})?)\.[\w-]*$").search(token)
	if not found:
		return {}
	var text := found.get_string(1).replace("-", "+").replace("_", "/")
	return _parse(Marshalls.base64_to_raw(text + "=".repeat(posmod(-text.length(), 4))))


static func with_query(address: String, fields: Dictionary) -> String:
	return address + ("&" if "?" in address else "?") + HTTPClient.new().query_string_from_dict(fields)


## The result of a step that has failed. It is final unless a second try might work.
static func failure(reason: String, is_final := true) -> Dictionary:
	return {&"_failure": reason, &"_is_final": is_final}


static func _parse(bytes: PackedByteArray) -> Dictionary:
	var json := JSON.new()
	return json.data if json.parse(bytes.get_string_from_utf8()) == OK and json.data is Dictionary else {}


## Gives the JSON object that comes back, or a failure. It is a POST if there is a body.
func ask(address: String, headers: PackedStringArray = [], body := "") -> Dictionary:
	if not is_secure(address):
		return failure("The sign-in service's addresses must begin with https://.")
	var request := HTTPRequest.new()
	request.timeout = _TIMEOUT_SECONDS
	request.body_size_limit = _MAX_BYTES
	request.max_redirects = 0
	# Godot would drop the request without a word, and leak whatever waits for it.
	request.tree_exited.connect(request.emit_signal.bind(&"request_completed", FAILED, 0, [], []))
	node.add_child(request, false, Node.INTERNAL_MODE_BACK)
	var answer: Array = [FAILED]
	if (
		request.request(address, headers, HTTPClient.METHOD_POST if body else HTTPClient.METHOD_GET, body)
		== OK
	):
		answer = await request.request_completed
	request.queue_free()
	if answer[0] != HTTPRequest.RESULT_SUCCESS or answer[1] >= 500 or answer[1] == 429:
		return failure("The sign-in service cannot be reached.", false)
	var bytes: PackedByteArray = answer[3]
	var fields := _parse(bytes)
	if answer[1] >= 300:
		var code: Variant = fields.get("error_code", fields.get("error", "HTTP %d" % answer[1]))
		return failure("The sign-in service refused: %s." % str(code).left(64))
	return fields


## Gives `url`, the page to open, or a failure. `attempt` has redirect_uri, state and the PKCE challenge.
@abstract func begin(attempt: Dictionary, provider: String, scopes: String) -> Dictionary

## Gives the service's tokens, with the server's as `token`, or a failure. `answer` is the redirect's query.
@abstract func exchange(answer: Dictionary, redirect_uri: String, verifier: String) -> Dictionary

## Gives the same as `exchange`.
@abstract func refresh(refresh_token: String) -> Dictionary

@abstract func revoke(tokens: Dictionary) -> void

## Gives false under the name of each provider that is known to be off.
@abstract func provider_states() -> Dictionary
