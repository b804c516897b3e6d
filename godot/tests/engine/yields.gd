extends "../support/village.gd"
## What a routine's work yields.


func test_each_finished_period_yields_one_item():
	set_time(7, 50)
	var routine = farmer()
	GameClock.time_scale = 60 * 60
	await ticks(49)
	check_equal(routine.get_meta("yields"), [])
	await ticks(2)
	check_equal(routine.get_meta("yields"), ["turnip"])
	await ticks(24 * 60 - 51)
	check_equal(routine.get_meta("yields").size(), 17, "a day's turnips")


func test_arriving_late_or_a_month_later_spills_no_backlog():
	set_time(15, 5)
	var routine = farmer()
	var yields = routine.get_meta("yields")
	var steps = [[0, 0], [6 * 60, 1], [HOUR, 3], [28 * DAY, 3], [30 * 60, 4]]
	for step in steps:
		GameClock.advance(step[0])
		await ticks(2)
		check_equal(yields.size(), step[1], "after %d s, the turnips" % step[0])
	for hours in [9, 16]:
		set_time(28 * 24 + hours)
		await ticks(2)
	check_equal(yields.size(), 4, "after the clock was set, the turnips")


func test_a_body_that_has_not_got_there_yields_nothing():
	set_time(7)
	var routine = walker()
	await ticks(2)
	for turn in 5:
		GameClock.advance(1.5 * HOUR)
		await ticks(10)
	await ticks(500)
	check_equal([routine.get_meta("yields"), lag_of(routine) < 1], [[], true])


func test_an_edit_pays_for_no_work():
	set_time(12)
	var routine = farmer()
	await ticks(2)
	routine.stops[1].yield_minutes = 5
	await ticks(2)
	routine.stops = [stop(11, FIELD), stop(3, Vector3.ZERO)]
	await ticks(2)
	check_equal(routine.get_meta("yields"), [])
