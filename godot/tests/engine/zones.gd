extends "../support/saves.gd"
## What `LoamPersistent` keeps as nodes come and go.


func ways_to_free():
	var take_out_first = func(node):
		node.get_parent().remove_child(node)
		node.queue_free()
	return [func(node): node.free(), func(node): node.queue_free(), take_out_first]


func test_a_zone_comes_back_with_its_changes_its_spawn_and_without_its_dead():
	for unload in ways_to_free():
		LoamSave.new_game()
		var zone = open_zone()
		unload.call(zone.get_node("A"))
		zone.get_node("B").label = "changed"
		zone.get_node("B/Health").take_damage(30)
		spawn(zone, "first")
		unload.call(spawn(zone, "doomed"))
		spawn(spawn(zone, "second"), "inner")
		await ticks(2)
		for visit in 2:
			unload.call(zone)
			await ticks(2)
			zone = open_zone()
			await ticks(2)
			check_equal(labels(zone), ["changed", "first", "second"])
			check_equal([labels(zone.get_child(-1)), zone.get_node("B/Health").health], [["inner"], 70.0])
		check_equal(zone.get_child(-1).label_when_ready, "second")
		zone.free()


func test_a_rigid_body_flies_on_as_it_would_have():
	var zone = open_zone()
	var motion = {
		"linear_velocity": Vector3(3, 4, 0), "angular_velocity": Vector3(0, 2, 0), "gravity_scale": 0
	}
	var twin = add(made(Props.box(Vector3.ZERO, Vector3.ONE, RigidBody3D.new()), motion))
	twin.collision_mask = 0
	made(zone.get_node("A"), motion)
	await ticks(20)
	zone.free()
	zone = open_zone()
	await ticks(20)
	check_near(zone.get_node("A").position, twin.position, 0.1)
	check_near(zone.get_node("A").rotation, twin.rotation, 0.05)
	check_near(zone.get_node("A").linear_velocity, twin.linear_velocity, 0.02)


func test_a_zone_may_be_replaced_before_the_old_one_has_gone_or_be_put_aside():
	var old = open_zone()
	old.get_node("A").label = "changed"
	spawn(old, "new")
	old.queue_free()
	var zone = open_zone()
	await ticks(2)
	check_equal(labels(zone), ["changed", "b", "new"])
	stage.remove_child(zone)
	await ticks(2)
	add(zone)
	await ticks(2)
	check_equal(labels(zone), ["changed", "b", "new"], "after being put aside")


func test_moving_or_pooling_a_thing_neither_destroys_nor_copies_it():
	var zone = open_zone()
	var shelf = add(made(Node3D.new(), {"name": "Shelf", "position": Vector3.UP * 5}))
	var pooled = spawn(zone, "pooled")
	zone.remove_child(pooled)
	zone.get_node("B").reparent(shelf)
	spawn(zone, "moved").reparent(shelf)
	await ticks(2)
	save()
	restore()
	add(pooled, zone)
	await ticks(2)
	check_equal([labels(zone), labels(shelf)], [["a", "pooled"], ["b", "moved"]])
	shelf.free()
	zone.free()
	restore()
	check_near(open_zone().get_node("B").global_position, Vector3(3, 0, 0), 0.001)


func test_loading_an_earlier_save_brings_back_the_dead_whole_and_takes_away_later_spawn():
	var zone = open_zone()
	var other = zone.get_node("B")
	spawn(zone, "early")
	var early = save()
	for destroy in ways_to_free():
		destroy.call(zone.get_node("A"))
		destroy.call(zone.get_child(-1))
		spawn(zone, "late")
		var late = save()
		restore(early)
		await ticks(2)
		check_equal(labels(zone), ["a", "b", "early"])
		restore(late)
		await ticks(2)
		check_equal(labels(zone), ["b", "late"])
		restore(early)
		await ticks(2)
	var revived = zone.get_node("A")
	revived.rang.emit()
	other.rang.emit()
	check_equal([revived.rings, other.rings, revived.friend, revived.owner], [1, 1, other, zone])
	check_equal(
		[revived.is_in_group("firsts"), revived.get_child_count(), zone.has_node("%Lid")], [true, 5, true]
	)


