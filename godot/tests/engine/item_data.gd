extends "../support/saves.gd"
## Items with their own data, weight, loot, and the panel as a chest and a shop.

const Presses := preload("../support/presses.gd")

const ITEMS := [
	{"id": "coin", "max_stack": 999},
	{"id": "arrow", "max_stack": 20, "unit_weight": 0.1, "base_price": 2},
	{"id": "axe", "slot": "hand", "max_stack": 1, "unit_weight": 4, "base_price": 30},
]

var catalog = ITEMS.map(func(settings): return made(LoamItem.new(), settings))
var panel


func bag(items = {}, settings = {}, parent = stage):
	return add(
		made(LoamInventory.new(), settings.merged({"catalog": catalog, "starting_items": items})), parent
	)


func contents(inventory):
	return " ".join(inventory.get_stacks().map(func(stack): return "%s:%d" % [stack.item, stack.count]))


func loot(entries, settings = {}):
	var made_entries = entries.map(func(it): return made(LoamLootEntry.new(), it))
	return made(LoamLootTable.new(), settings.merged({"entries": made_entries}))


func show_panel(settings):
	use_window()
	panel = add(made(LoamInventoryPanel.new(), settings))
	await ticks(3)


func press(words, button = MOUSE_BUTTON_LEFT):
	Presses.click(Presses.button(panel, words), button)
	await ticks(3)


func drag(words, onto):
	var from = Presses.button(panel, words).get_global_rect().get_center()
	var mouse = {"position": from, "button_mask": MOUSE_BUTTON_MASK_LEFT}
	tree.root.push_input(
		made(InputEventMouseButton.new(), mouse.merged({"button_index": 1, "pressed": true}))
	)
	tree.root.push_input(made(InputEventMouseMotion.new(), mouse.merged({"relative": Vector2(30, 0)})))
	await ticks(3)
	var to = Presses.button(panel, onto).get_global_rect().get_center()
	tree.root.push_input(made(InputEventMouseMotion.new(), mouse.merged({"position": to}, true)))
	tree.root.push_input(made(InputEventMouseButton.new(), {"position": to, "button_index": 1}))
	await ticks(3)


func test_two_axes_differ_in_the_hand_in_a_chest_on_the_ground_and_in_a_save():
	add(Props.ground())
	var hero = keep(player(Vector3.ZERO), "hero")
	var own = bag({}, {}, hero)
	var chest = bag({}, {}, add(keep(Node3D.new(), "chest")))
	var datas = [{"wear": 0.25, "maker": "Åse", "runes": [1, 2]}, {"wear": 3}, {"tint": Color.RED}]
	own.add_item("axe", 1, datas[0])
	own.add_item("axe", 1, datas[1])
	own.equip_stack("player", 0)
	own.transfer(0, chest)
	LoamPickup3D.drop(stage, "axe", 1, Vector3(9, 0, 0), datas[2])
	await ticks(1)
	save()
	own.set_equipment_data("player", "hand", {})
	chest.remove_from_stack(0)
	stage.get_node("Pickup").free()
	restore()
	stage.get_node("Pickup").collect(hero)
	check_equal(
		[own.get_equipment_data("player", "hand"), chest.get_stack_data(0), own.get_stack_data(0)], datas
	)
	check_logs("LoamInventory", own.add_item.bind("axe", 1, {"owner": hero}))
	check_equal(contents(own), "axe:1")


func test_what_is_too_heavy_stays_where_it_was():
	var chest = bag({"arrow": 30, "axe": 2})
	var own = bag({}, {"max_weight": 6.5})
	check_equal([own.add_item("axe", 2), chest.transfer_all(own)], [1, 25])
	check_equal([contents(own), contents(chest)], ["axe:1 arrow:20 arrow:5", "arrow:5 axe:1 axe:1"])
	check_near(own.get_total_weight(), 6.5, 1e-9)
	check_logs("index 9 is out of range", chest.transfer.bind(9, own))


func test_loot_follows_its_weights_and_its_seed_and_rolls_a_bonus():
	var rare = {"item": "axe", "rolled_adds": {"strength": Vector2i(1, 3)}}
	var coins = {"item": "coin", "always": true, "min_count": 2, "max_count": 5}
	var table = loot([coins, {"table": loot([rare])}, {"weight": 3}])
	var bonuses = []
	for seed in 1000:
		for drop in table.roll(seed).filter(func(it): return it.item == "axe"):
			bonuses.append(drop.data.stat_adds.strength)
	check_near(bonuses.size(), 250, 45)
	check_equal([bonuses.min(), bonuses.max(), table.roll(7)], [1.0, 3.0, table.roll(7)])
	check(bag({}, {"starting_loot": table}).get_count("coin") in [2, 3, 4, 5], "the chest has no coins")
	check_equal(LoamPickup3D.drop_loot(stage, loot([coins, rare]), Vector3.ZERO).size(), 2)
	table.entries[1].table = table
	check_equal(check_logs("LoamLootTable", table.roll), [])
	table.entries[1].table = null


func test_the_mouse_splits_merges_and_equips_by_dragging():
	var own = bag({"arrow": 9, "axe": 1})
	await show_panel({"inventory": own})
	await press("Arrow × 9", MOUSE_BUTTON_RIGHT)
	check_equal(contents(own), "arrow:5 arrow:4 axe:1")
	await drag("Arrow × 4", "Arrow × 5")
	await drag("Axe", "Arrow")
	check_equal(contents(own), "axe:1 arrow:9")
	await drag("Axe", "Put here")
	check_equal([contents(own), own.get_equipment("player").values()], ["arrow:9", [&"axe"]])


func test_a_gamepad_splits_and_moves_a_stack_out_of_a_chest():
	var own = bag({"axe": 1})
	var chest = bag({"arrow": 8}, {"catalog": []})
	await show_panel({"inventory": own, "other": chest})
	panel.focus_first()
	for button in [JOY_BUTTON_LEFT_SHOULDER, JOY_BUTTON_X, JOY_BUTTON_DPAD_RIGHT, JOY_BUTTON_X]:
		Presses.tap_pad(button)
		await ticks(2)
	check_equal([contents(own), contents(chest)], ["axe:1 arrow:4", "arrow:4"])


func test_a_gamepad_presses_an_entry_in_a_project_with_godots_own_input_map():
	var events = InputMap.action_get_events("ui_accept").filter(func(it): return it is InputEventJoypadButton)
	events.map(func(it): InputMap.action_erase_event("ui_accept", it))
	afterwards(func(): events.map(func(it): InputMap.action_add_event("ui_accept", it)))
	var own = bag({"axe": 1})
	await show_panel({"inventory": own})
	panel.focus_first()
	Presses.tap_pad(JOY_BUTTON_A)
	check_equal(own.get_equipment("player").values(), [&"axe"])


func test_a_shop_buys_and_sells_and_says_who_cannot_pay():
	var own = bag({"coin": 31, "arrow": 3})
	var shop = bag({"axe": 2})
	await show_panel({"inventory": own, "other": shop, "currency": "coin"})
	var trades = []
	panel.traded.connect(func(item, count, price): trades.append([item, count, price]))
	for words in ["Axe", "Arrow", "Axe"]:
		await press(words)
	check_equal([contents(own), contents(shop)], ["coin:2 arrow:2 axe:1", "axe:1 coin:29 arrow:1"])
	check_equal(trades, [[&"axe", 1, 30], [&"arrow", 1, -1]])
	check("There is not enough money." in Presses.texts(panel), str(Presses.texts(panel)))
