extends "../support/online.gd"
## LoamAuth with a real OpenID Connect provider and a real browser. Supabase is a mock.

const Browser := preload("../support/browser.gd")
const Presses := preload("../support/presses.gd")
const SERVICES := "res://../target/sign-in/services.js"

var issuer := ""
var pages := []
var reasons := []
var auth: LoamAuth


## Its tokens last `life` seconds.
func start_auth(settings = {}, life = 600):
	var services = start("node", [ProjectSettings.globalize_path(SERVICES), str(life)])
	issuer = await read_from(services.stdio, r"listening at (\S+)/")
	auth = add(made(LoamAuth.new(), {"url": issuer + "/", "client_id": "game"}.merged(settings, true)))
	auth.open_browser = func(page): pages.append(page)
	auth.failed.connect(func(reason): reasons.append(reason))


func fetch(address, cookies = []):
	var request = add(made(HTTPRequest.new(), {"max_redirects": 0, "process_mode": Node.PROCESS_MODE_ALWAYS}))
	request.request(address, ["Cookie: " + "; ".join(cookies)])
	var answer = await request.request_completed
	await ticks()
	return answer


func control(query = ""):
	return JSON.parse_string((await fetch(issuer + "/control?" + query))[3].get_string_from_utf8())


func next_page():
	await until(func(): return pages, "a page")
	return pages.pop_front()


## Follows the service's redirects, and gives the address that it sends the browser back to.
func visit(address):
	var cookies = []
	while address.begins_with(issuer):
		var next = ""
		for header in (await fetch(address, cookies))[2]:
			var value = header.substr(header.find(" ") + 1)
			if header.to_lower().begins_with("set-cookie:"):
				cookies.push_front(value.get_slice(";", 0))
			elif header.to_lower().begins_with("location:"):
				next = issuer + value if value.begins_with("/") else value
		address = next
	return address


func sign_in(provider = ""):
	auth.sign_in(provider)
	await fetch(await visit(await next_page()))
	await until(func(): return not auth.is_waiting(), "an end")


func press(panel, words):
	Presses.button(panel, words).pressed.emit()
	await ticks(2)


func test_a_player_signs_in_with_a_browser_and_joins_a_server_by_name():
	await start_auth({"client": client()})
	var panel = add(made(LoamAuthPanel.new(), {"auth": auth}))
	check_equal(Presses.texts(panel), ["Not signed in", "Sign in", "Play as a guest"])
	await press(panel, "Sign in")
	var profile = DirAccess.create_temp("browser")
	var browser = start("chromium", Browser.arguments(await next_page(), profile))
	await read_from(browser.stdio, "(return to the game)")
	await until(func(): return not auth.is_waiting() and not OS.is_process_running(browser.pid), "an end")
	check_equal([Presses.texts(panel), reasons], [["Signed in as Ada", "Sign out"], []])
	var server = await serve(
		["--jwks-url", issuer + "/jwks", "--jwt-issuer", issuer, "--jwt-audience", "game", "--no-guests"]
	)
	check_equal((await join(auth.client, server.port)).get_players().values(), ["Ada"])
	await press(panel, "Sign out")
	await press(panel, "Play as a guest")
	await ticks(60)
	check_equal(
		[auth.get_mode(), auth.client.token, (await control()).revocations], [LoamAuth.Mode.GUEST, "", 1.0]
	)


func test_the_port_takes_one_answer_with_the_right_state_among_idle_sockets():
	await start_auth()
	auth.sign_in()
	var answer = await visit(await next_page())
	var idle = range(20).map(func(_index): return StreamPeerTCP.new())
	for socket in idle:
		socket.connect_to_host("127.0.0.1", int(answer.get_slice(":", 2).get_slice("/", 0)))
		await ticks(2)
	var elsewhere = answer.replace("127.0.0.1:", "127.0.0.2:")
	var statuses = []
	for address in [answer.replace("state=", "state=x"), answer.get_slice("?", 0), elsewhere, answer, answer]:
		statuses.append((await fetch(address))[1])
	await until(func(): return not auth.is_waiting(), "an end")
	check_equal([statuses, auth.get_claims().sub, reasons], [[400, 400, 0, 200, 0], "7", []])
	for property in auth.get_property_list():
		check(auth.get_token() not in str(auth.get(property.name)), property.name + " has the token")


