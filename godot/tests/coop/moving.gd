extends "../support/coop.gd"
## A client's own player, and how the others see it.


func worst():
	var distances = heard.get("corrected", []).map(func(it): return it[0])
	heard.erase("corrected")
	return distances.max() if distances else 0.0


## The host puts the client's player somewhere, and gives it.
func send_to(place):
	var guest = (await players())[1]
	if is_host:
		guest.teleport(place)
	await settle()
	worst()
	return guest


func check_together(body):
	await settle()
	var places = await gather(body.global_position)
	check_near(places[me], places[0], 0.01, "its place")
	return places[0]


func test_an_undisturbed_player_is_corrected_by_under_a_centimetre():
	await start_badly(3, {"relevance_distance": 500.0})
	var guest = await send_to(Vector3(-100, 0, 100))
	var dice = RandomNumberGenerator.new()
	dice.seed = 5
	var seen = {"crouch": 0.0, "air": 0, "stride": 0.0, "last": guest.global_position}
	var watch = func():
		seen.crouch = maxf(seen.crouch, guest.get_crouch_depth())
		seen.air += int(guest.get_movement_mode() == LoamCharacter3D.MOVEMENT_AIRBORNE)
		seen.stride = maxf(seen.stride, (guest.global_position - seen.last).slide(Vector3.UP).length())
		seen.last = guest.global_position
	for turn in 60:
		if me == 1:
			var speed = dice.randf() * 8.0 * float(turn % 7 < 5)
			guest.desired_velocity = Vector3.FORWARD.rotated(Vector3.UP, dice.randf_range(-1, 1)) * speed
			guest.desired_crouch = turn % 9 == 8
			guest.rotation.y = turn / 30.0
			if turn % 6 < 3:
				guest.call("jump" if turn % 6 < 2 else "shorten_jump")
		await each_tick(0.35, watch)
	if me == 1:
		guest.desired_velocity = Vector3.ZERO
	check((await check_together(guest)).z < 70.0, "it did not walk")
	check_near(worst(), 0.0, 0.01, "the worst correction")
	check_near(guest.rotation.y, 59 / 30.0, 0.01, "its facing")
	check(seen.crouch > 0.3 and seen.air > 100 and seen.stride < 0.45, "it was seen as %s" % seen)
	await finish()


func test_swimming_and_climbing_are_predicted():
	await start_badly(3)
	add(Props.box(Vector3(-60, 1.5, 0), Vector3(30, 3, 30), LoamWater3D.new()), level)
	add(Props.box(Vector3(-60, 2, -61.95), Vector3(0.8, 4, 0.1), LoamLadder3D.new()), level)
	for case in [
		[Vector3(-60, 1, 8), player.MOVEMENT_SWIMMING], [Vector3(-60, 0, -59), player.MOVEMENT_CLIMBING]
	]:
		var guest = await send_to(case[0])
		await settle(2)
		worst()
		var modes = {}
		if me == 1:
			guest.desired_velocity = Vector3.FORWARD * 2.0
		await each_tick(3.5, func(): modes[guest.get_movement_mode()] = true)
		if me == 1:
			guest.desired_velocity = Vector3.ZERO
		await check_together(guest)
		check(case[1] in modes, "its modes were %s" % modes)
		check_near(worst(), 0.0, 0.01, "the worst correction in mode %d" % case[1])
	await finish()


func test_a_player_walks_and_jumps_on_a_moving_platform():
	await start_badly(2)
	var lift = level.get_node("Lift")
	var guest = await send_to(Vector3(0, 1.2, 60))
	var drive = func(): lift.position += Vector3(3.0, 0.5, 0.0) / 60.0 * float(is_host)
	await each_tick(2.0, drive)
	worst()
	for turn in 8:
		if me == 1:
			guest.desired_velocity = Vector3.FORWARD * [2.0, 0.0, -2.0, 0.0][turn % 4]
			if turn == 4:
				check_near(worst(), 0.0, 0.01, "the worst correction of a walk")
				guest.jump()
		await each_tick(1.0, drive)
	# Snapshots come a frame sooner or later by chance. That shifts the shown platform under the jump,
	# by at most a frame's travel.
	check_near(worst(), 0.0, 3.0 / 60.0, "the worst correction of a jump")
	check_near(await check_together(guest), Vector3(30, 6.1, 60), 1.5, "where it rode to")
	await finish()


func test_a_door_stops_a_player_until_it_opens_and_the_host_can_knock_one_back():
	await start_badly(2)
	var guest = await send_to(Vector3(0, 0, -15))
	if me == 1:
		guest.desired_velocity = Vector3.FORWARD * 4.0
		level.get_node("Door").open()
	check_near((await check_together(guest)).z, -19.55, 0.05, "where it stopped")
	check_near(worst(), 0.0, 0.01, "the worst correction")
	if is_host:
		level.get_node("Door").open()
	await settle()
	if me == 1:
		guest.desired_velocity = Vector3.ZERO
	var before = await check_together(guest)
	check(before.z < -23.0, "it is at %s" % before)
	if is_host:
		guest.knock_back(Vector3(8, 3, 0))
	await settle()
	check((await check_together(guest)).x > before.x + 3.0, "it was not knocked back")
	await finish()


func test_a_move_and_slide_script_is_predicted_and_cannot_fly():
	await start_badly(2)
	var guest = await send_to(Vector3(-100, 0, 100))
	# The host's copy of the script runs too, and is not heeded.
	guest.slide = Vector3(0, 0, -5) if me == 1 else Vector3(9, 0, 0)
	await settle()
	worst()
	for turn in 6:
		guest.velocity.y = 5.0
		await each_tick(1.3)
	guest.slide = Vector3.ZERO
	var place = await check_together(guest)
	check_near(place, Vector3(-100, 0, 51), 2.0, "where it walked to")
	check_near(place.x, -100.0, 0.01, "how far the host's copy took it")
	check_near(worst(), 0.0, 0.01, "the worst correction")
	var heights = []
	if is_host:
		guest.knock_back(Vector3.UP * 8.0)
	await each_tick(3.0, func(): heights.append(guest.position.y))
	check_near(heights.max(), 3.2, 0.4, "how high it was knocked")
	heights.clear()
	guest.slide = Vector3.UP * 50.0
	await each_tick(8.0, func(): heights.append(guest.position.y))
	check(
		not is_host or (heights.max() < 7.6 and heights.slice(240).min() < 0.5),
		"it flew to %s" % heights.max()
	)
	await finish()


func test_a_client_cannot_set_its_place_or_outrun_the_limit():
	await start(2, {"max_speed": 6.0})
	var guest = await send_to(Vector3(-100, 0, 100))
	if me == 1:
		guest.teleport(Vector3(5, 0, 5))
	check_near(await check_together(guest), Vector3(-100, 0, 100), 0.01, "its place")
	if me == 1:
		guest.desired_velocity = Vector3.FORWARD * 100.0
	await ticks(180)
	if me == 1:
		guest.desired_velocity = Vector3.ZERO
	check_near((await check_together(guest)).z, 82.0, 0.5, "where it got to")
	await finish()
