extends Node3D
## A pond that is too wide to jump, crates on its far bank, and behind them a ledge that is too high to jump.

const Bomb := preload("bomb.gd")
const Dummy := preload("dummy.gd")
const Player := preload("../player.gd")
const SceneKeys := preload("../scene_keys.gd")
const Toys := preload("../toys.gd")
const CONTROLS := "WASD walk · Space jump · C flop · left click or F tongue · right click or Q bomb"
const GOALS: Array[String] = [
	"Drag the crates into the pond, and cross on them.",
	"Look down, drop a bomb, and stand on it to reach the ledge.",
	"You made it. The gold balls are for swinging from.",
]
const WOOD := Color(0.62, 0.42, 0.22)
const FAR_BANK := -10.0
const LEDGE := 4.0

var goal := 0

var _stroller := LoamCharacter3D.new()

@onready var _player: Player = $Player
@onready var _start := _player.position
@onready var _tongue: LoamRope3D = $Player/Tongue
@onready var _ragdoll: LoamRagdoll3D = $Player/Dummy/Ragdoll
@onready var _hud: Label = $Hud


func _ready() -> void:
	# After the player, whose input it overrides while that lies limp.
	process_physics_priority = 1
	_add_land()
	for index in 5:
		var crate := RigidBody3D.new()
		crate.mass = 320.0
		crate.physics_material_override = PhysicsMaterial.new()
		crate.physics_material_override.friction = 0.1
		crate.add_to_group(&"crate")
		Toys.add_box(self, crate, Vector3(index * 2.6 - 5.2, 0.25, -11.5), Vector3(1.9, 0.5, 1.9), WOOD)
	_add_gallows()
	_add_figure(self, Vector3(-3, 0, 1.5), "idle", Toys.BLUE).rotation.y = -2.6
	_add_figure(self, Vector3(-3, LEDGE, -18.6), "wave", Toys.GOLD).rotation.y = PI
	var capsule := CollisionShape3D.new()
	capsule.shape = CapsuleShape3D.new()
	capsule.position.y = 1.0
	_stroller.add_child(capsule)
	_stroller.position = Vector3(-5, 0, 4)
	# Its limbs have the weight, and are what the tongue finds.
	_stroller.mass = 0.0
	_stroller.collision_layer = 0
	add_child(_stroller)
	_add_figure(_stroller, Vector3.ZERO, "walk", Toys.RED)


func _physics_process(delta: float) -> void:
	_stroller.rotate_y(0.6 * delta)
	_stroller.desired_velocity = -_stroller.basis.z * 1.2
	if Input.is_action_just_pressed(&"bomb"):
		var bomb := Bomb.new()
		bomb.add_collision_exception_with(_player)
		bomb.throw(self, _player.position + Vector3.UP * 1.4, -_player.head.global_basis.z * 7.0)
	if Input.is_action_just_pressed(&"loam_crouch"):
		_ragdoll.go_limp()
	elif Input.is_action_just_released(&"loam_crouch"):
		_ragdoll.get_up(0.6)
	if Input.is_action_pressed(&"loam_crouch"):
		_player.desired_velocity = Vector3.ZERO
	if _player.position.y < -2.0:
		_tongue.end_node = null
		_player.teleport(_start)
	if _player.is_grounded() and _player.position.z < FAR_BANK:
		goal = maxi(goal, 2 if _player.position.y > LEDGE - 0.1 else 1)
	_hud.text = "\n".join([GOALS[goal], CONTROLS, SceneKeys.HELP])


func _add_land() -> void:
	_add_block(Vector3(-10, -3, 0.5), Vector3(10, 0, 2000), Toys.GRASS)
	_add_block(Vector3(-10, -3, 0), Vector3(10, 0, 0.5), Toys.STONE)
	_add_block(Vector3(-10, -3, FAR_BANK), Vector3(10, -2.4, 0), Color(0.36, 0.36, 0.27))
	_add_block(Vector3(-10, -3, -18), Vector3(10, 0, FAR_BANK), Color(0.72, 0.64, 0.46))
	_add_block(Vector3(-10, -3, -2000), Vector3(10, 0, -18), Toys.GRASS)
	for side: float in [-1.0, 1.0]:
		_add_block(Vector3(10 * side, -3, -2000), Vector3(2000 * side, 0, 2000), Toys.GRASS)
		_add_block(Vector3(9.9 * side, -3, -26), Vector3(10.7 * side, 1.6, 12), Toys.STONE)
	_add_block(Vector3(-10, 0, 12), Vector3(10, 1.6, 11.2), Toys.STONE)
	_add_block(Vector3(-10, 0, -26), Vector3(10, LEDGE, -18), Toys.STONE)


## A beam with a weight on a rope, and a slack line to a post. There are hooks over the far bank too.
func _add_gallows() -> void:
	_add_block(Vector3(6.9, 0, 0.9), Vector3(7.1, 4, 1.1), WOOD)
	_add_block(Vector3(3.8, 4, 0.9), Vector3(7.1, 4.2, 1.1), WOOD)
	_add_block(Vector3(6.9, 0, 5.9), Vector3(7.1, 2.2, 6.1), WOOD)
	var weight := RigidBody3D.new()
	weight.mass = 40.0
	Toys.add_box(self, weight, Vector3(4, 1.2, 1), Vector3.ONE * 0.6, Toys.RED)
	_add_rope(Vector3(4, 4, 1)).tie(weight, Vector3(4, 1.5, 1))
	var line := _add_rope(Vector3(7, 3.5, 1.1))
	line.tie(self, Vector3(7, 2.1, 5.9))
	line.length += 0.5
	for x: float in [-5.0, 5.0]:
		var hook := StaticBody3D.new()
		hook.add_to_group(&"hook")
		var ball := SphereMesh.new()
		ball.material = Toys.paint(Toys.GOLD)
		Toys.add(self, hook, SphereShape3D.new(), ball, Vector3(x, 11, -23))
		_add_block(Vector3(x - 0.08, LEDGE, -23.6), Vector3(x + 0.08, 11, -23.44), WOOD)


func _add_block(corner: Vector3, opposite: Vector3, colour: Color) -> void:
	Toys.add_box(self, StaticBody3D.new(), (corner + opposite) / 2.0, (corner - opposite).abs(), colour)


func _add_rope(start: Vector3) -> LoamRope3D:
	var rope := LoamRope3D.new()
	rope.position = start
	add_child(rope)
	return rope


func _add_figure(parent: Node, feet: Vector3, animation: String, colour: Color) -> Dummy:
	var figure := Dummy.new()
	figure.position = feet
	figure.animation = animation
	figure.colour = colour
	figure.add_child(LoamRagdoll3D.new())
	parent.add_child(figure)
	return figure
