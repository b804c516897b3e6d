@tool
extends RefCounted
## Tells what a finger on a list means, from the mouse events that Godot makes of it.

## A swipe begins up or down, and a pull begins sideways.
enum Gesture { NONE, PRESS, SWIPE, PULL }

const _SLOP_PIXELS := 12.0
const _LONG_SECONDS := 0.5

## It lasts until the next press of anything.
var gesture := Gesture.NONE

var _start := Vector2.ZERO
var _pressed_at := 0


## Returns true if the event is a move of the finger.
func follow(event: InputEvent) -> bool:
	var mouse := event as InputEventMouse if event.device == InputEvent.DEVICE_ID_EMULATION else null
	if event.is_pressed() and event is not InputEventScreenTouch:
		gesture = Gesture.PRESS if mouse else Gesture.NONE
		_start = mouse.global_position if mouse else Vector2.ZERO
		_pressed_at = Engine.get_physics_frames()
	if mouse is not InputEventMouseMotion:
		return false
	var travel := (mouse.global_position - _start).abs()
	if gesture == Gesture.PRESS and travel.length() > _SLOP_PIXELS:
		gesture = Gesture.SWIPE if travel.y > travel.x else Gesture.PULL
	return true


func is_long_press() -> bool:
	var ticks := Engine.get_physics_frames() - _pressed_at
	return gesture == Gesture.PRESS and ticks >= _LONG_SECONDS * Engine.physics_ticks_per_second
