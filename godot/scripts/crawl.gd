extends Node3D
## A dungeon crawl of three floors. The scene holds the generator's settings and the furnishing rules.

const SceneKeys := preload("scene_keys.gd")
const Controls := preload("res://addons/loam/players/controls.gd")
const CONTROLS := "WASD walk · Space jump · F shoot · N new dungeon · F5 save · F9 load"
const SAVE := "user://crawl.json"
const SPEED := 5.5
const CAMERA_OFFSET := Vector3(0, 13, 6.5)

@export var settings: LoamDungeonSettings

var _controls := Controls.new(Controls.Devices.KEYBOARD_AND_ANY_GAMEPAD)
var _reload := 0.0

@onready var _dungeon: LoamDungeon3D = $Dungeon
@onready var _hero: LoamCharacter3D = $Hero
@onready var _health: LoamHealth = $Hero/Health
@onready var _bag: LoamInventory = $Hero/Inventory
@onready var _camera: Camera3D = $Camera
@onready var _shots: LoamProjectiles3D = $Shots
@onready var _hud: Label = $Hud


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	var touch := LoamTouchControls.new()
	touch.buttons = {&"attack": "Shoot", &"loam_jump": "Jump"}
	add_child(touch)
	_health.died.connect(func() -> void: begin.call_deferred(randi()))
	begin(randi())


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key and key.pressed and not key.echo and key.physical_keycode == KEY_N:
		begin(randi())
	elif event.is_action_pressed(&"quick_save"):
		LoamSave.save_game(SAVE)
	elif event.is_action_pressed(&"quick_load") and FileAccess.file_exists(SAVE):
		LoamSave.load_game(SAVE)


func _physics_process(delta: float) -> void:
	var input := _controls.move()
	_hero.desired_velocity = Vector3(input.x, 0.0, input.y) * SPEED
	if input:
		_hero.rotation.y = rotate_toward(_hero.rotation.y, atan2(-input.x, -input.y), 14.0 * delta)
	if Input.is_action_just_pressed(_controls.action("jump")):
		_hero.jump()
	_reload -= delta
	if Input.is_action_pressed(&"attack") and _reload <= 0.0:
		_reload = 0.25
		_shots.fire(_hero.position + Vector3.UP * 0.7, _aim() * 18.0, 14.0, 10.0, _hero)


func _process(_delta: float) -> void:
	_camera.position = _hero.get_global_transform_interpolated().origin + CAMERA_OFFSET
	var items := _bag.get_stacks().map(func(stack: Dictionary) -> String: return str(stack.item).capitalize())
	var quest := "You have the crown!" if _bag.get_count(&"crown") else "Find the crown on the third floor."
	_hud.text = (
		"%s\nHealth %d · Bag: %s\n%s\n%s"
		% [quest, _health.health, ", ".join(items), CONTROLS, SceneKeys.HELP]
	)


## Starts again in the dungeon of this seed.
func begin(dungeon_seed: int) -> void:
	_dungeon.plan = settings.generate(dungeon_seed)
	_hero.teleport(_dungeon.get_room_center(0))
	_health.health = _health.max_health
	for stack: Dictionary in _bag.get_stacks():
		var item: StringName = stack.item
		_bag.remove_item(item, _bag.get_count(item))


## Towards the nearest monster in the hero's room, or else straight ahead.
func _aim() -> Vector3:
	var best := -_hero.basis.z * 100.0
	var room := _dungeon.get_room_at(_hero.position)
	for monster: Node3D in get_tree().get_nodes_in_group(&"monsters"):
		var way := monster.global_position - _hero.position
		if (
			way.length() < best.length()
			and room >= 0
			and _dungeon.get_room_at(monster.global_position) == room
		):
			best = way
	return best.normalized()
