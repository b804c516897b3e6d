extends "../support/case.gd"
## Each of the addon's examples is played, in a project that has nothing else.

const FOLDER := "res://addons/loam/examples"
const Presses := preload("../support/presses.gd")


func open(name):
	use_window()
	afterwards(tree.unload_current_scene)
	afterwards(func(): tree.paused = false)
	tree.change_scene_to_file("%s/%s/%s.tscn" % [FOLDER, name, name])
	await tree.scene_changed
	await ticks(20)
	return tree.current_scene


func walk(seconds):
	Input.action_press(&"loam_move_forward")
	await each_tick(seconds)
	Input.action_release(&"loam_move_forward")


func test_each_has_a_test():
	check_equal(
		Array(DirAccess.get_directories_at(FOLDER)).filter(func(it): return not has_method("test_" + it)), []
	)


func test_first_world():
	var scene = await open("first_world")
	await walk(2)
	var feet = scene.get_node("Player").position
	check(feet.z < -5 and absf(feet.y - scene.get_node("Terrain").height_at(feet.x, feet.z)) < 0.2, str(feet))


func test_platformer():
	var scene = await open("platformer")
	var player = scene.get_node("Player")
	await walk(1.6)
	await each_tick(1.5)
	check(
		scene.get_node("Hint").text.begins_with("1 of 5") and player.position.z > -1,
		"it is not back, with a coin"
	)
	player.teleport(scene.get_node("Ferry").position + Vector3.UP * 0.3)
	await each_tick(2)
	check_near(player.position, scene.get_node("Ferry").position + Vector3.UP * 0.2, 0.5, "the rider")


func test_dungeon_crawl():
	seed(1)
	var scene = await open("dungeon_crawl")
	check(tree.get_nodes_in_group(&"monsters").size() > 5, "it has too few monsters")
	Presses.tap(KEY_F)
	await ticks(2)
	check_equal(scene.get_node("Shots").get_shot_count(), 1)
	var holders = scene.get_node("Dungeon").get_children(true)
	var coins = holders.reduce(
		func(all, it): return all + it.find_children("", "LoamPickup3D", true, false), []
	)
	scene.get_node("Player").teleport(coins[0].global_position)
	await ticks(20)
	check(scene.get_node("Hint").text.begins_with("Level 2"), scene.get_node("Hint").text)


func test_crowd():
	var agents = (await open("crowd")).get_node("Agents")
	await each_tick(25)
	var across = Array(agents.get_positions()).filter(func(it): return it.x > 1).size()
	check(across > 750, "only %d have passed the walls" % across)


func test_shop():
	var scene = await open("shop")
	var bag = scene.get_node("Player/Inventory")
	check("20 coins" in " ".join(Presses.texts(tree.root)), str(Presses.texts(tree.root)))
	for key in [KEY_2, KEY_1]:
		Presses.tap(key)
		await ticks(10)
	check(tree.paused and bag.get_count(&"apple") == 1, "there is no gift, or no shop")
	var entries = scene.find_children("", "Button", true, false)
	entries.filter(func(it): return "Helmet" in " ".join(Presses.texts(it)))[0].pressed.emit()
	scene.get_node("Screen/Rows/Done").pressed.emit()
	check_equal([bag.get_count(&"helmet"), bag.get_count(&"coin"), tree.paused], [1, 5, false])


func test_coop():
	var scene = await open("coop")
	var api = tree.root.multiplayer
	afterwards(func(): api.multiplayer_peer = OfflineMultiplayerPeer.new())
	scene.get_node("Lobby/Host").pressed.emit()
	var arguments = [
		"--headless",
		"--path",
		ProjectSettings.globalize_path("res://"),
		"-s",
		"tests/programs/example_guest.gd"
	]
	var guest = OS.create_instance(arguments)
	afterwards(func(): OS.kill(guest))
	LoamNetwork.get_local_player().teleport(scene.get_node("Plate").position + Vector3.UP * 0.3)
	var end = Time.get_ticks_msec() + 60000
	while scene.has_node("Coin") and Time.get_ticks_msec() < end:
		OS.delay_msec(16)
		await ticks()
	var counts = LoamNetwork.get_players().map(func(it): return it.get_node("Inventory").get_count(&"coin"))
	check_equal(counts, [0, 1])


func test_entities():
	var entities = (await open("entities")).get_node("Entities")
	await each_tick(4)
	check_near(entities.get_entity_count(), 10800, 100)
