extends "../support/saves.gd"
## Touch controls, and what else a phone changes.

const Presses := preload("../support/presses.gd")
const PLAYER := preload("res://addons/loam/players/first_person_player.tscn")


func touch(index, place, is_pressed = true):
	afterwards(func(): LoamTouchControls._is_touching = false)
	Presses.send(
		made(InputEventScreenTouch.new(), {"index": index, "position": place, "pressed": is_pressed})
	)


func drag(index, from, by):
	Presses.send(made(InputEventScreenDrag.new(), {"index": index, "position": from + by, "relative": by}))


func tap(label):
	for controls in tree.root.get_children().reduce(func(all, it): return all + controls_in(it), []):
		var index = (controls.buttons.values() + controls.menu_buttons.values()).find(label)
		if index >= 0:
			var place = Vector2(controls._circles()[index].x, controls._circles()[index].y)
			touch(3, place)
			await ticks(3)
			touch(3, place, false)
			return await ticks()
	check(false, "there is no button " + label)


func controls_in(node):
	return node.get_children(true).reduce(
		func(all, it): return all + controls_in(it), [node] if node is LoamTouchControls else []
	)


func player_on_the_ground():
	use_window()
	add(Props.ground())
	var player = add(PLAYER.instantiate())
	await ticks(5)
	return player


func test_three_fingers_walk_look_and_jump_at_once():
	var player = await player_on_the_ground()
	check(not controls_in(player)[0]._canvas.visible, "they show before any touch")
	touch(0, Vector2(200, 500))
	drag(0, Vector2(200, 500), Vector2(0, -100))
	await ticks(30)
	check_near(player.velocity, Vector3(0, 0, -4.5), 0.01, "a walk")
	touch(1, Vector2(800, 200))
	drag(1, Vector2(800, 200), Vector2(120, 0))
	check_near(player.head.rotation.y, -0.5, 0.001, "the view")
	drag(0, Vector2(200, 400), Vector2(0, -100))
	await tap("Jump")
	check(not player.is_grounded() and Input.is_action_pressed(&"loam_run"), "it does not run and jump")
	range(2).map(func(it): touch(it, Vector2.ZERO, false))
	await ticks(90)
	check_equal([player.velocity, controls_in(player)[0]._canvas.visible], [Vector3.ZERO, true])
	Presses.tap(KEY_Z)
	await ticks(2)
	check(not controls_in(player)[0]._canvas.visible, "they show beside a keyboard")


func test_a_pause_or_a_control_of_the_games_takes_a_touch():
	var player = await player_on_the_ground()
	add(made(Button.new(), {"position": Vector2(100, 100), "size": Vector2(200, 100)}))
	touch(0, Vector2(200, 150))
	drag(0, Vector2(200, 150), Vector2(0, -100))
	touch(0, Vector2(200, 50), false)
	await ticks(10)
	check_equal(player.velocity, Vector3.ZERO)
	touch(0, Vector2(200, 500))
	drag(0, Vector2(200, 500), Vector2(100, 0))
	await ticks()
	check(Input.is_action_pressed(&"loam_move_right"), "the stick does nothing")
	tree.paused = true
	touch(0, Vector2(300, 500), false)
	tree.paused = false
	await ticks()
	check(not Input.is_action_pressed(&"loam_move_right"), "the stick is stuck")


func test_a_second_finger_presses_a_button_and_a_held_stick_outlasts_a_pause_and_its_scene():
	var player = await player_on_the_ground()
	var button = add(made(Button.new(), {"position": Vector2(600, 100), "size": Vector2(200, 100)}))
	button.process_mode = Node.PROCESS_MODE_ALWAYS
	button.pressed.connect(func(): tree.paused = not tree.paused)
	afterwards(func(): tree.paused = false)
	touch(0, Vector2(200, 500))
	drag(0, Vector2(200, 500), Vector2(100, 0))
	for is_paused in [true, false]:
		[true, false].map(func(it): touch(1, Vector2(700, 150), it))
		Input.flush_buffered_events()
		check_equal([tree.paused, Input.is_action_pressed(&"loam_move_right")], [is_paused, false])
	drag(0, Vector2(300, 500), Vector2(1, 0))
	check_equal(Input.get_action_strength(&"loam_move_right"), 1.0)
	player.free()
	add(PLAYER.instantiate())
	await ticks(3)
	check(not Input.is_action_pressed(&"loam_move_right"), "the stick is stuck")
	drag(0, Vector2(301, 500), Vector2(1, 0))
	check_equal(Input.get_action_strength(&"loam_move_right"), 1.0)
	touch(0, Vector2(302, 500), false)


