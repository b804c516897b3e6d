extends "case.gd"
## A test that runs in several processes at once, on the same frames. The first hosts, on the
## loopback address.

const Lockstep := preload("lockstep.gd")
const Props := preload("props.gd")
const LEVEL := "res://tests/fixtures/coop/level.tscn"

var lockstep := Lockstep.new()
var is_host: bool
## This process's number.
var me := 0
var port := 0
var uses_websocket := false
## For each of the network's signals, its arguments so far.
var heard := {}

var level:
	get:
		return tree.current_scene
var network:
	get:
		return level.get_node("Network")
var player:
	get:
		return LoamNetwork.get_local_player()

var _settings := {}


## Starts the other processes and opens the level in each. All but those in `late` join.
func start(count, settings = {}, late = []):
	var arguments = OS.get_cmdline_user_args()
	is_host = not arguments[0].begins_with("res://")
	if is_host:
		var test = get_stack().filter(func(frame): return frame.function.begins_with("test_"))[0]
		lockstep.lead(tree, count, "tests/programs/coop_guest.gd", [test.source + ":" + test.function])
	else:
		lockstep.follow(tree)
	me = lockstep.index
	_settings = settings
	listen(tree.node_added, _watch)
	listen(tree.root.multiplayer.peer_connected, Lockstep.stop_throttling.bind(tree.root.multiplayer))
	afterwards(_end)
	tree.change_scene_to_file(LEVEL)
	await tree.scene_changed
	if is_host:
		host()
	port = (await gather(port))[0]
	if me > 0 and me not in late:
		await join()
	await settle()


## With 150 ms of delay each way, and 5% of loss.
func start_badly(count, settings = {}, late = []):
	await start(count, settings.merged({"simulated_delay": 0.15, "simulated_loss": 0.05}), late)


## Every test ends with it, so that the host hears of the others' failures.
func finish():
	var all = await gather(failures + log_watch.messages)
	for number in range(1, all.size()) if is_host else []:
		check(all[number] is PackedStringArray and all[number].is_empty(), "process %d failed" % number)
	check_count += 1


func host():
	var peer = _new_peer()
	if uses_websocket:
		var probe = TCPServer.new()
		probe.listen(0, "127.0.0.1")
		port = probe.get_local_port()
		probe.stop()
		peer.create_server(port, "127.0.0.1")
	else:
		peer.set_bind_ip("127.0.0.1")
		peer.create_server(0)
		port = peer.host.get_local_port()
	tree.root.multiplayer.multiplayer_peer = peer


func connect_to_host():
	var peer = _new_peer()
	if uses_websocket:
		peer.create_client("ws://127.0.0.1:%d" % port)
	else:
		peer.create_client("127.0.0.1", port)
	tree.root.multiplayer.multiplayer_peer = peer


func join():
	var before = count("joined")
	connect_to_host()
	await until(func(): return count("joined") > before, "joining")


func leave():
	tree.root.multiplayer.multiplayer_peer.close()
	await ticks(2)


func gather(value = null):
	return await lockstep.gather(value)


## Waits for the others, and then for everything to arrive.
func settle(seconds = 1.0):
	await gather()
	await ticks(roundi(60 * (seconds + 6.0 * _settings.get("simulated_delay", 0.0))))


func until(holds, what, seconds = 20):
	for tick in seconds * 60:
		if holds.call():
			return true
		await ticks()
	return check(false, "never: " + what)


## Checks that every process has the same value, and gives it.
func agreed(value, what = "value"):
	var all = await gather(value)
	check(all.all(func(it): return it == all[0]), "%s differs: %s" % [what, all])
	return all[0]


## The player of each process, on this one.
func players():
	var peers = await gather(player.get_multiplayer_authority())
	var of_peer = func(peer):
		return (
			LoamNetwork
			. get_players()
			. filter(func(it): return it.get_multiplayer_authority() == peer)
			. pop_back()
		)
	return peers.map(of_peer)


func count(name):
	return heard.get(name, []).size()


## Notes each emission of a signal in `heard`, under its own name.
func record(source: Signal):
	var name = String(source.get_name())
	source.connect(func(...arguments): heard[name] = heard.get(name, []) + [arguments])


func _new_peer():
	return WebSocketMultiplayerPeer.new() if uses_websocket else ENetMultiplayerPeer.new()


func _watch(node):
	if node is LoamNetwork:
		for key in _settings:
			node.set(key, _settings[key])
		for name in [
			"joined", "host_left", "rejected", "request_refused", "corrected", "player_joined", "player_left"
		]:
			record(Signal(node, name))


func _end():
	tree.root.multiplayer.multiplayer_peer.close()
	tree.root.multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	tree.unload_current_scene()
	tree.paused = false
	lockstep.stop()
