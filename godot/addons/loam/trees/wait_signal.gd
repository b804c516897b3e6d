@tool
@icon("../icons/LoamBTWaitSignal.svg")
class_name LoamBTWaitSignal
extends "engine_leaf.gd"
## A behaviour tree leaf that runs until a signal is emitted, and then succeeds.
##
## Only what is emitted while the leaf runs counts. If the signal may never come, use a [LoamBTTimeout].

## The name of the signal.
@export var signal_name := &"":
	set(value):
		signal_name = value
		update_configuration_warnings()

var _awaited := Signal()
var _has_come := false


func _get_configuration_warnings() -> PackedStringArray:
	return [] if signal_name else ["Set Signal Name."]


# A tree that is loaded goes on without `_start`, so this connects.
func _tick(_delta: float) -> int:
	var target := _target()
	var has_come := _has_come
	if has_come or not target or _awaited.get_object() != target:
		_interrupt()
	if has_come:
		return SUCCESS
	if not target or not target.has_signal(signal_name):
		return _fail("its node is missing, or has no signal '%s'" % signal_name)
	if _awaited.is_null():
		_awaited = Signal(target, signal_name)
		_awaited.connect(_hear)
	return RUNNING


func _interrupt() -> void:
	if _awaited.get_object():
		_awaited.disconnect(_hear)
	_awaited = Signal()
	_has_come = false


func _hear(..._arguments: Array) -> void:
	_has_come = true
