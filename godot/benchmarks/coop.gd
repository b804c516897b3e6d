extends SceneTree
## Counts the bytes that a host sends to three clients among 200 enemies, with `LoamNetwork` and with
## `MultiplayerSynchronizer`. Each peer is a process, and all keep to the same frames.
##
##   godot --headless --path godot --fixed-fps 60 -s benchmarks/coop.gd

const Lockstep := preload("../tests/support/lockstep.gd")
const PLAYERS := 4
const ENEMIES := 200
const SECONDS := 20
const PLAYER := "res://addons/loam/players/third_person_player.tscn"
## Each way, in seconds. A longer round trip makes for older baselines, and so for more bytes.
const DELAY := 0.05

var _lockstep := Lockstep.new()
var _peer: ENetMultiplayerPeer
var _enemies: Array[LoamCharacter3D] = []
var _players: Array[LoamCharacter3D] = []
var _is_moving := false


func _initialize() -> void:
	await process_frame
	if OS.get_cmdline_user_args().is_empty():
		_lockstep.lead(self, PLAYERS, "benchmarks/coop.gd", [])
	else:
		_lockstep.follow(self)
	get_multiplayer().peer_connected.connect(Lockstep.stop_throttling.bind(get_multiplayer()))
	physics_frame.connect(_walk)
	var stock := await _measure(false)
	var loam := await _measure(true)
	var are_met: Array[bool] = [stock[0].x >= 5.0 * loam[0].x, loam[1].x + loam[1].y < 1000.0]
	are_met.append(maxf(loam[2].x, stock[2].x) < 0.02)
	if _lockstep.index == 0:
		_report(
			loam, stock, are_met.map(func(is_met: bool) -> String: return "meets" if is_met else "MISSES")
		)
	_lockstep.stop()
	quit(1 if false in are_met else 0)


func _report(loam: PackedVector2Array, stock: PackedVector2Array, verdicts: Array) -> void:
	print("%-52s %10s %10s %8s" % ["Bytes a second for each client", "Loam", "stock", "ratio"])
	var row := "%-52s %10.0f %10.0f %7.1f×  %s 5×"
	print(
		(
			row
			% [
				"Four players among 200 enemies, from the host",
				loam[0].x,
				stock[0].x,
				stock[0].x / loam[0].x,
				verdicts[0]
			]
		)
	)
	print("%-52s %10.0f %10.0f" % ["  To the host", loam[0].y, stock[0].y])
	print(
		(
			"%-52s %10.0f %10.0f %8s  %s 1,000"
			% ["At rest, both ways", loam[1].x + loam[1].y, stock[1].x + stock[1].y, "", verdicts[1]]
		)
	)
	print(
		(
			"  The enemies end within %.3f m of the host's, against %.3f  %s 0.02"
			% [loam[2].x, stock[2].x, verdicts[2]]
		)
	)


## Gives the bytes down and up in motion, the same at rest, and the worst error in an enemy's last place.
func _measure(is_loam: bool) -> PackedVector2Array:
	await _connect()
	var level := _build(is_loam, await _lockstep.gather(_peer.get_unique_id()))
	await _lockstep.gather()
	_is_moving = true
	var moving := await _count()
	_is_moving = false
	var resting := await _count()
	var places: Array = await _lockstep.gather(_enemies.map(func(it: Node3D) -> Vector3: return it.position))
	var worst := 0.0
	for own: Array in places:
		for index in ENEMIES:
			var gap: Vector3 = own[index] - places[0][index]
			worst = maxf(worst, gap.length())
	get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer.new()
	level.free()
	_enemies.clear()
	_players.clear()
	await _lockstep.gather()
	return [moving, resting, Vector2(worst, 0.0)]


