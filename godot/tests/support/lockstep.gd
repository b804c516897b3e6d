extends RefCounted
## Keeps several Godot processes on the same frame, so that they can play together as fast as they will go.
## The first starts the others. They talk over TCP on the loopback address, apart from the game's own peer.

const PATIENCE_MSEC := 120_000

## This process's number. The first is 0.
var index := 0

var _tree: SceneTree
var _sockets: Array[StreamPeerTCP] = []
var _processes: Array[int] = []
var _outbox := []
## For each process, what it has given to `gather()`, and whether it has gone.
var _posts: Array[Array] = []
var _has_gone: Array[bool] = []


## For `peer_connected`. ENet drops packets when the real time of a round trip varies, as here
## it does by many frames.
static func stop_throttling(id: int, api: MultiplayerAPI) -> void:
	var peer := api.multiplayer_peer as ENetMultiplayerPeer
	if peer and (api.is_server() or id == 1):
		peer.get_peer(id).throttle_configure(5000, 32, 0)


## Starts `count - 1` processes that run a script. Their last two arguments are for `follow()`.
func lead(tree: SceneTree, count: int, script: String, arguments: Array) -> void:
	var server := TCPServer.new()
	server.listen(0, "127.0.0.1")
	var options := ["--headless", "--no-header", "--fixed-fps", "60", "-s", script]
	options += ["--path", ProjectSettings.globalize_path("res://"), "--"] + arguments
	for number in range(1, count):
		_processes.append(OS.create_instance(options + [server.get_local_port(), "%d/%d" % [number, count]]))
		_wait(server.is_connection_available)
		_sockets.append(server.take_connection())
	_begin(tree, count)


func follow(tree: SceneTree) -> void:
	var arguments := OS.get_cmdline_user_args()
	var socket := StreamPeerTCP.new()
	socket.connect_to_host("127.0.0.1", int(arguments[-2]))
	_wait(func() -> bool: return socket.poll() != OK or socket.get_status() == socket.STATUS_CONNECTED)
	_sockets.append(socket)
	index = int(arguments[-1].get_slice("/", 0))
	_begin(tree, int(arguments[-1].get_slice("/", 1)))


## Waits until every process has called it, and gives their values in order. One that has gone gives null.
func gather(value: Variant = null) -> Array:
	_outbox.append(value)
	var is_in := func(number: int) -> bool: return _has_gone[number] or not _posts[number].is_empty()
	while not range(_posts.size()).all(is_in):
		await _tree.process_frame
	return _posts.map(func(values: Array) -> Variant: return values.pop_front())


func stop() -> void:
	_tree.process_frame.disconnect(_exchange)
	_sockets.clear()
	for process in _processes:
		_wait(func() -> bool: return not OS.is_process_running(process), 5000)
		if OS.is_process_running(process):
			OS.kill(process)


func _begin(tree: SceneTree, count: int) -> void:
	_tree = tree
	_has_gone.resize(count)
	_posts.resize(count)
	for socket in _sockets:
		socket.set_no_delay(true)
	tree.process_frame.connect(_exchange)


func _wait(holds: Callable, msec := PATIENCE_MSEC) -> void:
	var deadline := Time.get_ticks_msec() + msec
	while not holds.call() and Time.get_ticks_msec() < deadline:
		OS.delay_usec(20)


func _read(socket: StreamPeerTCP) -> Variant:
	var is_open := func() -> bool:
		return socket.poll() == OK and socket.get_status() == socket.STATUS_CONNECTED
	_wait(func() -> bool: return not is_open.call() or socket.get_available_bytes() > 0)
	return socket.get_var() if is_open.call() and socket.get_available_bytes() > 0 else null


func _exchange() -> void:
	var all: Variant = [_outbox]
	if index == 0:
		all += _sockets.map(_read)
	for socket in _sockets.filter(
		func(it: StreamPeerTCP) -> bool: return it.get_status() == it.STATUS_CONNECTED
	):
		socket.put_var(_outbox if index > 0 else all)
	if index > 0:
		all = _read(_sockets[0])
	if all == null:
		_has_gone.fill(true)
		_tree.quit()
	for number: int in all.size() if all else 0:
		_has_gone[number] = all[number] == null
		_posts[number].append_array(all[number] if all[number] else [])
	_outbox = []
