extends "../support/case.gd"
## Cooldowns, alarms and cycles count game seconds, however the clock moves.

var rings = []


func alarm(name, seconds, interval = 0.0):
	var result = GameClock.alarm_in(seconds, interval)
	result.rang.connect(func(): rings.append(name))
	return result


func test_a_cooldown_is_ready_when_its_time_has_passed():
	var cooldown = LoamCooldown.new()
	check(cooldown.is_ready(), "a new cooldown is not ready")
	cooldown.start(60)
	GameClock.advance(15)
	check_equal([cooldown.is_ready(), cooldown.remaining, cooldown.progress], [false, 45.0, 0.25])
	check_logs("LoamCooldown", func(): cooldown.start(NAN))
	GameClock.advance(45)
	check_equal([cooldown.is_ready(), cooldown.remaining, cooldown.progress], [true, 0.0, 1.0])


func test_alarms_ring_once_in_the_order_that_they_are_due():
	var late = alarm("late", 30)
	alarm("early", 10)
	alarm("also early", 10)
	GameClock.advance(9)
	check_equal([rings, late.remaining], [[], 21.0])
	GameClock.advance(100)
	GameClock.advance(100)
	check_equal(rings, ["early", "also early", "late"])
	check(not late.is_active(), "a rung alarm is active")


func test_a_repeating_alarm_counts_what_a_jump_missed_and_keeps_its_beat():
	var hourly = alarm("hourly", 3600, 3600)
	GameClock.advance(3600 * 5.5)
	check_equal([rings.size(), hourly.missed, hourly.remaining], [1, 4, 1800.0])
	GameClock.advance(1800)
	check_equal([rings.size(), hourly.missed], [2, 0])


func test_an_alarm_can_be_awaited():
	await GameClock.alarm_at(5).rang
	check_equal(GameClock.total_seconds, 5.0)


func test_a_handler_may_cancel_alarms_and_make_new_ones():
	var first = alarm("first", 1, 1)
	var second = alarm("second", 2)
	var change_plans = func():
		first.cancel()
		second.cancel()
		alarm("third", 0)
	first.rang.connect(change_plans)
	GameClock.advance(5)
	check_equal(rings, ["first"])
	GameClock.advance(5)
	check_equal(rings, ["first", "third"])


func test_a_reset_cancels_every_alarm():
	var pending = alarm("pending", 1)
	GameClock.reset()
	GameClock.advance(5)
	check_equal([rings, pending.is_active()], [[], false])


func self_naming_alarm():
	var timer = GameClock.alarm_in(1)
	timer.rang.connect(func(): rings.append(timer.missed))
	return weakref(timer)


func test_a_finished_alarm_is_freed_even_if_its_handler_names_it():
	var reference = self_naming_alarm()
	GameClock.advance(1)
	check_equal([rings, reference.get_ref()], [[0], null])


func test_a_bad_alarm_is_refused():
	check_equal(check_logs("LoamClock", func(): return GameClock.alarm_in(NAN)), null)
	check_equal(check_logs("LoamClock", func(): return GameClock.alarm_in(1, -1)), null)


func test_a_cycle_depends_only_on_the_time():
	for moment in [[0, true], [1.9, true], [2, false], [4.9, false], [5, true], [5e9 + 3, false]]:
		GameClock.total_seconds = moment[0]
		check_equal(GameClock.is_cycle_on(2, 3), moment[1], "the cycle at %s" % moment[0])
	check(GameClock.is_cycle_on(2, 3, 2), "a phase of 2 does not reach the next round")
