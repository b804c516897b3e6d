extends "../support/saves.gd"
## Which node gets which record: newcomers, the renamed, and what nothing claims.


func orc():
	var body = made(Node3D.new(), {"name": "Orc"})
	body.add_child(made(LoamHealth.new(), {"name": "Health"}))
	return keep(body)


func hero(bag_names):
	var body = made(Node3D.new(), {"name": "Hero"})
	bag_names.map(func(name): body.add_child(made(LoamInventory.new(), {"name": name})))
	return keep(body, "hero")


## Under a parent of its own, so that it can go without being destroyed.
func open(node):
	return add(node, add(made(Node.new(), {"name": "Run"})))


## As a later version of the game would, in a new run.
func reopen(old, build):
	save()
	old.get_parent().free()
	LoamSave.new_game()
	restore()
	return open(build.call())


func test_each_dropped_item_is_its_own_though_it_has_the_last_ones_path():
	var bag = add(LoamInventory.new(), player(Vector3.ZERO))
	for drop in [[&"sword", 1], [&"gold", 50], [&"key", 2]]:
		var pickup = LoamPickup3D.drop(stage, drop[0], drop[1], Vector3.ZERO)
		await ticks(5)
		pickup.collect(bag.get_parent())
		await ticks(1)
	check_equal([&"sword", &"gold", &"key"].map(bag.get_count), [1, 50, 2])


func test_a_respawned_enemy_is_alive_however_soon_it_comes():
	for wait in [0, 1, 10, 1, 0]:
		var body = add(orc())
		await ticks(1)
		check_equal([body.is_queued_for_deletion(), body.get_node("Health").health], [false, 100.0])
		body.get_node("Health").take_damage(500)
		body.free()
		await ticks(wait)


func test_enemies_that_came_and_went_leave_nothing_in_a_save():
	var zone = open_zone()
	await ticks(5)
	var size = FileAccess.get_size(save())
	for index in 100:
		var bodies = [add(orc(), zone), spawn(zone, "gone"), add(keep(RigidBody3D.new()))]
		bodies[0].name = "Orc%d" % index
		await ticks(1)
		bodies.map(func(it): it.queue_free())
	await ticks(2)
	check_near(FileAccess.get_size(save()), size, 20, "the size")


func test_what_a_level_spawns_as_it_starts_is_not_doubled_and_stays_destroyed():
	LoamSave.register_scene(load(CRATE), "crate")
	var build = func():
		var level = keep(made(Node3D.new(), {"name": "Level"}), "level")
		level.ready.connect(func(): ["one", "two"].map(func(label): spawn(level, label)))
		return level
	var level = open(build.call())
	await ticks(5)
	level.get_child(-1).label = "changed"
	level.get_child(-2).free()
	level = reopen(level, build)
	await ticks(2)
	check_equal(labels(level), ["changed"])


func test_what_a_load_brings_back_gives_way_when_the_game_makes_it_again():
	var body = add(hero(["Bag"]))
	body.get_node("Bag").add_item(&"sword")
	save()
	body.free()
	restore()
	body = add(hero(["Bag"]))
	await ticks(2)
	check_equal([stage.get_children(), body.get_node("Bag").get_count(&"sword")], [[body], 1])


func test_nodes_that_godot_named_get_their_own_state_in_another_run():
	var build = func():
		var level = made(Node3D.new(), {"name": "Level"})
		range(3).map(func(_index): level.add_child(LoamHealth.new()))
		return level
	var level = open(build.call())
	await ticks(5)
	level.get_child(1).health = 7
	level = reopen(level, build)
	await ticks(2)
	check_equal(level.get_children().map(func(it): return it.health), [100.0, 7.0, 100.0])


func test_the_one_node_of_its_kind_keeps_its_state_when_it_is_renamed():
	var body = open(hero(["Bag"]))
	body.get_node("Bag").add_item(&"sword")
	body = reopen(body, hero.bind(["Pack"]))
	await ticks(2)
	check_equal([body.get_node("Pack").get_count(&"sword"), Array(LoamSave.get_unclaimed())], [1, []])


func test_a_renamed_persistent_node_keeps_its_state():
	var build = func(name):
		var level = keep(made(Node3D.new(), {"name": "Level"}), "level")
		level.add_child(made(thing(""), {"name": name}))
		return level
	var level = open(build.call("Chest"))
	level.get_node("Chest").value = 5
	level = reopen(level, build.bind("Coffer"))
	await ticks(2)
	check_equal(level.get_node("Coffer").value, 5)


func test_state_with_no_plain_match_is_reported_and_kept_until_its_node_comes_or_it_is_discarded():
	var body = open(hero(["Bag"]))
	body.get_node("Bag").add_item(&"sword")
	save()
	body.get_parent().free()
	body = open(hero(["Left", "Right"]))
	check_logs("'Bag'", restore)
	check_equal(Array(LoamSave.get_unclaimed()), ["hero/Bag"])
	var later = save()
	var bag = add(made(LoamInventory.new(), {"name": "Bag"}), body)
	await ticks(2)
	check_equal([bag.get_count(&"sword"), Array(LoamSave.get_unclaimed())], [1, []])
	bag.free()
	check_logs("'Bag'", restore.bind(later))
	LoamSave.discard_unclaimed("hero/Bag")
	check("sword" not in FileAccess.get_file_as_string(save()), "it was not discarded")
	check_logs("not one of", func(): LoamSave.discard_unclaimed("hero/Bag"))


func test_a_scripts_variables_follow_what_a_load_brings_back():
	var zone = open_zone()
	var holder = add(thing("holder", ["numbers"]))
	holder.value = zone.get_node("A")
	holder.other = {"all": zone.get_node("A")}
	await ticks(5)
	save()
	zone.get_node("A").free()
	restore()
	check_equal([holder.value, holder.other.all], [zone.get_node("A"), zone.get_node("A")])
