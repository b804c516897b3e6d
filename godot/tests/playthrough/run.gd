extends "hands.gd"
## From the title to the ending in three sittings, each a new process that continues from the last one's save.
##
##   godot --headless --path godot --fixed-fps 60 -s tests/playthrough/run.gd -- SITTING FOLDER

const Session := preload("res://scripts/game/session.gd")
const ROAD := [Vector3(-2, 0, -54), Vector3(-2, 0, -68), Vector3(-2, 0, -90), Vector3(-26, 0, -121)]

var edda:
	get:
		return current_scene.get_node("Village/Edda")


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	Session.folder = arguments[1]
	change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	await frames(3)
	await [take_the_quest, enter_the_plant, win_the_bell][int(arguments[0]) - 1].call()
	print("Sitting %s is over." % arguments[0])
	Presses.tap(KEY_ESCAPE)
	await choose("Quit", true, 0)


func in_plant(x, z, y = 0.0):
	return current_scene.get_node("Dungeon").to_global(Vector3(x, y, z))


## What a load must bring back.
func state():
	var of_member = func(it):
		return [
			it.cut_id,
			it.health.health,
			it.sheet.get_value("mana"),
			it.sheet.get_effects(),
			it.recovery.remaining
		]
	var of_monster = func(it):
		return [it.name, it.position, it.visible, it.health.health, it.brain.state, it.respawn.remaining]
	var of_pickup = func(it): return [it.item, it.count, it.position]
	var scene = current_scene
	return var_to_str(
		[
			GameClock.total_seconds,
			[
				player.position,
				player.camera.rotation.snappedf(0.001),
				player.luck,
				player.members.map(of_member)
			],
			[player.inventory.get_stacks(), player.inventory.get_equipment("Member2")],
			[
				edda.position,
				edda.dialogue.get_line_id(),
				edda.dialogue.is_under_way(),
				edda.routine.is_talking()
			],
			[scene.get_node("Quest").objective(), scene.get_node("Dungeon/Gate").is_open],
			get_nodes_in_group("monsters").map(of_monster),
			scene.find_children("", "LoamPickup3D", true, false).map(of_pickup),
			["Bolts", "Spells", "Spit"].map(func(name): return scene.get_node(name).get_positions()),
		]
	)


func save_from_the_menu():
	Presses.tap_pad(JOY_BUTTON_START)
	FileAccess.open(Session.folder.path_join("state.txt"), FileAccess.WRITE).store_string(state())
	await choose("Save", true)
	await choose("Slot 2", true)
	await see("Saved.")


func continue_from_the_title():
	var found = []
	scene_changed.connect(func(): found.append(state()), CONNECT_ONE_SHOT | CONNECT_DEFERRED)
	await choose("Continue", true)
	await until(func(): return found, 3, "game")
	var saved = FileAccess.get_file_as_string(Session.folder.path_join("state.txt"))
	await require(found[0] == saved, "it saved\n%s\nand loaded\n%s" % [saved, found[0]])


func take_the_quest():
	await require(not Presses.button(root, "Continue"), "there is something to continue already")
	await choose("Settings", true)
	for button in [JOY_BUTTON_DPAD_DOWN, JOY_BUTTON_DPAD_DOWN, JOY_BUTTON_DPAD_LEFT]:
		Presses.tap_pad(button)
	await see("75%")
	Presses.tap_pad(JOY_BUTTON_B)
	await choose("New game")
	await see("Muscle 13 (+3), next at 14")
	await choose("Offal")
	await choose("Set out")
	await see("Speak to Edda")
	await require(player.members[2].cut_id == "shank", "the party is not the one that was picked")
	await until(func(): return edda.routine.get_task(), 60, "baker at her stall")
	await go_to(edda, 5.5)
	await see("1.  What is the trouble?")
	await go_to(edda, 2.8)
	await frames(3)
	Presses.tap(KEY_E)
	await see("2.  Who is the Foreman?")
	await frames(40)
	await save_from_the_menu()


func enter_the_plant():
	await continue_from_the_title()
	await require(is_equal_approx(AudioServer.get_bus_volume_linear(0), 0.75), "the volume was not kept")
	await see("1.  We will bring it back.")
	Presses.tap(KEY_1)
	await see("Here is the key")
	Presses.tap_pad(JOY_BUTTON_X)
	for point in ROAD + [in_plant(0, -2)]:
		await go_to(point)
	var walk_in = func():
		aim(in_plant(0, -17, 1.2))
		Presses.key(KEY_W, true)
	await until(nearest_foe, 9, "monster", walk_in)
	let_go()
	var foe = nearest_foe()
	var shoot = func(): Presses.key(KEY_F, aim(middle_of(foe)) < 0.05)
	var is_mid_fight = func():
		return foe.health.health < 150 and current_scene.get_node("Bolts").get_shot_count() > 0
	await until(is_mid_fight, 9, "fight", shoot)
	let_go()
	await save_from_the_menu()


func win_the_bell():
	await continue_from_the_title()
	await require(nearest_foe(), "the fight does not go on")
	await fetch_the_bell()
	await check_the_party_screen()
	await walk_home()
	await answer(["1.  Here it is.", "1.  Ring the bell."])
	await see("The End")
	await choose("Quit to title")
	await see("New game")


func fetch_the_bell():
	for point in [
		in_plant(0, -14), in_plant(0, -28), in_plant(0, -33), in_plant(3.5, -41.5), in_plant(0, -42)
	]:
		await go_to(point)
	await go_to(in_plant(0, -45))
	await go_to(in_plant(-1.2, -46), 0.4)
	for point in [in_plant(0, -66), in_plant(0, -70)]:
		await go_to(point)
	var plant = current_scene.get_node("Dungeon")
	if plant.has_node("Foreman"):
		await go_to(in_plant(0, -76))
	var is_bell = func(it): return it.item == &"village_bell"
	for bell in current_scene.find_children("", "LoamPickup3D", true, false).filter(is_bell):
		await go_to(bell.global_position)
	await see("Bring the bell back")


func walk_home():
	for point in (
		[in_plant(0, -70), in_plant(0, -42), in_plant(0, -28), in_plant(0, 0)]
		+ range(4).map(func(index): return ROAD[3 - index])
	):
		await go_to(point)
	await go_to(edda, 2.5)


func check_the_party_screen():
	Presses.tap(KEY_I)
	await see("Melee 36, every 2.24 s")
	await choose("Heart: Raw heart")
	await see("That takes surgery.")
	Presses.tap(KEY_I)
