@tool
@icon("../icons/LoamDoor3D.svg")
class_name LoamDoor3D
extends StaticBody3D
## A roller door that blocks characters, projectiles and pathfinding while it is closed.
##
## The origin is at the bottom of the door, and its width runs along X. The default size fills a dungeon
## doorway 2 m wide. Give it a [member key] to lock it.

## Emitted when the door starts to open. It no longer blocks anything.
signal opened
## Emitted when the door starts to close. It blocks again from this moment.
signal closed
## Emitted when [param body] unlocks the door with its key.
signal unlocked(body: Node3D)
## Emitted when a player comes to the locked door without its key.
signal refused(body: Node3D)

const _PARTS := preload("parts.gd")
const _SENSOR := preload("door_sensor.gd")
const _PLAYERS := preload("../ui/players.gd")
const _THICKNESS := 0.1
const _PAINT := Color(0.2, 0.33, 0.4)
const _BRASS := Color(0.95, 0.72, 0.25)
## The roll is only for show, and takes this many seconds at the clock's normal speed.
const _ROLL_SECONDS := 0.25

## Whether the door is open. Set this property, or call [method open] and [method close].
@export var is_open := false:
	set(value):
		if is_open != value and not LoamNetwork._is_locked(self):
			is_open = value
			_move()
## If true, NPCs plan routes through the door while it is closed, and open it when they come to it.
@export var opens_for_npcs := false:
	set(value):
		opens_for_npcs = value
		_fit()
## If true, the door opens when a member of [member player_group] comes within 1.5 m, unless it is locked.
@export var opens_on_approach := false:
	set(value):
		opens_on_approach = value
		_fit()
## If true, a client of a [LoamNetwork] may call [method open] and [method close], from within reach.
@export var opens_for_clients := false
## The [member LoamItem.id] of the item that unlocks the door. If it is set, the door starts locked, and opens
## when a member of [member player_group] brings that item within 1.5 m.
@export var key := &"":
	set(value):
		key = value
		_fit()
## If true, unlocking takes the key out of the inventory.
@export var consumes_key := false
## The group whose members open the door by coming to it.
@export var player_group := &"player":
	set(value):
		player_group = value
		_fit()
## The door's width and height, in metres.
@export_custom(PROPERTY_HINT_RANGE, "0.1,10,0.005,or_greater,suffix:m") var size := Vector2(2.0, 2.5):
	set(value):
		size = value.maxf(0.1)
		_fit()
## Replaces the default painted steel material.
@export var material: Material:
	set(value):
		material = value
		_leaf.material_override = value

## Whether the lock has been opened. Set it to unlock the door without its key, or to lock it again.
var is_unlocked := false:
	set(value):
		if not LoamNetwork._is_locked(self):
			is_unlocked = value
			_fit()

var _leaf := _PARTS.add_mesh(self, _PAINT)
var _shape := _PARTS.add_shape(self)
var _lock: MeshInstance3D
var _sensor: _SENSOR
## How much of it hangs down, from 0 to 1.
var _shown := 1.0


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		_fit()
	elif what == NOTIFICATION_PREDELETE:
		LoamSimulation._forget(self)


## Opens the door. Does nothing if it is already open, or is locked.
func open() -> void:
	if opens_for_clients and LoamNetwork._is_locked(self):
		LoamNetwork.request(self, "move", [true])
	is_open = is_open or not is_locked()


## Closes the door, and pushes aside any character in the way. Does nothing if it is already closed.
func close() -> void:
	if opens_for_clients and LoamNetwork._is_locked(self):
		LoamNetwork.request(self, "move", [false])
	is_open = false


## Returns true if the door has a [member key], and has not been unlocked.
func is_locked() -> bool:
	return not key.is_empty() and not is_unlocked


## Unlocks and opens the door if [param body]'s [LoamInventory] has the key, at any distance. Returns true if
## the door is not locked afterwards.
func unlock_with(body: Node3D) -> bool:
	var inventory := _PLAYERS.inventory_of(body, player_group) if body and is_locked() else null
	var is_key := func(stack: Dictionary) -> bool: return stack.item == key
	if inventory and inventory.get_stacks().any(is_key):
		if LoamNetwork._is_locked(self):
			if not LoamNetwork.is_remote(body):
				LoamNetwork.request(self, "unlock")
			return true
		is_unlocked = true
		if consumes_key:
			inventory.remove_item(key)
		open()
		LoamNetwork._emit(self, "unlocked", [body])
	return not is_locked()


func _request_move(_player: Node3D, wants_open: bool) -> String:
	if opens_for_clients:
		(open if wants_open else close).call()
	return "" if opens_for_clients else "That door is not for players to move."


func _request_unlock(player: Node3D) -> void:
	unlock_with(player)


func _loam_properties() -> PackedStringArray:
	return ["is_open", "is_unlocked"] if key else ["is_open"]


## A dungeon calls this on a door that it puts in a doorway. That must never shut a way for good.
func _loam_fit_doorway(opening: Vector2) -> void:
	size = opening
	opens_on_approach = true
	opens_for_npcs = true


func _loam_tick(delta: float) -> void:
	var goal := 0.0 if is_open else 1.0
	_shown = move_toward(_shown, goal, delta * LoamClock.rate() / _ROLL_SECONDS)
	LoamSimulation._set_ticking(self, _shown != goal)
	_show_leaf()


func _move() -> void:
	# Shapes that the game has added, such as a frame, stay solid.
	LoamSimulation._set_door(self, is_open and get_shape_owners().size() == 1)
	if is_node_ready() and not Engine.is_editor_hint():
		# Godot refuses to change a shape while it is reporting contacts, which is when an area's
		# signal opens a door.
		if Engine.is_in_physics_frame():
			_shape.set_deferred(&"disabled", is_open)
		else:
			_shape.disabled = is_open
		LoamSimulation._set_ticking(self, true)
		(opened if is_open else closed).emit()
	else:
		_shape.disabled = is_open
		_shown = 0.0 if is_open else 1.0
		_show_leaf()


func _fit() -> void:
	var box := _PARTS.standing(Vector3(size.x, size.y, _THICKNESS))
	_PARTS.fit(_shape, box)
	_PARTS.fit(_leaf, box)
	LoamSimulation._set_door_opening(self, opens_for_npcs and not is_locked(), size)
	if key and not _lock:
		_lock = _PARTS.add_mesh(self, _BRASS, 0.4)
	if _lock:
		_PARTS.fit(_lock, _PARTS.standing(Vector3(0.25, 0.3, 0.2), Vector3.UP * minf(1.0, size.y / 2.0)))
	if (key or opens_on_approach) and not _sensor:
		_sensor = _SENSOR.new(_greet)
		add_child(_sensor, false, INTERNAL_MODE_FRONT)
	if _sensor:
		_sensor.watch(player_group if is_locked() or opens_on_approach else &"", size)
	_show_leaf()


func _greet(body: Node3D, is_new: bool) -> void:
	if is_locked() and not unlock_with(body) and is_new:
		LoamNetwork._emit(self, "refused", [body])
	elif opens_on_approach and is_new:
		open()


func _show_leaf() -> void:
	if _lock:
		_lock.visible = is_locked() and not is_open
	_leaf.visible = _shown > 0.0
	_leaf.scale.y = maxf(_shown, 0.01)
	_leaf.position.y = size.y * (1.0 - _shown / 2.0)
