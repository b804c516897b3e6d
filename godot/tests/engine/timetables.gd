extends "../support/village.gd"
## Timetables as people write and edit them.

const CLEAN := """{
"format": 1,
"stops": [
	{"hour": 8.0, "offset": [28.0, 0.0, 0.0], "task": "掘る", "yield_item": "navet", "yield_minutes": 30.0},
	{"hour": 17.5, "offset": [0.0, 0.0, 0.0]}
]
}"""


func file_of(text):
	return temporary_file(text.to_utf8_buffer())


func day_of(routine):
	var sample = func(minutes):
		set_time(0, minutes)
		return [routine.get_point(), routine.get_task()]
	return range(0, 1440, 5).map(sample)


func test_a_file_gives_the_same_day_as_the_inspector_however_it_is_saved():
	var wanted = day_of(farmer(Node3D.new(), [stop(8, FIELD, {"task": "掘る"}), stop(17.5, Vector3.ZERO)]))
	var messy = '{"stops": [{"hour": "17:30", "task": null}, {"task": "掘る", "hour": "8:00", "offset": [28, 0]}]}'
	for text in [CLEAN, char(0xFEFF) + CLEAN.replace("\n", "\r\n"), messy]:
		var routine = farmer()
		check_equal(routine.load_timetable(file_of(text)), OK)
		check(day_of(routine) == wanted, "another day from " + text)


func test_a_files_stops_yield():
	set_time(8, 39)
	var routine = farmer()
	routine.timetable_file = file_of(CLEAN)
	await ticks(130)
	check_equal(routine.get_meta("yields"), ["navet"])


func test_a_bad_file_names_its_fault_and_changes_nothing():
	var routine = farmer()
	var before = day_of(routine)
	var faults = {
		"line 5": CLEAN.replace("]}\n", "]};\n"),
		"in stop 1: unknown field `yeild_item`": CLEAN.replace("yield_item", "yeild_item"),
		'in stop 2: the hour is "5pm"': CLEAN.replace("17.5", '"5pm"'),
		"stop 2 has the hour 1730": CLEAN.replace("17.5", "1730"),
		"stops 1 and 2 have the same hour": CLEAN.replace("17.5", "8"),
		"in stop 1: the offset is [28.0]": CLEAN.replace("28.0, 0.0, 0.0", "28.0"),
		"stop 1 has yield_minutes = 0": CLEAN.replace("30.0", "0"),
		"format 2": CLEAN.replace('"format": 1', '"format": 2, "weekends": []'),
		"no stops": '{"stops": []}',
		"larger than 1 MiB": CLEAN + " ".repeat(1 << 20),
	}
	for words in faults:
		check_equal(check_logs(words, routine.load_timetable.bind(file_of(faults[words]))), ERR_PARSE_ERROR)
	check_equal(check_logs("cannot read", routine.load_timetable.bind("res://none.json")), ERR_FILE_NOT_FOUND)
	check(day_of(routine) == before and routine.timetable_file.is_empty(), "its day has changed")


func test_edits_count_at_once_and_a_clash_is_reported_once():
	var routine = farmer()
	set_time(12)
	routine.stops[1].offset.z = 4
	check_equal(routine.get_point(), Vector3(28, 0, 4))
	routine.stops.append(null)
	routine.stops.append(stop(10, Vector3.LEFT))
	routine.home = Vector3.UP
	check_equal(routine.get_point(), Vector3(-1, 1, 0))
	routine.stops[1].hour = 10
	check_equal(check_logs("same hour", routine.get_point), Vector3(-1, 1, 0))
	await ticks(3)


func test_a_routine_with_no_body_still_keeps_its_day():
	set_time(8, 39)
	var routine = farmer(Node.new())
	await ticks(130)
	check_equal([routine.get_point(), routine.get_meta("yields")], [FIELD, ["turnip"]])


func test_stops_that_a_file_overrules_are_reported():
	var routine = farmer()
	check_equal(routine.load_timetable("res://scenes/timetables/bram.json"), OK)
	check_logs("Stops are ignored", func(): routine.stops = [stop(1, FIELD)])
