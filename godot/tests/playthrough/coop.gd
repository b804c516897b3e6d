extends "run.gd"
## The demo in three processes, with 150 ms of delay each way and 5% of loss. A client does the quest,
## the host helps in the first fight, and a third joins in the middle of that. All must end with one state.
##
##   godot --headless --path godot --fixed-fps 60 -s tests/playthrough/coop.gd -- FOLDER

const Coop := preload("res://scripts/ui/coop.gd")
const Lockstep := preload("../support/lockstep.gd")

var lockstep := Lockstep.new()
var has_joined := false


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	if arguments.size() == 1:
		lockstep.lead(self, 3, "tests/playthrough/coop.gd", Array(arguments))
	else:
		lockstep.follow(self)
	Session.folder = arguments[0].path_join(str(lockstep.index))
	Coop.bind_address = "127.0.0.1"
	Coop.port = 0
	node_added.connect(spoil_the_line)
	get_multiplayer().peer_connected.connect(Lockstep.stop_throttling.bind(get_multiplayer()))
	change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	await frames(3)
	await [host_and_help, do_the_quest, join_in_mid_fight][lockstep.index].call()
	await until(func(): return "The End" in Presses.texts(root), 600, "ending")
	await compare_states()
	if lockstep.index == 0:
		await choose("Quit to title")
	await until(func(): return lockstep.index == 0 or "The host has left." in Presses.texts(root), 9, "news")
	var ends = await lockstep.gather(true)
	await require(ends == [true, true, true], "a process has gone")
	print("Process %d has played to the end." % lockstep.index)
	lockstep.stop()
	quit()


func spoil_the_line(node):
	if node is LoamNetwork:
		node.simulated_delay = 0.15
		node.simulated_loss = 0.05
		node.joined.connect(func(): has_joined = true)


func join():
	await choose("Co-op")
	await choose("Join")
	await until(func(): return has_joined, 20, "game")


func host_and_help():
	await choose("Co-op")
	await choose("Host")
	await choose("New game")
	await choose("Set out")
	await lockstep.gather(root.multiplayer.multiplayer_peer.host.get_local_port())
	await until(func(): return quest() == 1, 90, "quest")
	await frames(400)
	await go_to(edda, 2.8)
	for point in ROAD:
		await go_to(point)
	await go_to(in_plant(3, 0))
	await until(func(): return current_scene.get_node("Dungeon/Gate").is_open, 120, "open gate")
	lockstep.gather()
	await frames(120)
	for point in [in_plant(0, -4), in_plant(0, -10), in_plant(3, -12)]:
		await go_to(point)


func do_the_quest():
	Coop.port = (await lockstep.gather())[0]
	await join()
	await until(func(): return edda.routine.get_task(), 60, "baker at her stall")
	await go_to(edda, 2.8)
	await answer(["1.  What is the trouble?", "1.  We will bring it back.", "Here is the key"])
	await frames(120)
	for point in ROAD + [in_plant(0, -2), in_plant(0, -6)]:
		await go_to(point)
	lockstep.gather()
	await fetch_the_bell()
	await walk_home()
	await answer(["1.  Here it is.", "1.  Ring the bell."])


func join_in_mid_fight():
	Coop.port = (await lockstep.gather())[0]
	await lockstep.gather()
	await join()
	var is_fighting = func(it): return it.visible and it.brain.get_seen_target()
	await until(func(): return get_nodes_in_group("monsters").any(is_fighting), 10, "fight")
	await require(current_scene.get_node("Dungeon/Gate").is_open and quest() == 1, "it is behind the others")


func quest():
	return LoamDialogue.get_flag("quest")


func shared_state():
	var of_member = func(it):
		return [it.cut_id, it.health.health, it.sheet.get_value("mana"), it.respawn.remaining]
	var of_party = func(it): return [it.name, it.luck, it.inventory.get_stacks(), it.members.map(of_member)]
	var of_monster = func(it): return [it.name, it.visible, it.health.health, it.brain.state]
	var of_pickup = func(it): return var_to_str([it.name, it.item, it.count])
	var pickups = current_scene.find_children("", "LoamPickup3D", true, false).map(of_pickup)
	pickups.sort()
	var doors = current_scene.find_children("", "LoamDoor3D").map(func(it): return it.is_open)
	var monsters = get_nodes_in_group("monsters").map(of_monster)
	return [
		GameClock.total_seconds, quest(), doors, LoamNetwork.get_players().map(of_party), monsters, pickups
	]


func compare_states():
	await lockstep.gather()
	if lockstep.index == 0:
		GameClock.paused = true
	await frames(240)
	var bodies = LoamNetwork.get_players() + get_nodes_in_group("monsters") + [edda]
	var all = await lockstep.gather(
		[var_to_str(shared_state()), bodies.map(func(it): return it.global_position)]
	)
	await require(quest() == 2 and LoamNetwork.get_players().size() == 3, "the game is not over")
	await require(
		all[lockstep.index][0] == all[0][0],
		"the host has\n%s\nand this has\n%s" % [all[0][0], all[lockstep.index][0]]
	)
	for index in bodies.size():
		var gap = bodies[index].global_position.distance_to(all[0][1][index])
		await require(gap < 0.02, "%s is %.2f m from the host's" % [bodies[index].name, gap])
	await lockstep.gather()
