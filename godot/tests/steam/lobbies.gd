extends "../support/coop.gd"
## Co-op through LoamSteamPeer, with a process for each player.

const MESSENGER := """extends Node
var heard := []
@rpc("any_peer", "reliable") func tell(what): heard.append([multiplayer.get_remote_sender_id(), what])
@rpc("any_peer", "unreliable_ordered", "call_remote", 2) func mention(what): tell(what)
"""

var lobby := 0
var size := 8


func take_peer():
	tree.root.multiplayer.multiplayer_peer = await LoamSteam.lobby_joined


func host():
	LoamSteam.host_lobby(size)


## The lobby's id takes the place of the port.
func gather(value = null):
	if is_host and not lobby:
		await take_peer()
		lobby = LoamSteam.get_lobby()
		value = lobby
	return await super(value)


func connect_to_host():
	LoamSteam.join_lobby(port)
	take_peer()


func test_friends_join_by_invitation_and_play_until_the_host_leaves():
	await start(3, {}, [2])
	var ids = await gather(LoamSteam.get_steam_id())
	record(LoamSteam.lobby_changed)
	if is_host:
		LoamSteam.invite(ids[2])
	elif me == 2:
		check_equal(await LoamSteam.invitation_accepted, port)
		await join()
	await settle()
	var all = await players()
	if is_host:
		LoamHealth.deal_damage(level.get_node("Enemy"), 30)
		var peer = tree.root.multiplayer.multiplayer_peer
		check_equal(all.map(func(it): return peer.get_steam_id(it.get_multiplayer_authority())), ids)
	player.desired_velocity.x = 2.0 if me == 2 else 0.0
	var before = all[2].position.x
	await settle()
	check(all[2].position.x > before + 1.0, "the newcomer does not move")
	check_equal(
		[level.get_node("Enemy/Health").health, LoamSteam.get_lobby_members().size(), count("lobby_changed")],
		[70.0, 3, int(me < 2)]
	)
	await gather()
	if is_host:
		LoamSteam.leave_lobby()
	await settle()
	check_equal([count("host_left"), LoamSteam.get_lobby()], [int(not is_host), 0])
	await finish()


func test_a_games_own_calls_are_relayed_whole_and_in_order():
	await start(3)
	var messenger = add(made(Props.script(MESSENGER).new(), {"name": "Messenger"}), level)
	var peers = await gather(tree.root.multiplayer.get_unique_id())
	var large = PackedInt32Array(range(400000))
	if me == 1:
		[large, "after"].map(func(it): messenger.tell.rpc(it))
	await settle()
	if me == 1:
		messenger.mention.rpc("last")
	await settle()
	check(
		messenger.heard == ([] if me == 1 else [large, "after", "last"].map(func(it): return [peers[1], it])),
		"it heard %d" % messenger.heard.size()
	)
	await finish()


func test_a_full_lobby_and_one_who_is_not_in_it_are_kept_out():
	size = 2
	await start(3, {}, [1, 2])
	record(LoamSteam.lobby_failed)
	if me == 1:
		LoamSteam.join_lobby(port)
		await take_peer()
		DirAccess.remove_absolute(
			"%s/lobby%d/%d" % [OS.get_environment("STAND_IN_FOLDER"), port, LoamSteam.get_steam_id()]
		)
	await settle()
	check_equal([count("joined"), LoamNetwork.get_players().size()], [0, 1])
	if me == 1:
		LoamSteam.leave_lobby()
		await join()
	await settle()
	if me == 2:
		LoamSteam.join_lobby(port)
	await settle()
	check_equal(heard.get("lobby_failed"), [["That game is full."]] if me == 2 else null)
	await finish()


func test_a_handler_of_the_peer_may_drop_it():
	await start(2)
	var api = tree.root.multiplayer
	var drop = func(_peer):
		LoamSteam.leave_lobby()
		api.multiplayer_peer = OfflineMultiplayerPeer.new()
	network.free()
	await settle()
	if is_host:
		listen(api.peer_disconnected, drop)
	await gather()
	if not is_host:
		LoamSteam.leave_lobby()
	await settle()
	check_equal(LoamSteam.get_lobby(), 0)
	await finish()
