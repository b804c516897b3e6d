extends "ai.gd"
## What the tests of routines put on their stage.

const HOUR := 3600.0
const DAY := 24 * HOUR
## It takes ten game minutes to walk to, which is 20 s.
const FIELD := Vector3(28, 0, 0)


func stop(hour, offset, settings = {}):
	return made(LoamRoutineStop.new(), settings.merged({"hour": hour, "offset": offset}))


## In the field from 8:10 to 17:00, where a turnip takes 30 minutes. Its `yields` meta lists them.
func farmer(body = Node3D.new(), stops = []):
	var routine = LoamRoutine.new()
	var work = {"task": "dig", "yield_item": "turnip", "yield_minutes": 30}
	routine.stops = stops if stops else [stop(17, Vector3.ZERO, {"task": "rest"}), stop(8, FIELD, work)]
	var yields = []
	routine.set_meta("yields", yields)
	routine.yielded.connect(yields.append)
	return add(routine, add(body))


func walker(place = Vector3.ZERO, stops = []):
	add(Props.ground())
	return farmer(Props.character(place), stops)


func set_time(hours, minutes = 0.0):
	GameClock.total_seconds = hours * HOUR + minutes * 60.0


func lag_of(routine):
	return flat_distance(routine.get_parent().position, routine.get_point())