func test_a_fixed_port_is_listened_on_and_a_second_sign_in_asks_who_it_is():
	var taken = TCPServer.new()
	taken.listen(0, "127.0.0.1")
	await start_auth({"redirect_uri": "http://127.0.0.1:%d/callback" % taken.get_local_port()})
	await auth.sign_in()
	await ticks()
	taken.stop()
	await sign_in()
	check_equal([auth.get_display_name(), reasons], ["Ada", ["The sign-in page cannot be opened."]])
	auth.sign_out()
	auth.sign_in()
	check("prompt=login" in await next_page(), "the browser would give the same account")


func test_a_client_secret_goes_with_the_code_and_with_the_sign_out():
	await start_auth({"client_id": "secretive", "client_secret": "wrong"})
	await sign_in()
	check_equal([auth.get_mode(), reasons.size()], [LoamAuth.Mode.SIGNED_OUT, 1])
	auth.client_secret = "a+b &c"
	await sign_in()
	check_equal([auth.get_display_name(), reasons.size()], ["Ada", 1])
	auth.sign_out()
	await ticks(60)
	check_equal((await control()).revocations, 1.0)


func test_each_failure_has_its_reason_and_closes_the_port():
	await start_auth()
	auth.sign_in()
	await fetch((await visit(await next_page())).replace("iss=http", "iss=https"))
	auth.sign_in()
	await fetch(await visit((await next_page()).replace("nonce=", "nonce=x")))
	await until(func(): return not auth.is_waiting(), "an end")
	await control("refuse=1")
	await sign_in()
	auth.timeout = 3.0
	auth.sign_in()
	var late = await visit(await next_page())
	await until(func(): return not auth.is_waiting(), "a timeout")
	check_equal((await fetch(late))[1], 0)
	for address in [issuer.replace("127.0.0.1", "localhost"), issuer + "/nothing"]:
		auth.url = address
		await auth.sign_in()
	await ticks()
	auth.url = "http://127.0.0.1.invalid"
	check_logs("https://", auth.sign_in)
	var words = [
		"another sign-in", "not for this", "access_denied", "too long", "issuer", "refused", "not set up"
	]
	check_equal([reasons.size(), auth.get_mode(), pages], [words.size(), LoamAuth.Mode.SIGNED_OUT, []])
	for index in reasons.size():
		check(words[index] in reasons[index], reasons[index])


func test_a_phone_is_answered_by_its_scheme_and_tokens_are_refreshed_while_paused():
	await start_auth({"redirect_uri": "org.example.game:/callback", "client": client()}, 4)
	auth.sign_in()
	var answer = await visit(await next_page())
	check_equal(
		[answer.get_slice("state", 0), answer, answer].map(auth.handle_redirect), [false, true, false]
	)
	await until(auth.get_token, "a token")
	afterwards(tree.set_pause.bind(false))
	tree.paused = true
	for turn in 2:
		var old = auth.get_claims()
		await until(func(): return auth.get_claims() != old, "a refresh")
	check_equal([(await control()).refreshes, auth.client.token, reasons], [2.0, auth.get_token(), []])


func test_supabase_hides_what_is_off_and_a_session_outlasts_an_outage_but_not_a_refusal():
	var providers = PackedStringArray(["discord", "github", "newfangled"])
	await start_auth({"protocol": LoamAuth.Protocol.SUPABASE, "providers": providers}, 2)
	var panel = add(made(LoamAuthPanel.new(), {"auth": auth, "allows_guests": false}))
	var offer = ["Not signed in", "Sign in with Discord", "Sign in with Newfangled"]
	await until(func(): return Array(Presses.texts(panel)) == offer, "the offer")
	await sign_in("discord")
	var first = auth.get_token()
	await until(func(): return auth.get_token() != first, "a refresh")
	await control("down=1")
	check_equal(await auth.get_available_providers(), providers)
	await ticks(180)
	check_equal([auth.get_display_name(), (await control("down=&refuse=1")).refreshes > 0], ["Åse", true])
	await until(func(): return reasons, "an expiry")
	check_equal([Presses.texts(panel)[0], auth.get_token()], ["The sign-in has expired.", ""])
