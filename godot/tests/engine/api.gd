extends "../support/case.gd"
## The promise that a program written against a release keeps working.

const Api := preload("../support/api.gd")
const Props := preload("../support/props.gd")
const SAMPLE := """extends Node
signal hit(damage: int)
enum Mood { CALM, ANGRY }
const REACH := 2.5
@export var speed := 3.0
var _secret := 1
func aim(at: Vector3) -> bool: return at.x > _secret
"""


func facts_of(source):
	return Api.of_script(Props.script(source)).map(func(line): return line.split(" ", true, 1)[1])


func test_nothing_public_has_gone_or_changed():
	check(Api.recorded().size() > 100, "the dump is missing")
	check_equal(Api.without(Api.recorded(), Api.current()), [], "what has gone or changed")


func test_all_that_is_public_is_in_the_dump():
	check_equal(Api.without(Api.current(), Api.recorded()), [], "what scripts/update-api would add")


func test_the_dump_sees_each_kind_of_break_in_a_script():
	var breaks = {
		"damage: int": "damage: float",
		"CALM, ANGRY": "ANGRY, CALM",
		"2.5": "2.6",
		"3.0": "4.0",
		"@export ": "",
		"at: Vector3": "at: Vector3, fast: bool",
		"extends Node": "extends Node2D",
	}
	for old in breaks:
		var lost = Api.without(facts_of(SAMPLE), facts_of(SAMPLE.replace(old, breaks[old])))
		check(not lost.is_empty(), "changing '%s' went unseen" % old)


func test_the_dump_allows_compatible_changes():
	var grown = SAMPLE.replace("at: Vector3", "at: Vector3, fast := false").replace("ANGRY", "ANGRY, TIRED")
	check_equal(Api.without(facts_of(SAMPLE), facts_of(grown.replace("_secret", "_hidden"))), [])