func test_the_mouse_stands_in_for_a_finger_when_the_project_says_so():
	var player = await player_on_the_ground()
	Input.emulate_touch_from_mouse = true
	afterwards(func(): Input.emulate_touch_from_mouse = false)
	afterwards(func(): LoamTouchControls._is_touching = false)
	var held = {"position": Vector2(200, 500), "button_mask": MOUSE_BUTTON_MASK_LEFT}
	Presses.send(made(InputEventMouseButton.new(), held.merged({"button_index": 1, "pressed": true})))
	held.position = Vector2(200, 400)
	Presses.send(made(InputEventMouseMotion.new(), held.merged({"global_position": held.position})))
	await ticks(30)
	check_near(player.velocity, Vector3(0, 0, -4.5), 0.01, "a walk")
	check(controls_in(player)[0]._canvas.visible, "they are hidden")
	Presses.send(made(InputEventMouseButton.new(), {"button_index": 1}))


func test_a_dialogue_box_shields_the_buttons_that_it_hides():
	var player = await player_on_the_ground()
	var box = add(made(LoamDialogueBox.new(), {"max_width": 2000.0, "margin": 150.0}))
	add(made(LoamDialogue.new(), {"file": "res://tests/fixtures/inn.ink"})).start()
	[true, false].map(func(it): touch(0, Vector2(800, 20), it))
	await ticks(3)
	var jump = controls_in(player)[0]._circles()[0]
	box.margin = 720.0 - jump.y - box._panel.size.y + 5.0
	await ticks(3)
	await tap("Jump")
	check(player.is_grounded(), "it jumped")


## A finger goes from an entry by each of these steps, and lifts.
func stroke(panel, words, steps, seconds = 0.0):
	var place = Presses.button(panel, words).get_global_rect().get_center()
	touch(0, place)
	await each_tick(seconds)
	for step in steps:
		drag(0, place, step)
		place += step
		await ticks()
	touch(0, place, false)
	await ticks(3)


func test_a_finger_scrolls_splits_moves_and_takes_in_an_inventory():
	use_window()
	var bag = add(LoamInventory.new())
	var chest = add(LoamInventory.new())
	for index in 20:
		chest.add_item("gem_%d" % (10 + index), 4)
	var panel = add(made(LoamInventoryPanel.new(), {"inventory": bag, "other": chest}))
	await ticks(3)
	await stroke(panel, "10", [Vector2(3, 3)])
	await stroke(panel, "11", [], 0.6)
	check_equal([bag.get_count(&"gem_10"), chest.get_stacks()[0].count], [4, 2])
	await stroke(panel, "12", [Vector2(20, 0), Vector2(200, 60), Vector2(60, 0)])
	check_equal(bag.get_count(&"gem_12"), 4)
	await stroke(panel, "14", [Vector2(0, -20), Vector2(0, -60), Vector2(40, -20)])
	check_equal([panel._other.scroll.scroll_vertical, bag.get_stacks().size()], [100, 2])
	check("Long press" in " ".join(Presses.texts(panel)), "the hint is for a mouse")


func test_the_use_button_takes_a_pickup():
	var player = await player_on_the_ground()
	var bag = add(LoamInventory.new(), player)
	LoamPickup3D.drop(stage, &"apple", 1, Vector3(0, 0, -0.5)).auto_collect = false
	await ticks(10)
	await tap("Use")
	check_equal(bag.get_count(&"apple"), 1)


func test_the_demo_is_played_by_touch():
	use_window()
	afterwards(func(): tree.paused = false)
	var demo = add(load("res://scenes/demo.tscn").instantiate())
	var blows = []
	demo.get_node("Attacks").acted.connect(func(...arguments): blows.append(arguments))
	await ticks(5)
	await tap("Attack")
	await tap("Menu")
	check(blows and demo.get_node("Menus").is_open(), "the buttons do nothing")


func test_a_game_that_is_sent_to_the_background_saves():
	var results = []
	var autosave = add(made(LoamAutosave.new(), {"slot": "background test"}))
	autosave.saved.connect(results.append)
	afterwards(func(): LoamSave.delete_slot("background test"))
	autosave.notification(Node.NOTIFICATION_APPLICATION_PAUSED)
	autosave.notification(Node.NOTIFICATION_WM_GO_BACK_REQUEST)
	check_equal([results, LoamSave.load_slot("background test")], [[OK, OK], OK])


func test_a_phone_starts_on_the_low_tier_with_no_boost():
	var features = "GODOT_EDITOR_CUSTOM_FEATURES"
	afterwards(OS.set_environment.bind(features, OS.get_environment(features)))
	for case in [["mobile", "tier 0, 30.0"], ["desk", "tier 2, 180.0"]]:
		OS.set_environment(features, case[0])
		var run = Props.run_godot(["-s", "tests/programs/boosted_grass.gd"])
		check(case[1] in run.output, run.output)
