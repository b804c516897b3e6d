extends "../support/ai.gd"
## What must tell one player from another.


func body(x, parent = stage):
	var made_body = add(Props.character(Vector3.RIGHT * x), parent)
	made_body.add_to_group("player")
	return made_body


func give(collector):
	return add(made(LoamPickup3D.new(), {"item": &"gem", "position": Vector3.UP * 50})).collect(collector)


func gems(bags):
	return bags.map(func(bag): return bag.get_count(&"gem"))


func test_a_pickup_goes_to_its_collectors_own_inventory_wherever_that_is_kept():
	var chest = add(LoamInventory.new(), add(StaticBody3D.new()))
	var deep = body(0)
	var beside = body(5, add(Node3D.new()))
	var bags = [
		chest, add(LoamInventory.new(), add(Node.new(), deep)), add(LoamInventory.new(), beside.get_parent())
	]
	give(beside)
	check_equal(gems(bags), [0, 0, 1])
	give(deep)
	check_equal(gems(bags), [0, 1, 1])
	var bagless = body(10)
	check_equal([check_logs("has no LoamInventory", give.bind(bagless)), gems(bags)], [false, [0, 1, 1]])
	bags.append(add(LoamInventory.new()))
	give(bagless)
	check_equal(gems(bags), [0, 1, 1, 1])


func test_a_press_gives_a_pickup_to_the_nearest_living_player():
	add(Props.ground())
	var bodies = [1.4, -0.9, 0.1].map(body)
	var bags = bodies.map(func(it): return add(LoamInventory.new(), it))
	add(LoamHealth.new(), bodies[2]).health = 0
	add(made(LoamPickup3D.new(), {"item": &"gem", "auto_collect": false}))
	await ticks(5)
	tree.root.push_input(made(InputEventKey.new(), {"physical_keycode": KEY_E, "pressed": true}))
	check_equal(gems(bags), [0, 1, 0])


func test_a_bubble_listens_to_the_nearest_player():
	body(50)
	var second = body(2)
	var bubble = add(LoamDialogueBubble3D.new())
	check(bubble.is_in_reach(), "it ignores the second player")
	add(LoamHealth.new(), second).health = 0
	check(not bubble.is_in_reach(), "it listens to the dead")


func test_on_a_split_screen_a_bubble_shows_to_its_listener_alone():
	var views = range(2).map(func(_index): return add(made(SubViewport.new(), {"size": Vector2i(640, 360)})))
	for index in 2:
		var player_body = body([50, 0][index])
		add(made(Camera3D.new(), {"position": player_body.position}), views[index])
	var bubble = add(made(LoamDialogueBubble3D.new(), {"position": Vector3.FORWARD * 3}))
	add(made(LoamDialogue.new(), {"file": "res://tests/fixtures/ferry.json"}), bubble)
	await ticks(5)
	var panels = func(view): return view.find_children("", "CanvasLayer", false, false).size()
	check_equal([bubble.is_shown(), views.map(panels)], [true, [0, 1]])
	bubble.free()
	await ticks(2)
	check_equal(views.map(panels), [0, 0])
