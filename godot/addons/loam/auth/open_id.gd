extends "service.gd"
## An OpenID Connect provider, found by discovery.

const _FORM: PackedStringArray = ["Content-Type: application/x-www-form-urlencoded"]

var _metadata := {}
var _nonce := ""


func begin(attempt: Dictionary, _provider: String, scopes: String) -> Dictionary:
	var metadata := await ask(url + "/.well-known/openid-configuration")
	if metadata.has(&"_failure"):
		return metadata
	if str(metadata.get("issuer")).trim_suffix("/") != url:
		return failure("The sign-in service's issuer is not %s." % url)
	_metadata = metadata
	_nonce = base64url(Crypto.new().generate_random_bytes(16))
	var fields := {"response_type": "code", "client_id": client_id, "nonce": _nonce}
	fields.scope = "openid " + (scopes if scopes else "profile")
	# Some providers give a refresh token only for this scope, and the standard ties it to that prompt.
	if '"offline_access"' in str(metadata.get("scopes_supported")):
		fields.scope += " offline_access"
		fields.prompt = "consent"
	if asks_again:
		fields.prompt = "login consent" if fields.has("prompt") else "login"
	return {"url": with_query(str(metadata.get("authorization_endpoint")), fields.merged(attempt))}


func exchange(answer: Dictionary, redirect_uri: String, verifier: String) -> Dictionary:
	if answer.get("iss", _metadata.issuer) != _metadata.issuer:
		return failure("The answer came from another sign-in service.")
	var fields := {"code": answer.code, "redirect_uri": redirect_uri, "code_verifier": verifier}
	var tokens := await _grant("authorization_code", fields)
	if tokens.has("token") and str(claims_of(str(tokens.token)).get("nonce")) != _nonce:
		return failure("The ID token is not for this sign-in.")
	return tokens


func refresh(refresh_token: String) -> Dictionary:
	return await _grant("refresh_token", {"refresh_token": refresh_token})


func revoke(tokens: Dictionary) -> void:
	if _metadata.has("revocation_endpoint") and tokens.has("refresh_token"):
		await _post("revocation_endpoint", {"token": tokens.refresh_token})


func provider_states() -> Dictionary:
	return {}


func _post(endpoint: String, fields: Dictionary) -> Dictionary:
	fields.client_id = client_id
	if client_secret:
		fields.client_secret = client_secret
	var body := HTTPClient.new().query_string_from_dict(fields)
	return await ask(str(_metadata.get(endpoint)), _FORM, body)


## The token comes straight from the provider over TLS, so its signature is for the game's server to check.
func _grant(type: String, fields: Dictionary) -> Dictionary:
	var tokens := await _post("token_endpoint", fields.merged({"grant_type": type}))
	if tokens.has(&"_failure"):
		return tokens
	var claims := claims_of(str(tokens.get("id_token")))
	var audience: Array = claims.aud if claims.get("aud") is Array else [claims.get("aud")]
	if str(claims.get("iss")) != _metadata.issuer or client_id not in audience:
		return failure("The sign-in service gave no ID token for this game.")
	return tokens.merged({"token": tokens.id_token}, true)
