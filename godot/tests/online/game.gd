extends "../support/online.gd"
## A scene whose nodes follow a server's game. The core's tests have the rules.

var yard: Node3D
var own: LoamClient
var hero: LoamCharacter3D
var world := ""


func open(prepare = func(): pass):
	yard = add(load("res://tests/fixtures/yard.tscn").instantiate())
	own = yard.get_node("Client")
	hero = own.character
	prepare.call()
	world = temporary_file(PackedByteArray())
	check_equal(own.export_world(world), OK)
	own.world_file = world


func enter(arguments = [], port = 0):
	var server = await serve(["--world", world] + arguments, port)
	own.connect_to_url(url_of(server.port))
	await until(func(): return own.get_players() and yard.get_node("Sentry").visible, "the game")
	return server


func walk_to(x, z):
	var goal = Vector3(x, 0, z)
	var is_there = func():
		hero.desired_velocity = ((goal - hero.position) * 8.0).limit_length(9.0)
		return hero.position.distance_to(goal) < 0.2 or yard.get_node("Player/Health").is_dead()
	await until(is_there, "arrival at %s" % goal)
	hero.desired_velocity = Vector3.ZERO
	await ticks(12)


func heard(source: Signal):
	var all = []
	source.connect(func(...arguments): all.append(arguments))
	return all


func test_the_scenes_props_bags_and_bodies_show_the_servers_game():
	open()
	await enter()
	var bag = hero.get_node("Bag")
	var unlocked = heard(yard.get_node("Gate").unlocked)
	var collected = heard(yard.get_node("Key").collected)
	check(LoamNetwork.is_client() and LoamNetwork.get_local_player() == hero, "it is no client")
	check(yard.get_node("Gem").collect(hero), "it did not ask")
	bag.add_item("coin", 90)
	await walk_to(3, -4)
	await walk_to(5, 0)
	check_equal([bag.get_count("gem"), bag.get_count("coin"), bag.get_count("key")], [1, 10, 0])
	check_equal(
		[unlocked, collected, yard.has_node("Key"), yard.get_node("Gate").is_open],
		[[[hero]], [[hero]], false, true]
	)
	await walk_to(-4, 0)
	check(yard.get_node("Plate").is_pressed() and yard.get_node("Hatch").is_open, "the hatch is shut")
	var damaged = heard(yard.get_node("Target/Health").damaged)
	yard.get_node("Shots").fire(hero.position + Vector3.UP, Vector3(1, 0, 3) * 9, 20, 7, hero)
	LoamHealth.deal_damage(yard.get_node("Target"), 3, hero)
	await until(func(): return damaged.size() == 2, "two hits")
	check_equal([damaged, yard.get_node("Target/Health").health], [[[3.0, hero], [7.0, hero]], 90.0])
	check_near(yard.get_node("Crate").position.y, 0.5, 0.02)
	await until(func(): return yard.get_node("Sentry").position.z < -28, "the sentry's walk")
	var heaps = yard.find_children("Pickup*", "", false, false)
	check_equal(heaps.map(func(it): return [it.item, it.position.round()]), [[&"gem", Vector3(21, 0, 20)]])


func test_an_enemy_fights_here_and_is_hidden_out_of_view():
	open()
	await enter()
	var wolf = yard.get_node("Wolf")
	var acted = heard(wolf.get_node("Brain").acted)
	await walk_to(-60, 2)
	await until(func(): return not wolf.visible, "the wolf's going")
	for point in [[0, -5], [40, -6]]:
		await walk_to.callv(point)
	await until(func(): return acted, "a bite")
	check_equal([wolf.visible, wolf.get_node("Brain").get_seen_target(), acted[0][1]], [true, hero, hero])
	await until(func(): return hero.get_node("Health").is_dead(), "death")
	await until(
		func(): return hero.position.length() < 1 and hero.get_node("Health").health == 100, "a new life"
	)


func test_a_player_talks_and_trades():
	open()
	var server = await enter()
	var other = await join(client({"world_file": world}), server.port)
	var ferry = yard.get_node("Ferryman/Dialogue")
	ferry.choose(0)
	await until(func(): return ferry.get_line_id() == "fare", "an answer")
	check_equal([ferry.get_talker(), ferry.is_under_way()], [hero, true])
	ferry.stop()
	await until(func(): return not ferry.is_under_way(), "an end")
	yard.get_node("Gem").collect(hero)
	other.trade_offered.connect(func(id, gives, wants): other.offer_trade(id, wants, gives))
	var traded = heard(own.traded)
	await ticks(12)
	own.offer_trade(other.get_player_id(), {&"gem": 1}, {"coin": 6})
	await until(func(): return traded, "a trade")
	check_equal([traded, hero.get_node("Bag").get_count("coin")], [[[other.get_player_id()]], 16])
	var notices = heard(own.notified)
	own.request("dance", [Vector3.UP], yard.get_node("Wolf"))
	await until(func(): return notices, "a refusal")
	own.request("dance")
	await until(func(): return notices.size() == 2, "another")
	check_equal(notices, [["That is out of reach."], ["This server has no such action."]])


func test_a_server_that_starts_afresh_brings_back_what_was_taken_and_closing_returns_the_game():
	open()
	var server = await enter()
	await walk_to(3, -4)
	await until(func(): return yard.find_children("Pickup*", "", false, false), "a heap")
	stop(server)
	await until(func(): return own.get_player_id() == 0, "the loss")
	check(LoamNetwork.is_client() and not yard.has_node("Key"), "the game goes on alone")
	await serve(["--world", world], server.port)
	await until(func(): return yard.has_node("Key") and own.get_player_id() != 0, "the key")
	check_equal([yard.get_node("Key").item, hero.get_node("Bag").get_count("key")], [&"key", 0])
	check_equal(yard.get_node("Key").position, Vector3(3, 0, -4))
	check(yard.find_children("Pickup*", "", false, false).size() <= 1, "there are two heaps")
	own.close()
	await ticks(2)
	check_equal([LoamNetwork.is_client(), yard.get_node("Crate").freeze], [false, false])


func test_an_export_lists_what_it_cannot_carry_and_leaves_out_what_is_local():
	var prepare = func():
		yard.get_node("Wolf").set_script(
			Props.script("extends LoamCharacter3D\nfunc _can_see(_it): return true")
		)
		add(made(action(), {"name": "Think"}), yard.get_node("Sentry/Tree/Steps"))
		add(made(LoamCrowd3D.new(), {"name": "Bees"}), yard).owner = yard
		yard.get_node("Crate").add_to_group("loam_local")
	open(prepare)
	var lines = "\n".join(own.get_export_omissions())
	for words in [
		"Wolf: The server does not run its override _can_see()", "Steps/Think:", "Bees:", "count()"
	]:
		check(words in lines, lines)
	check(not '"Crate"' in FileAccess.get_file_as_string(world), "the crate is in the world")
	await enter()
	await ticks(60)
	check_equal([yard.has_node("Bees"), yard.get_node("Crate").freeze], [true, false])
