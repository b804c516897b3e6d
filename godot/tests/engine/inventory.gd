extends "../support/ai.gd"
## `LoamInventory`, its panel, and pickups.

const Presses := preload("../support/presses.gd")


func bag(parent = stage, capacity = 40):
	var catalog = [
		{"id": &"arrow", "max_stack": 20},
		{"id": &"axe", "slot": &"hand", "max_stack": 1, "display_name": "[b]Axe[/b]"},
		{"id": &"saw", "slot": &"hand", "max_stack": 1},
		{"id": &"heart", "slot": &"chest", "requires_surgery": true},
		{"id": &"pump", "slot": &"chest"},
	]
	var items = catalog.map(func(settings): return made(LoamItem.new(), settings))
	return add(made(LoamInventory.new(), {"catalog": items, "capacity": capacity}), parent)


func counts(inventory):
	return inventory.get_stacks().map(func(stack): return [stack.item, stack.count])


func test_stacks_fill_split_and_refuse_what_does_not_fit():
	var inventory = bag(stage, 3)
	var changes = []
	inventory.changed.connect(changes.append.bind(1))
	check_equal([inventory.add_item("arrow", 25), inventory.add_item("axe", 2)], [25, 1])
	check_equal([inventory.add_item("arrow", 99), inventory.add_item("saw")], [15, 0])
	check_equal([inventory.remove_item("arrow", 41), inventory.remove_item("arrow", 21)], [false, true])
	check_equal([counts(inventory), changes.size()], [[[&"arrow", 19], [&"axe", 1]], 4])
	check_logs("'arow'", func(): inventory.add_item("arow"))
	check_logs("-1", func(): inventory.remove_item("arrow", -1))


func test_wearers_share_the_bag_and_an_organ_needs_surgery():
	var inventory = bag()
	for item in ["axe", "saw", "heart", "pump", "arrow"]:
		inventory.add_item(item)
	var results = [
		inventory.equip("ann", "axe"),
		inventory.equip("bo", "axe"),
		inventory.equip("ann", "saw"),
		inventory.equip("bo", "axe"),
		inventory.equip("bo", "arrow"),
		inventory.equip("bo", "heart"),
		inventory.unequip("bo", "chest"),
		inventory.equip("bo", "pump"),
	]
	check_equal(results, [0, inventory.RESULT_MISSING, 0, 0, inventory.RESULT_NOT_EQUIPMENT, 0, 1, 1])
	check_equal(inventory.RESULT_NEEDS_SURGERY, 1)
	check_equal(inventory.get_equipment("bo"), {&"chest": &"heart", &"hand": &"axe"})
	check_equal([inventory.equip("bo", "pump", true), inventory.get_count("heart")], [0, 1])
	inventory.capacity = 1
	check_equal([inventory.unequip("ann", "hand"), counts(inventory).size()], [inventory.RESULT_NO_ROOM, 2])


func test_the_panel_equips_by_mouse_keyboard_and_says_why_not():
	use_window()
	var inventory = bag()
	for item in ["heart", "axe", "arrow", "arrow"]:
		inventory.add_item(item)
	var panel = add(made(LoamInventoryPanel.new(), {"inventory": inventory}))
	var used = []
	panel.item_used.connect(used.append)
	await ticks(3)
	panel.focus_first()
	Presses.tap(KEY_ENTER)
	await ticks(3)
	for words in ["[b]Axe[/b]", "Arrow × 2", "Chest: Heart"]:
		Presses.click(Presses.button(panel, words))
		await ticks(3)
	check_equal([inventory.get_equipment("player").values(), used], [[&"heart", &"axe"], [&"arrow"]])
	check("That takes surgery." in Presses.texts(panel), str(Presses.texts(panel)))


func test_a_pickup_goes_to_the_player_alone_and_what_does_not_fit_stays():
	add(Props.ground())
	var walker = player(Vector3(0, 0, 3), "LoamCharacter3D")
	var inventory = bag(stage, 1)
	var pickup = add(made(LoamPickup3D.new(), {"item": &"arrow", "count": 26}))
	var other = add(Props.character())
	await ticks(5)
	check_equal(pickup.count, 26)
	other.free()
	walker.desired_velocity = Vector3.FORWARD * 6
	await ticks(60)
	check_equal([pickup.count, inventory.get_count("arrow")], [6, 20])
	inventory.capacity = 2
	walker.desired_velocity = Vector3.BACK * 6
	await ticks(60)
	check_equal([is_instance_valid(pickup), inventory.get_count("arrow")], [false, 26])


func test_healing_is_left_by_the_unhurt():
	var walker = player(Vector3.RIGHT * 9, "LoamCharacter3D")
	var health = add(LoamHealth.new(), walker)
	var pickup = add(made(LoamPickup3D.new(), {"healing": 25}))
	check(not pickup.collect(walker), "it was wasted")
	health.take_damage(40)
	check_equal([pickup.collect(walker), pickup.collect(walker), health.health], [true, false, 85.0])


func test_a_dropped_item_lies_on_the_ground_until_e_is_pressed_and_is_saved():
	add(Props.ground())
	var inventory = bag(player(Vector3.ZERO, "LoamCharacter3D"))
	await ticks(2)
	var pickup = LoamPickup3D.drop(stage, "arrow", 3, Vector3(0, 2, 0))
	await ticks(5)
	check_near(pickup.position, Vector3.ZERO, 0.001)
	var path = temporary_file(PackedByteArray())
	LoamSave.save_game(path)
	for turn in 2:
		check_equal(inventory.get_count("arrow"), 0)
		Presses.tap(KEY_E)
		await ticks(2)
		check_equal([inventory.get_count("arrow"), stage.has_node("Pickup")], [3, false])
		LoamSave.load_game(path)
		await ticks(5)
