extends LoamCharacter3D
## A monster of some kind: its look, its name plate, its death and its return. Its brain does the rest.

signal shot
signal slain

const Kind := preload("monster_kind.gd")

@export var kind: Kind
@export var shots: LoamProjectiles3D

var respawn := LoamCooldown.new()

var _look: Node3D
var _stride := 0.0

@onready var health: LoamHealth = $Health
@onready var brain: LoamBrain3D = $Brain
@onready var _post := position
@onready var _plate: Label3D = $Plate
@onready var _bar: Sprite3D = $Plate/Bar


func _ready() -> void:
	var capsule := CapsuleShape3D.new()
	capsule.radius = kind.radius
	capsule.height = kind.height
	var shape: CollisionShape3D = $Shape
	shape.shape = capsule
	shape.position.y = kind.height / 2.0
	steering = LoamSteering.new()
	steering.max_speed = kind.speed
	brain.preset = LoamBrain3D.PRESET_FLYER if kind.flies else LoamBrain3D.PRESET_MONSTER
	brain.roam_radius = 0.0
	brain.projectiles = shots
	brain.pain_tolerance = kind.health / 3.0
	brain.fighting_style = kind.style
	_look = kind.look.instantiate()
	add_child(_look)
	_plate.position.y = kind.height + 0.3
	health.max_health = kind.health
	LoamClock.minute_changed.connect(_return_if_due)
	_show_health()


func _physics_process(delta: float) -> void:
	var pace := velocity.length()
	_stride += (2.0 * LoamClock.rate() + 2.5 * pace) * delta
	_look.rotation.z = sin(_stride) * (0.03 + 0.03 * minf(pace, 3.0))
	_look.scale = _look.scale.lerp(Vector3.ONE, 10.0 * delta)
	_look.position = _look.position.lerp(Vector3.ZERO, 8.0 * delta)


func _rear_up(_action: int, _target: Node3D, _seconds: float) -> void:
	_look.position.z = 0.4
	_look.scale = Vector3(0.85, 1.25, 0.85)


func _lunge(action: int, _target: Node3D) -> void:
	_look.position.z = -0.6 if action == LoamBrain3D.ACTION_MELEE else 0.2
	if action != LoamBrain3D.ACTION_MELEE:
		shot.emit()


func _flinch(_amount: float, _source: Node3D) -> void:
	_look.scale = Vector3(1.15, 0.85, 1.15)


func _show_health() -> void:
	visible = not health.is_dead()
	process_mode = PROCESS_MODE_INHERIT if visible else PROCESS_MODE_DISABLED
	_plate.text = "%s  %d" % [kind.title, ceili(health.health)]
	var bar := _bar.texture as GradientTexture2D
	bar.gradient.offsets = [0.0, maxf(health.health / health.max_health, 0.001)]


func _die() -> void:
	slain.emit()
	for pickup in LoamPickup3D.drop_loot(get_parent_node_3d(), kind.loot, global_position):
		pickup.auto_collect = true
	if kind.respawn_seconds > 0.0:
		respawn.start(LoamClock.real_seconds(kind.respawn_seconds))
	else:
		queue_free()


func _return_if_due() -> void:
	if health.is_dead() and respawn.is_ready() and not is_queued_for_deletion():
		teleport(get_parent_node_3d().to_global(_post))
		health.revive()
