extends "../support/case.gd"
## GameClock: the calendar, the signals and their order, and how it follows the physics tick.

const Props := preload("../support/props.gd")
const DAY := 86400.0
const UNITS := ["minute_changed", "hour_changed", "day_changed", "month_changed", "year_changed"]

var heard = []


func record():
	listen(GameClock.advanced, func(seconds): heard.append(seconds))
	for name in UNITS + ["time_set"]:
		listen(Signal(GameClock, name), func(): heard.append(name))


func date():
	return [GameClock.year, GameClock.month, GameClock.day, GameClock.hour, GameClock.minute]


func test_it_starts_at_midnight_on_the_first_day():
	check_equal(date(), [1, 1, 1, 0, 0])
	check_equal([GameClock.total_seconds, GameClock.time_scale, GameClock.rate()], [0.0, 30.0, 1.0])
	check_equal([GameClock.paused, GameClock.auto_advance], [false, true])
	check_equal(GameClock.real_seconds(2.0), 60.0)


func test_a_month_has_28_days_and_a_year_336():
	GameClock.advance(28 * DAY - 1)
	check_equal(date(), [1, 1, 28, 23, 59])
	GameClock.advance(1)
	check_equal(date(), [1, 2, 1, 0, 0])
	GameClock.total_seconds = 336.5 * DAY
	check_equal(date(), [2, 1, 1, 12, 0])
	check_equal(GameClock.day_fraction, 0.5)


func test_the_rate_follows_the_scale_and_is_zero_while_paused():
	GameClock.time_scale = 90
	check_equal(GameClock.rate(), 3.0)
	GameClock.paused = true
	check_equal(GameClock.rate(), 0.0)


func test_each_unit_that_changed_is_announced_once_and_in_order():
	record()
	for jump in [[59.0, 0], [1.0, 1], [3600.0, 2], [DAY, 3], [28 * DAY, 4], [336 * DAY, 5]]:
		heard.clear()
		GameClock.advance(jump[0])
		check_equal(heard, [jump[0]] + UNITS.slice(0, jump[1]))


func test_setting_the_time_emits_only_time_set():
	record()
	GameClock.total_seconds = 400 * DAY
	GameClock.reset()
	check_equal(heard, ["time_set", "time_set"])


func test_zero_or_less_does_nothing():
	record()
	GameClock.advance(0)
	GameClock.advance(-5)
	check_equal([heard, GameClock.total_seconds], [[], 0.0])


func test_bad_numbers_are_errors_that_change_nothing():
	GameClock.advance(5)
	record()
	for bad in [NAN, INF, -INF, 1e300]:
		check_logs("LoamClock", func(): GameClock.advance(bad))
		check_logs("LoamClock", func(): GameClock.total_seconds = bad)
	for bad in [NAN, INF, -1.0]:
		check_logs("time_scale", func(): GameClock.time_scale = bad)
	check_equal([heard, GameClock.total_seconds, GameClock.time_scale], [[], 5.0, 30.0])


func test_an_advance_inside_a_handler_waits_for_the_current_signals():
	var skip_ahead = func(seconds):
		if seconds == 60.0:
			GameClock.advance(3600)
			heard.append("still %d" % GameClock.total_seconds)
	listen(GameClock.advanced, skip_ahead)
	record()
	GameClock.advance(60)
	check_equal(heard, ["still 60", 60.0, "minute_changed", 3600.0, "minute_changed", "hour_changed"])


func test_a_handler_that_always_advances_is_stopped():
	listen(GameClock.advanced, func(_seconds): GameClock.advance(0.001))
	check_logs("queued more than", func(): GameClock.advance(0.001))
	check_near(GameClock.total_seconds, 100.001, 1e-6)


func test_it_advances_before_any_script_on_each_tick():
	var watcher = Node.new()
	watcher.set_script(
		Props.script(
			"extends Node\nvar seen = []\nfunc _physics_process(_d): seen.append(GameClock.total_seconds)"
		)
	)
	watcher.process_physics_priority = -1_000_000
	add(watcher)
	await ticks(3)
	check_equal(watcher.seen.slice(0, 3), [0.5, 1.0, 1.5])


func test_it_stands_still_while_paused_or_turn_based_or_the_tree_is_paused():
	for switch in [[GameClock, "paused", true], [GameClock, "auto_advance", false], [tree, "paused", true]]:
		switch[0].set(switch[1], switch[2])
		await ticks(3)
		check_equal(GameClock.total_seconds, 0.0, switch[1])
		GameClock.advance(10)
		check_equal(GameClock.total_seconds, 10.0, switch[1])
		switch[0].set(switch[1], not switch[2])
		GameClock.reset()


func test_a_tick_is_as_long_after_a_hundred_years():
	var century = 100 * 336 * DAY
	GameClock.total_seconds = century
	var first = Engine.get_physics_frames()
	await ticks(30)
	check_equal(GameClock.total_seconds, century + 0.5 * (Engine.get_physics_frames() - first))
	check_equal(GameClock.year, 101)


func test_the_calendar_the_scale_and_the_start_are_project_settings():
	use_setting("loam/clock/days_per_month", 10)
	use_setting("loam/clock/months_per_year", 4)
	use_setting("loam/clock/time_scale", 60)
	use_setting("loam/clock/start_seconds", 51.25 * DAY)
	GameClock.reset()
	check_equal(date(), [2, 2, 2, 6, 0])
	check_equal([GameClock.time_scale, GameClock.rate(), GameClock.real_seconds(2)], [60.0, 1.0, 120.0])


func test_a_bad_setting_is_named():
	for bad in [0, "many"]:
		use_setting("loam/clock/days_per_month", bad)
		check_logs("loam/clock/days_per_month", GameClock.reset)