func _connect() -> void:
	_peer = ENetMultiplayerPeer.new()
	_peer.set_bind_ip("127.0.0.1")
	if _lockstep.index == 0:
		_peer.create_server(0)
	var ports: Array = await _lockstep.gather(_peer.host.get_local_port() if _lockstep.index == 0 else 0)
	if _lockstep.index > 0:
		var port: int = ports[0]
		_peer.create_client("127.0.0.1", port)
	get_multiplayer().multiplayer_peer = _peer
	while get_multiplayer().get_peers().size() < PLAYERS - 1:
		await process_frame


## ENet's own count at the host, with its headers, after two seconds to settle.
func _count() -> Vector2:
	var bytes := Vector2.ZERO
	for seconds: int in [2, SECONDS]:
		for frame in 60 * seconds:
			await process_frame
		bytes.x = _peer.host.pop_statistic(ENetConnection.HOST_TOTAL_SENT_DATA)
		bytes.y = _peer.host.pop_statistic(ENetConnection.HOST_TOTAL_RECEIVED_DATA)
	var all: Array = await _lockstep.gather(bytes / SECONDS / (PLAYERS - 1))
	return all[0]


func _build(is_loam: bool, peers: Array) -> Node3D:
	var level := Node3D.new()
	level.name = "Loam" if is_loam else "Stock"
	var ground := StaticBody3D.new()
	ground.add_child(_shape(WorldBoundaryShape3D.new(), 0.0))
	level.add_child(ground, true)
	for index in ENEMIES:
		var place := Vector3(4.0 * (index % 15) - 28.0, 0.0, 4.0 * floori(index / 15.0) + 10.0)
		_enemies.append(_add_body(level, place, 0 if is_loam else 1))
		_enemies[-1].add_child(LoamHealth.new(), true)
	if is_loam:
		var network := LoamNetwork.new()
		network.simulated_delay = DELAY
		network.player_scene = load(PLAYER)
		level.add_child(network, true)
	for index in 0 if is_loam else PLAYERS:
		var peer: int = peers[index]
		_players.append(_add_body(level, Vector3.RIGHT * 2.0 * index, peer))
	root.add_child(level)
	if is_loam:
		_players = [LoamNetwork.get_local_player()]
		_players[0].set_physics_process(false)
	return level


## With an `authority`, it has a synchronizer for its position and its yaw.
func _add_body(level: Node3D, place: Vector3, authority: int) -> LoamCharacter3D:
	var body := LoamCharacter3D.new()
	body.position = place
	body.collision_layer = 2
	body.add_child(_shape(CapsuleShape3D.new(), 1.0))
	if authority:
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.replication_config.add_property(^".:position")
		synchronizer.replication_config.add_property(^".:rotation:y")
		body.add_child(synchronizer, true)
		body.set_multiplayer_authority(authority)
	level.add_child(body, true)
	return body


func _shape(shape: Shape3D, height: float) -> CollisionShape3D:
	var node := CollisionShape3D.new()
	node.shape = shape
	node.position.y = height
	return node


## Each body walks a winding loop at a pace of its own, and faces its way.
func _walk() -> void:
	# A synchronizer counts real time, so it is polled on one frame in three. That is Loam's 20 times a second.
	multiplayer_poll = (
		_enemies.is_empty()
		or _enemies[0].get_parent().name == &"Loam"
		or Engine.get_physics_frames() % 3 == 0
	)
	var seconds := Engine.get_physics_frames() / 60.0
	var bodies := _enemies + _players
	for index in bodies.size():
		var own := index + _lockstep.index * int(index >= ENEMIES)
		var angle := own + seconds * (0.6 + 0.1 * (own % 7)) + sin(seconds * 1.3 + own)
		if bodies[index].is_multiplayer_authority():
			bodies[index].desired_velocity = (
				Vector3.FORWARD.rotated(Vector3.UP, angle) * (2.0 + own % 4) * float(_is_moving)
			)
			bodies[index].rotation.y = wrapf(angle, -PI, PI) if _is_moving else bodies[index].rotation.y
