extends "service.gd"
## A Supabase project, which stands in front of other providers.


func begin(attempt: Dictionary, provider: String, scopes: String) -> Dictionary:
	if provider.is_empty():
		return failure("Supabase needs the name of a provider.")
	# It keeps `state` for its own use, but does return the query of the address that it is given.
	var fields := attempt.duplicate()
	fields.redirect_to = with_query(str(attempt.redirect_uri), {"state": attempt.state})
	fields.erase("redirect_uri")
	fields.erase("state")
	fields.merge({"provider": provider, "scopes": scopes})
	return {"url": with_query(url + "/auth/v1/authorize", fields)}


func exchange(answer: Dictionary, _redirect_uri: String, verifier: String) -> Dictionary:
	return await _grant("pkce", {"auth_code": answer.code, "code_verifier": verifier})


func refresh(refresh_token: String) -> Dictionary:
	return await _grant("refresh_token", {"refresh_token": refresh_token})


func revoke(tokens: Dictionary) -> void:
	await _call("logout?scope=local", "{}", ["Authorization: Bearer %s" % tokens.token])


func provider_states() -> Dictionary:
	var settings := await _call("settings")
	return settings.external if settings.get("external") is Dictionary else {}


func _call(path: String, body := "", headers: PackedStringArray = []) -> Dictionary:
	headers.append_array(["apikey: " + client_id, "Content-Type: application/json"])
	return await ask(url + "/auth/v1/" + path, headers, body)


func _grant(type: String, fields: Dictionary) -> Dictionary:
	var tokens := await _call("token?grant_type=" + type, JSON.stringify(fields))
	if tokens.has(&"_failure"):
		return tokens
	if not claims_of(str(tokens.get("access_token"))):
		return failure("The sign-in service gave no token.")
	return tokens.merged({"token": tokens.access_token}, true)