func test_a_zone_that_was_not_loaded_at_the_save_or_at_the_load_is_right():
	var empty = save()
	var zone = open_zone()
	zone.get_node("A").free()
	zone.get_node("B").label = "changed"
	spawn(zone, "new")
	zone.free()
	save()
	LoamSave.new_game()
	restore()
	zone = open_zone()
	await ticks(2)
	check_equal(labels(zone), ["changed", "new"])
	restore(empty)
	await ticks(2)
	check_equal(labels(zone), ["a", "b"])


func test_nodes_made_in_code_are_known_by_their_ids():
	var build = func():
		var zone = Node3D.new()
		for id in ["kept", "destroyed", "streamed"]:
			add(made(thing(id), {"name": id}), zone)
		zone.get_node("streamed/Persistent").remember_destruction = false
		return add(zone)
	var zone = build.call()
	zone.get_node("kept").value = 1
	zone.get_node("streamed").value = 2
	zone.get_node("destroyed").queue_free()
	zone.get_node("streamed").queue_free()
	await ticks(2)
	zone.free()
	zone = build.call()
	await ticks(2)
	check_equal(zone.get_children().map(func(it): return it.value), [1, 2])


func test_what_the_game_makes_again_in_the_same_place_stays_and_has_its_state():
	add(thing()).value = 4
	stage.get_child(0).free()
	var again = add(thing())
	await ticks(2)
	check_equal(again.value, 4)


func test_a_second_with_one_id_is_warned_of_and_loses_nothing():
	var first = add(thing())
	var second = check_logs("has the id 'thing' too", func(): return add(thing()))
	first.value = 1
	second.value = 2
	save()
	LoamSave.new_game()
	restore()
	check_equal([first.value, second.value], [1, 2])


func test_a_running_tree_outlasts_its_zone():
	var build = func():
		var actor = keep(made(Node3D.new(), {"name": "Actor"}), "actor")
		var steps = [bt("Wait", [], {"seconds": 1}), bt("Set", [], {"key": &"done", "value": true})]
		tree_of(bt("Sequence", steps), true, actor).name = "Tree"
		return add(add(actor, Node3D.new()).get_parent())
	var zone = build.call()
	await ticks(40)
	zone.free()
	zone = build.call()
	await ticks(25)
	check_equal(zone.get_node("Actor/Tree").blackboard, {&"done": true})


func test_two_levels_with_one_name_share_nothing():
	var paths = ["first", "second"].map(
		func(label):
			var text = FileAccess.get_file_as_string(ZONE).replace('id = "zone"', "").replace(
				'"b"', '"%s"' % label
			)
			return temporary_file(text.to_utf8_buffer(), "tscn")
	)
	LoamSave.register_scene(load(CRATE), "crate")
	var level = add(load(paths[0]).instantiate())
	level.get_node("A").free()
	spawn(level, "new")
	for visit in [[1, ["a", "second"]], [0, ["first", "new"]]]:
		level.free()
		level = add(load(paths[visit[0]]).instantiate())
		await ticks(1)
		check_equal(labels(level), visit[1])


func test_a_carried_thing_is_put_back_with_its_carrier_or_at_home_and_is_never_doubled():
	var zone = open_zone()
	var hand = add(keep(made(Node3D.new(), {"position": Vector3.UP}), "hand"))
	var at_home = save()
	zone.get_node("B").reparent(hand)
	save()
	restore(at_home)
	await ticks(1)
	check_equal([labels(zone), labels(hand)], [["a", "b"], []])
	zone.free()
	restore()
	for visit in 2:
		zone = open_zone()
		await ticks(2)
		check_equal([labels(zone), labels(hand)], [["a"], ["b"]])
		check_near(hand.get_node("B").global_position, Vector3(3, 0, 0), 0.001)
		zone.free()


func test_restored_comes_on_every_visit_so_that_a_flag_spawns_once():
	var source = """extends Node3D
var is_stocked = false
func _ready():
	await $Persistent.restored
	if not is_stocked:
		is_stocked = true
		add_child(load("%s").instantiate())
"""
	var script = Props.script(source % CRATE)
	LoamSave.register_scene(load(CRATE), "crate")
	for visit in 3:
		var zone = add(keep(script.new(), "zone", ["is_stocked"]))
		await ticks(2)
		check_equal(labels(zone).size(), 1)
		zone.free()
