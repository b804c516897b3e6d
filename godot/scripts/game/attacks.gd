extends Node
## The party's attacks. They go where the crosshair is: there is no lock.

signal acted(kind: StringName)
signal landed(point: Vector3)

const Party := preload("party.gd")
const SPELL_COST := 10.0
## In metres, and metres a second.
const AIM_RANGE := 20.0
const MELEE_RANGE := 4.0
const SHOT_RANGE := 30.0
const SHOT_SPEED := 28.0
## A client hears late that its members have acted, so it asks only once in this many ticks.
const ASKING_TICKS := 6
## Where each member's shots start, from the camera: across 0.9 m, with the first two in front.
const MUZZLES: Array[Vector3] = [
	Vector3(-0.45, -0.3, -0.8),
	Vector3(-0.15, -0.3, -0.8),
	Vector3(0.15, -0.3, -0.5),
	Vector3(0.45, -0.3, -0.5)
]

@export var bolts: LoamProjectiles3D
@export var spells: LoamProjectiles3D

var _asked_at := -ASKING_TICKS

@onready var party := LoamNetwork.get_local_player() as Party


func _physics_process(_delta: float) -> void:
	if Input.is_action_pressed(&"attack") and (LoamClock.auto_advance or LoamNetwork.is_client()):
		attack()


func attack() -> void:
	if LoamNetwork.is_client() and Engine.get_physics_frames() < _asked_at + ASKING_TICKS:
		return
	_asked_at = Engine.get_physics_frames()
	var eye := party.camera.global_position
	var far := eye - party.camera.global_basis.z * AIM_RANGE
	var ray := PhysicsRayQueryParameters3D.create(eye, far, bolts.collision_mask, [party.get_rid()])
	var hit := party.get_world_3d().direct_space_state.intersect_ray(ray)
	var target: Node3D = hit.get("collider")
	var foe := target if LoamTeam.are_enemies(party, target) else null
	LoamNetwork.request(self, "attack", [hit.get("position", far), foe])


## Each living member who has recovered casts, or else strikes, or else shoots.
func _request_attack(by: Party, point: Vector3, foe: Node3D) -> void:
	var eye := by.global_position + Vector3.UP * (by.eye_height - by.get_crouch_depth())
	if not point.is_finite() or (point - eye).slide(Vector3.UP).length() < 0.001:
		return
	var view := Transform3D(Basis.looking_at(point - eye), eye)
	var is_close := foe and eye.distance_to(point) <= MELEE_RANGE
	is_close = is_close and point.distance_to(foe.global_position) <= MELEE_RANGE
	for member in by.members:
		var muzzle := view * MUZZLES[member.place]
		var velocity := muzzle.direction_to(point) * SHOT_SPEED
		if member.health.is_dead() or not member.recovery.is_ready():
			continue
		if member.cut.is_caster and member.sheet.spend(&"mana", SPELL_COST):
			spells.fire(muzzle, velocity, SHOT_RANGE, member.act("spell"), by, foe)
			announce.rpc_id(by.get_multiplayer_authority(), &"cast", point)
		elif is_close:
			LoamHealth.deal_damage(foe, member.act("melee"), by, &"blow", point)
			announce.rpc_id(by.get_multiplayer_authority(), &"strike", point)
		else:
			bolts.fire(muzzle, velocity, SHOT_RANGE, member.act("shot"), by)
			announce.rpc_id(by.get_multiplayer_authority(), &"shoot", point)


@rpc("call_local")
func announce(kind: StringName, point: Vector3) -> void:
	acted.emit(kind)
	if kind == &"strike":
		landed.emit(point)
