extends "ai.gd"
## Real servers, and clients of them. All is on the loopback address, and ends with the test.

const Proxy := preload("proxy.gd")
const SERVER := "res://../target/debug/loam-server"
const SIGNALS := ["joined", "rejected", "disconnected", "notified", "corrected"]


func start(program, arguments):
	var process = OS.execute_with_pipe(program, arguments, false)
	afterwards(stop.bind(process))
	return process


func stop(process):
	if not process.get("is_stopped") and OS.is_process_running(process.pid):
		OS.kill(process.pid)
	process.is_stopped = true


## The first group of the first match in what a process prints.
func read_from(pipe, pattern):
	var search = {"text": "", "found": null}
	var has_come = func():
		search.text += pipe.get_buffer(4096).get_string_from_utf8()
		search.found = RegEx.create_from_string(pattern).search(search.text)
		return search.found != null
	await until(has_come, pattern)
	check(search.found, "it printed only: " + search.text)
	return search.found.get_string(1) if search.found else "0"


## With its `port`.
func serve(arguments = [], port = 0):
	var process = start(ProjectSettings.globalize_path(SERVER), ["--bind", "127.0.0.1:%d" % port] + arguments)
	process.port = int(await read_from(process.stderr, r"ws://127.0.0.1:(\d+)/ws"))
	return process


func proxy_to(server, settings = {}):
	return add(made(Proxy.new(), settings.merged({"server_port": server.port})))


func url_of(port):
	return "ws://127.0.0.1:%d/ws" % port


## It has a character. Its meta of each signal's name lists that signal's arguments.
func client(settings = {}):
	var node = made(LoamClient.new(), settings)
	node.character = add(Props.character())
	for name in SIGNALS:
		var heard = []
		node.set_meta(name, heard)
		node.connect(name, func(value): heard.append(value))
	return add(node)


func join(node, port):
	check_equal(node.connect_to_url(url_of(port)), OK)
	await until(func(): return node.get_players() or node.get_meta("rejected"), "an answer")
	return node


func until(holds, what):
	return check(await seconds_until(holds, 30) < INF, "never: " + what)
