extends "../support/case.gd"
## The standard breakpoints, and curves of other shapes.


func test_the_breakpoints_are_the_published_table():
	var table = JSON.parse_string(FileAccess.get_file_as_string("res://tests/fixtures/breakpoints.json"))
	check_equal(LoamStats.breakpoints(), PackedInt32Array(table))
	check_equal(LoamStatCurve.new().breakpoints(), PackedInt32Array(table))


func test_13_gives_3_with_the_next_at_14():
	check_equal([LoamStats.bonus(13), LoamStats.next_breakpoint(13)], [3, 14])


func test_each_point_below_ten_is_minus_one():
	check_equal(
		[LoamStats.bonus(10), LoamStats.bonus(9), LoamStats.bonus(1), LoamStats.next_breakpoint(4)],
		[0, -1, -9, 5]
	)


func test_values_beyond_the_range_count_as_its_ends():
	check_equal([LoamStats.bonus(-(1 << 62)), LoamStats.bonus(999), LoamStats.bonus(1 << 62)], [-9, 50, 50])
	check_equal([LoamStats.next_breakpoint(998), LoamStats.next_breakpoint(999)], [999, -1])


func test_a_curve_follows_its_settings_as_they_change():
	var curve = LoamStatCurve.new()
	curve.max_value = 110
	curve.max_bonus = 10
	curve.bonus_share = 0.5
	curve.range_share = 0.5
	check_equal(Array(curve.breakpoints()), range(10, 111, 10))
	curve.range_share = 0.2
	check_equal([curve.bonus(29), curve.next_breakpoint(29), curve.bonus(30)], [4, 30, 5])


func test_a_curve_that_cannot_exist_says_why():
	var curve = LoamStatCurve.new()
	curve.max_value = 20
	check_logs("max_bonus", func(): curve.bonus(15))
