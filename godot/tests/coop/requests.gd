extends "../support/coop.gd"
## What a client may ask for, and what the host refuses.


func gather_at(place):
	var all = await players()
	for index in all.size() if is_host else 0:
		all[index].teleport(place + Vector3.RIGHT * (index - 1))
	await settle()
	return all


## Runs `action` on the first client, and checks the refusal that it gets.
func check_refused(words, action):
	heard.erase("request_refused")
	if me == 1:
		action.call()
	await settle(0.3)
	var reasons = heard.get("request_refused", []).map(func(it): return it[0])
	check(me != 1 or (reasons and words in reasons[0]), "refused with %s, not '%s'" % [reasons, words])


func test_two_players_who_reach_for_one_key_get_one_between_them():
	await start_badly(3)
	var key = level.get_node("Key")
	record(key.collected)
	await check_refused("out of reach", func(): key.collect(player))
	var all = await gather_at(key.position)
	if not is_host:
		key.collect(player)
	await settle()
	var keys = await agreed(all.map(func(it): return it.get_node("Bag").get_count("key")))
	check(keys in [[0, 1, 0], [0, 0, 1]], "they have %s" % [keys])
	check_equal([heard.collected, level.has_node("Key")], [[[all[keys.find(1)]]], false])
	await finish()


func test_a_shot_meets_a_runner_where_the_shooter_saw_it_within_the_window():
	await start_badly(2)
	var enemy = level.get_node("Enemy")
	var shots = level.get_node("Shots")
	record(shots.hit)
	await gather_at(Vector3(-40, 0, 0))
	for window in [1.0, 0.1]:
		network.max_rewind = window
		if is_host:
			enemy.teleport(Vector3(-30, 0, -12))
			enemy.desired_velocity = Vector3.BACK * 6.0
		await settle()
		if me == 1:
			var muzzle = player.position + Vector3.UP
			shots.fire(muzzle, muzzle.direction_to(enemy.position + Vector3.UP) * 3000.0, 50, 10, player)
			check_equal(shots.get_shot_count(), 1)
		await settle()
		check_equal([enemy.get_node("Health").health, count("hit")], [90.0, 1])
	await finish()


func test_attacks_are_checked_for_reach_damage_and_rate():
	await start(2)
	var enemy = level.get_node("Enemy")
	var shots = level.get_node("Shots")
	await check_refused("out of reach", func(): LoamHealth.deal_damage(enemy, 5, player))
	await check_refused("out of reach", func(): shots.fire(enemy.position, Vector3.UP, 9, 5, player))
	await gather_at(enemy.position + Vector3.BACK * 2.0)
	await check_refused("max_damage", func(): LoamHealth.deal_damage(enemy, 101, player))
	await settle()
	await check_refused(
		"requests_per_second", func(): range(80).map(func(_n): LoamHealth.deal_damage(enemy, 1, player))
	)
	check_equal(enemy.get_node("Health").health, 70.0)
	if is_host:
		shots.fire(Vector3(0, 5, 0), Vector3.UP, 99, 1)
	await settle()
	check_equal(shots.get_shot_count(), 1)
	if is_host:
		shots.clear()
	await settle()
	check_equal(shots.get_shot_count(), 0)
	await finish()


func test_a_games_own_request_runs_on_the_host_for_its_owner_alone():
	await start(2)
	var all = await players()
	LoamNetwork.request(player, "score", [3 + me])
	await check_refused("another player", func(): LoamNetwork.request(all[0], "score", [1]))
	await check_refused("Too many.", func(): LoamNetwork.request(player, "score", [11]))
	await check_refused("does not understand", func(): LoamNetwork.request(player, "score", [[]]))
	check_equal(all.map(func(it): return it.score), [3, 4])
	await finish()


func test_a_request_is_sent_though_an_effect_has_just_been_added():
	await start(2)
	for turn in 5 * me:
		level.add_child(OmniLight3D.new())
		LoamNetwork.request(player, "score", [1])
		await ticks(1)
	await settle()
	check_equal((await players())[1].score, 5)
	await finish()


func test_a_client_equips_loots_and_shops_only_as_the_host_allows():
	await start(2)
	var all = await gather_at(level.get_node("Inn").position + Vector3.BACK)
	var stock = level.get_node("Inn/Stock")
	var bag = all[1].get_node("Bag")
	var kinds = [
		made(LoamItem.new(), {"id": "gem", "slot": "ring", "base_price": 6}),
		made(LoamItem.new(), {"id": "coin", "max_stack": 99})
	]
	bag.catalog = kinds
	stock.catalog = kinds
	await check_refused("private", func(): stock.transfer(0, bag))
	await check_refused("another player", func(): all[0].get_node("Bag").transfer(0, bag))
	stock.access = LoamInventory.ACCESS_SHOP
	stock.shop_currency = "coin"
	await check_refused("is a shop", func(): stock.transfer_all(bag))
	await check_refused("that price", func(): stock.sell(0, 1, bag, "coin", 5))
	if me == 1:
		check_equal(stock.sell(0, 1, bag, "coin", 6), LoamInventory.RESULT_OK)
	await settle()
	await check_refused("Surgery", func(): bag.equip("me", "gem", true))
	stock.access = LoamInventory.ACCESS_CHEST
	if me == 1:
		bag.equip("me", "gem")
		stock.transfer(0, bag, 2)
	await settle()
	check_equal(
		[bag.get_equipment("me"), bag.get_count("coin"), stock.get_count("coin")], [{&"ring": &"gem"}, 6, 4]
	)
	await finish()


func test_one_player_talks_at_a_time_and_a_story_acts_once():
	await start_badly(3)
	var talk = level.get_node("Inn/Talk")
	var paid = []
	talk.bind_function("price", func(): return 4)
	talk.bind_function("pay", func(price): paid.append([price, LoamNetwork.get_requester()]))
	[talk.started, talk.event, talk.ended].map(record)
	await check_refused("out of reach", func(): talk.choose(0))
	var all = await gather_at(level.get_node("Inn").position + Vector3.BACK)
	await check_refused("opening line", func(): talk.start("room"))
	for step in 3:
		if me == 2:
			talk.choose(0)
		await settle()
		if step == 0:
			check_equal([talk.get_text(), talk.get_talker()], ["That is 4 coins.", all[2]])
			await check_refused("Another player", func(): talk.choose(1))
	check_equal(["started", "event", "ended"].map(count) + [LoamDialogue.get_flag("nights")], [1, 1, 1, 1])
	check_equal(paid, [[4, all[2]]] if is_host else [])
	await finish()


func test_a_door_opens_for_a_client_only_if_it_is_meant_to():
	await start(2)
	var door = level.get_node("Door")
	record(door.opened)
	await gather_at(door.position + Vector3.BACK * 2.0)
	door.opens_for_clients = not is_host
	await check_refused("not for players", door.open)
	door.opens_for_clients = true
	if me == 1:
		door.open()
	await settle()
	check_equal([door.is_open, count("opened")], [true, 1])
	await finish()
