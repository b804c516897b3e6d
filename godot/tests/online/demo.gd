extends "../support/online.gd"

const Hud := preload("res://scripts/online/hud.gd")
const Presses := preload("../support/presses.gd")
const WORLD := "res://data/world.json"


func open(port):
	var before = Hud.address
	afterwards(func(): Hud.address = before)
	Hud.address = url_of(port)
	return add(load("res://scenes/online.tscn").instantiate())


## Another machine's sines may differ in their last bits.
func is_alike(first, second):
	if first is Dictionary and second is Dictionary:
		return first.keys() == second.keys() and is_alike(first.values(), second.values())
	if first is Array and second is Array:
		return (
			first.size() == second.size()
			and range(first.size()).all(func(it): return is_alike(first[it], second[it]))
		)
	return absf(first - second) < 0.001 if first is float and second is float else is_same(first, second)


func test_its_world_file_is_its_scene():
	var server = await serve()
	var path = temporary_file(PackedByteArray())
	var demo = open(server.port)
	demo.get_node("Client").close()
	await demo.get_node("Online").export_world(path)
	var worlds = [path, WORLD].map(func(it): return JSON.parse_string(FileAccess.get_file_as_string(it)))
	check(
		is_alike(worlds[0], worlds[1]),
		"run: godot --headless --path godot scenes/online.tscn -- --export-world"
	)


func test_a_guest_sees_the_roster_a_name_plate_pets_and_their_refusal():
	var server = await serve(["--world", ProjectSettings.globalize_path(WORLD), "--max-pets", "1"])
	var demo = open(server.port)
	var own = demo.get_node("Client")
	var other = await join(client({"world_file": WORLD}), server.port)
	var shows = func(words): return words in "\n".join(Presses.texts(demo))
	await until(func(): return own.get_body(other.get_player_id()), "the other's body")
	var name = other.get_players()[other.get_player_id()]
	check(shows.call("2 online") and shows.call(name) and not shows.call("Joining"), str(Presses.texts(demo)))
	check_equal(own.get_body(other.get_player_id()).get_node("Plate").text, name)
	other.character.desired_velocity.z = -3
	await until(
		func(): return absf(own.get_body(other.get_player_id()).get_node("Figure/LeftLeg").rotation.x) > 0.3,
		"a stride"
	)
	Presses.tap(KEY_G)
	Presses.tap(KEY_G)
	await until(
		func(): return other.get_pets().size() == 1 and shows.call("The limit is 1"), "a pet and a refusal"
	)
	Presses.tap(KEY_H)
	await until(func(): return other.get_pets().is_empty(), "no pet")
	stop(server)
	await until(shows.bind("Trying again"), "the address box")


func test_a_late_joiners_villagers_are_in_their_places():
	var world = JSON.parse_string(FileAccess.get_file_as_string(WORLD))
	world.clock.start_seconds = 17.2 * 3600
	var path = temporary_file(JSON.stringify(world, "", true, true).to_utf8_buffer())
	var demo = open((await serve(["--world", path])).port)
	await until(func(): return GameClock.hour == 17, "the server's time")
	await ticks(10)
	for villager in demo.get_node("Village").find_children("", "LoamCharacter3D", false):
		# Bram is on the bridge, above his point.
		check_near(flat_distance(villager.position, villager.routine.get_point()), 0.0, 1.0, villager.name)
