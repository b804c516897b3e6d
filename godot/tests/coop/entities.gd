extends "../support/coop.gd"
## The entities that each peer has of the host's.


func make_set():
	var all = add(made(LoamEntities.new(), {"name": "Entities"}), level)
	all.define(&"coin", {&"worth": 1, &"mint": ""})
	all.define(&"spent")
	all.spawn({&"spent": {}})
	return all


func contents(all):
	var ids = all.query([])
	var coins = all.query([&"coin"])
	var columns = [&"coin.worth", &"coin.mint"].map(func(it): return all.get_column(coins, it))
	return [ids, coins, all.query([&"spent"]), columns, all.get_target_column(ids, &"owned_by")]


func test_entities_links_and_bindings_reach_every_peer_and_its_observers():
	await start_badly(3, {}, [2])
	var all = make_set()
	var seen = []
	await settle()
	for word in ["added", "changed", "removed"]:
		all.call("on_" + word, &"coin").connect(func(id, values): seen.append([word, id, values.worth]))
	all.on_linked(&"owned_by").connect(func(source, target): seen.append(["linked", source, target]))
	if is_host:
		all.despawn_many(all.spawn_many(500).slice(1, -1))
		all.bind(501, level.get_node("Enemy"))
		all.add_component(2, &"coin", {&"worth": 5, &"mint": "north"})
		all.link(2, &"owned_by", 501)
	await settle()
	if me < 2:
		all.set_value(2, &"coin.worth", 6 if is_host else 99)
		check_equal(all.spawn({&"coin": {}}), 502 if is_host else -1)
	await settle()
	if is_host:
		all.despawn(502)
	await settle()
	if me == 2:
		await join()
	await settle(2)
	var first = [
		["added", 2, 5], ["linked", 2, 501], ["changed", 2, 6], ["added", 502, 1], ["removed", 502, 1]
	]
	check_equal(seen, first if me < 2 else [])
	check_equal((await agreed(contents(all)))[0], PackedInt64Array([1, 2, 501]))
	check_equal(
		[all.get_bound_node(501), all.get_value(501, &"bound.health")], [level.get_node("Enemy"), 100.0]
	)
	await finish()


func test_a_set_that_changes_too_fast_delays_nothing_else():
	await start(2)
	var all = make_set()
	var churn = func():
		all.add_column(all.query([&"coin"]), &"coin.worth", range(10000).map(func(_it): return randi()))
	await settle()
	if is_host:
		all.spawn_many(10000, {&"coin": {}})
		tree.physics_frame.connect(churn)
	await settle(3)
	if is_host:
		LoamHealth.deal_damage(level.get_node("Enemy"), 40)
	await settle(0.3)
	check_equal(level.get_node("Enemy/Health").health, 60.0)
	if is_host:
		tree.physics_frame.disconnect(churn)
	await settle(4)
	check_equal((await agreed(contents(all)))[1].size(), 10000)
	await finish()


func test_a_guest_who_comes_back_has_the_same_entity():
	await start(2)
	var all = make_set()
	var guest = (await players())[1]
	if is_host:
		all.bind(all.spawn({&"coin": {&"worth": 9}}), guest)
	await settle()
	if not is_host:
		await leave()
	await settle()
	check(not is_host or all.get_component_names(2) == PackedStringArray(["coin"]), "it does not wait")
	if not is_host:
		await join()
		all = level.get_node("Entities") if level.has_node("Entities") else make_set()
	await settle(2)
	check_equal([all.find_entity((await players())[1]), all.get_value(2, &"coin.worth")], [2, 9])
	await finish()
