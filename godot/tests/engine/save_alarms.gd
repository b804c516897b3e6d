extends "../support/saves.gd"
## What a load does to alarms.

var rings = []


func alarm(title, seconds, interval = 0.0):
	var made_alarm = LoamClock.alarm_at(seconds, interval)
	made_alarm.rang.connect(func(): rings.append(title))
	return made_alarm


func rings_until(seconds):
	rings = []
	LoamClock.advance(seconds - LoamClock.total_seconds)
	return rings


func test_alarms_that_are_made_on_each_load_ring_once():
	var tower = thing()
	tower.get_node("Persistent").restored.connect(func(): alarm("restored", LoamClock.total_seconds + 5000))
	listen(LoamClock.time_set, alarm.bind("time_set", 5500))
	add(tower)
	await ticks(5)
	save()
	for load_count in 3:
		await ticks(2)
		restore()
	check_equal(rings_until(6000), ["restored", "time_set"])


func test_an_alarm_that_play_made_gives_way_to_its_copy():
	var tower = add(thing())
	await ticks(5)
	alarm("play", 5000)
	tower.get_node("Persistent").restored.connect(alarm.bind("copy", 5000))
	save()
	restore()
	restore()
	check_equal(rings_until(6000), ["copy"])


func test_a_quick_load_puts_alarms_back_as_they_were():
	await ticks(5)
	var cancelled = alarm("cancelled", 300)
	alarm("rung", 100)
	alarm("daily", 200, 1000)
	save()
	cancelled.cancel()
	check_equal(rings_until(1500), ["rung", "daily"])
	alarm("later", 1600)
	await ticks(2)
	restore()
	check_equal([rings_until(400), rings_until(1700)], [["rung", "daily", "cancelled"], ["daily"]])


func test_a_levels_own_alarms_outlast_a_load_of_any_save():
	save()
	var level = Node.new()
	level.ready.connect(alarm.bind("daily", 200, 1000))
	add(level)
	await ticks(5)
	rings_until(5000)
	restore()
	check_equal(rings_until(300), ["daily"])
