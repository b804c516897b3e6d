@tool
@icon("../icons/LoamBTCall.svg")
class_name LoamBTCall
extends "engine_leaf.gd"
## A behaviour tree leaf that calls a method. It fails if the method returns false, and otherwise succeeds.

## The name of the method.
@export var method := &"":
	set(value):
		method = value
		update_configuration_warnings()
## The first arguments.
@export var arguments := []
## The blackboard entries that are passed after those.
@export var argument_keys := PackedStringArray()
## The blackboard entry that gets the result. If empty, the result is not kept.
@export var key := &""


func _get_configuration_warnings() -> PackedStringArray:
	return [] if method else ["Set Method."]


func _tick(_delta: float) -> int:
	var target := _target()
	if not target or not target.has_method(method):
		return _fail("its node is missing, or has no method '%s'" % method)
	var blackboard := get_blackboard()
	var entry := func(name_of: String) -> Variant: return blackboard.get(name_of)
	var written := key
	var result: Variant = target.callv(method, arguments + Array(argument_keys).map(entry))
	if written:
		blackboard[String(written)] = result
	return FAILURE if is_same(result, false) else SUCCESS
