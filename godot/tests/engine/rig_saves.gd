extends "../support/trackers.gd"
## What LoamXRRig3D holds, from the start of a level and through saves.


func thing(name, is_persistent = true):
	var node = Props.box(Vector3(3, 0.1, 0), Vector3.ONE * 0.2, RigidBody3D.new())
	node.name = name
	if is_persistent:
		node.add_child(LoamPersistent.new())
	return node


## The rig starts with the gun.
func open(is_gun_persistent):
	var level = Node3D.new()
	level.name = "Level"
	var rig = add(RIG.instantiate(), level)
	add(Props.ground(), level)
	add(thing("Rifle"), level)
	rig.held = add(thing("Gun", is_gun_persistent), level)
	add(level)
	await ticks(3)
	return rig


func through_the_title(rig, is_gun_persistent):
	var path = temporary_file(PackedByteArray())
	LoamSave.save_game(path)
	rig.get_parent().free()
	LoamSave.load_game(path)
	return await open(is_gun_persistent)


func in_hand(rig):
	return rig.get_node("Origin/Holder").get_children().map(func(it): return [it.name, it.position])


func test_what_was_picked_up_replaces_what_the_player_starts_with():
	wear()
	var rig = await open(false)
	rig.held = rig.get_node("../Rifle")
	await walk(Vector3(0.4, 0, 0))
	check_equal(in_hand(await through_the_title(rig, false)), [[&"Rifle", Vector3.ZERO]])


func test_what_the_player_starts_with_stays_held_or_put_down_until_a_new_game():
	wear()
	var rig = await through_the_title(await open(true), true)
	check_equal(in_hand(rig), [[&"Gun", Vector3.ZERO]])
	rig.held = null
	rig = await through_the_title(rig, true)
	check_equal(in_hand(rig), [])
	for turn in 2:
		LoamSave.new_game()
		await ticks(3)
		check_equal(in_hand(rig), [[&"Gun", Vector3.ZERO]])


func test_its_ready_may_take_a_sibling():
	wear()
	var level = Node3D.new()
	var rig = add(Props.script("extends LoamXRRig3D\nfunc _ready(): held = $'../Gun'").new(), level)
	var gun = add(thing("Gun", false), level)
	add(level)
	check_equal(rig.held, gun)
	await ticks(2)
	check_equal(in_hand(rig), [[&"Gun", Vector3.ZERO]])


func test_an_animatable_body_goes_with_the_hand():
	var rig = await start()
	rig.held = Props.box(Vector3.ZERO, Vector3.ONE * 0.1, AnimatableBody3D.new())
	await teleport(rig)
	check_near(rig.held.global_position, rig.right_hand.global_position, 0.001)


func test_a_move_by_the_game_calls_a_teleport_off():
	var rig = await start()
	await give(left, "primary", Vector2(0, 1))
	await give(left, "primary", Vector2.ZERO, 2)
	rig.teleport(Vector3(20, 0, 20))
	await ticks(25)
	check_near(rig.global_position, Vector3(20, 0, 20), 0.02)
